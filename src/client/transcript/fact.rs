//! What a transcript row says, in our own terms.

use std::fs::File;
use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::injected::Injected;
use super::meter::Request;
use super::record::RecordRow;
use super::tools::ToolCall;
use crate::sys::lines::read_at;

/// The bytes of one row in its transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub offset: u64,
    pub length: u32,
}

impl Span {
    /// Reads the row again.
    pub fn read(self, file: &File) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        let read = read_at(file, &mut bytes, self.offset)?;
        bytes.truncate(read);
        Ok(bytes)
    }
}

/// Where a fact was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FactPosition {
    /// The row's id. The rows of a request's record have none.
    pub row: String,
    pub span: Span,
    pub time: Option<Timestamp>,
}

/// One thing that a row tells about the conversation. A row can tell several.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// This is the first row that a client of this version wrote.
    Client(String),
    /// The session moved to this folder, as with `/cd`.
    Relocated(String),
    /// This is a forked subagent, which begins with its parent's context at the row with this id.
    Forked(String),
    Prompt,
    /// A reply began. `record` is the key of the id of its request's record.
    Request {
        request: Request,
        record: Option<u64>,
    },
    /// A later row of the last reply has the usage that its first row lacked.
    LateUsage(Request),
    TurnEnd,
    /// A row of the client's record of its requests.
    Recorded(RecordRow),
    /// A line could not be understood, so the record around it may have a gap.
    Unreadable,
    /// The client added text to the conversation.
    Injected(Box<Injected>),
    /// Claude asked for the tool, or the type of agent, of this name.
    Called(String),
    /// Claude asked for a tool that touches files. It has not run yet.
    Call(ToolCall),
    /// A tool that touches files ran.
    Ran(Ran),
    /// The client cleared the results of the calls with these keys.
    Cleared(Vec<u64>),
    /// Everything before this row leaves the context, except the rows `kept`.
    Compaction {
        trigger: Option<String>,
        kept: Vec<String>,
    },
    /// The conversation went back to the row at offset `to`, and goes on from offset `from`.
    Rewind {
        to: u64,
        from: u64,
    },
}

/// A tool call whose result has arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct Ran {
    pub call: ToolCall,
    /// The key of the call's id.
    pub id: u64,
    /// The offset of the reply that asked for it.
    pub asked: u64,
    pub started: Option<Timestamp>,
    pub failed: bool,
}
