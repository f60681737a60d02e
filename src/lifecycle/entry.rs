//! One line of a ledger: an event, with who saw it and when. `docs/ledger.md` describes the format,
//! which later releases must read.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::bill::Bill;
use super::event::{Event, RowRef};

/// The version of the format. New events and fields do not raise it; a changed meaning does.
pub const FORMAT: u32 = 1;

/// The revision of the code that turns a transcript into events. Raise it with a fix that past
/// sessions should gain: a ledger of a lower revision is derived again.
pub const READER: u32 = 2;

/// Where inctx learned of an event. The ledger calls it `source`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Witness {
    #[default]
    Hook,
    Transcript,
    Disk,
    Guard,
}

/// Who saw something, and when.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub source: Witness,
    pub time: Timestamp,
    /// The id of the transcript row.
    pub row: Option<String>,
    /// The offset of that row. For a hook it is the transcript's length, if there is a transcript.
    pub offset: Option<u64>,
}

/// One line of a ledger.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub v: u32,
    pub time: Timestamp,
    #[serde(flatten)]
    pub event: Event,
    /// The subagent in whose context it happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub source: Witness,
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// The first event from a transcript names the [`READER`] that derived it and those after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reader: Option<u32>,
}

/// The fields that every line has, and the bill of a line that has one.
#[derive(Deserialize)]
struct Envelope {
    v: u32,
    time: Timestamp,
    agent: Option<String>,
    source: Witness,
    #[serde(default)]
    session: String,
    row: Option<String>,
    offset: Option<u64>,
    reader: Option<u32>,
    bill: Option<Box<Bill>>,
}

impl Entry {
    /// An event of the main conversation, or of this subagent, before the ledger names its session.
    pub fn new(event: Event, origin: &Origin, agent: Option<String>) -> Self {
        let Origin { source, time, row, offset } = origin.clone();
        let session = String::new();
        Self { v: FORMAT, time, event, agent, source, session, row, offset, reader: None }
    }

    /// Reads one line. An event that we do not know, or that lacks a field, is [`Event::Unknown`].
    pub fn parse(line: &[u8]) -> Option<Self> {
        let Envelope { v, time, agent, source, session, row, offset, reader, bill } =
            serde_json::from_slice(line).ok()?;
        // Bills are most of a ledger's bytes, and serde reads a tagged enum slowly.
        let event = match bill {
            Some(bill) => Event::Billed { bill },
            None => serde_json::from_slice(line).unwrap_or(Event::Unknown),
        };
        Some(Self { v, time, event, agent, source, session, row, offset, reader })
    }

    /// Whether the event was read in the transcript, and not reported by a hook, the disk or the
    /// guard.
    pub fn is_from_transcript(&self) -> bool {
        self.source == Witness::Transcript
    }

    /// The place of the entry in the transcript. A hook's has no row.
    pub fn place(&self) -> RowRef {
        RowRef { row: self.row.clone().unwrap_or_default(), offset: self.offset.unwrap_or(0) }
    }
}
