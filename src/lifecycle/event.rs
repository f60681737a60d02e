//! One line of a ledger. `docs/ledger.md` describes the format, which later releases must read.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Bill;
use crate::instructions::Kind;

/// The version of the format. New events and fields do not raise it; a changed meaning does.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    /// The session's project or transcript became known, or moved.
    Located,
    Started,
    Ended,
    Client,
    Discovered,
    Vanished,
    /// A walk of the project has finished.
    Surveyed,
    Prompted,
    Loaded,
    Reloaded,
    /// A launch file was sent again after a compaction.
    Returned,
    /// A second report of a load that is already counted.
    Confirmed,
    Resident,
    Compacted,
    Rewound,
    Dropped,
    /// A launch file's copy has gone, and the client will send the file again.
    Kept,
    /// A rewind brought a dropped copy back.
    Recovered,
    /// The transcript did not bear out a provisional load, or, with no path, a compaction.
    Withdrawn,
    /// The transcript was replaced, and reading goes on from another place.
    Resynced,
    Billed,
    BlindEdit,
    /// The guard asked Claude to read a file that is too large to send.
    Requested,
    /// The guard's message was full, so a file waits for the next hook.
    Deferred,
    /// The guard chose not to send a dropped file.
    Skipped,
    /// The guard refused an edit.
    Held,
    /// From a later release.
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    Hook,
    Transcript,
    Disk,
    Guard,
}

/// Names one copy of a file by the transcript row that carried it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyId {
    pub row: String,
    pub offset: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub v: u32,
    pub time: Timestamp,
    pub event: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importer: Option<String>,
    /// In the current vocabulary, whatever the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub launch: bool,
    /// The file was cut short, or the walk stopped at its cap.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    /// The folder that a file governs, or that its `globs` start from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub globs: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<CopyId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bill: Option<Box<Bill>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub source: Source,
    #[serde(default)]
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    /// Of that row in the transcript. For a hook, the transcript's length at the time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
}

impl Event {
    pub(super) fn of(event: What) -> Self {
        Self { event, ..Self::default() }
    }

    pub(super) fn about(event: What, path: &str) -> Self {
        Self { path: Some(path.to_owned()), ..Self::of(event) }
    }

    pub(super) fn because(self, reason: &str) -> Self {
        Self { reason: Some(reason.to_owned()), ..self }
    }

    pub(super) fn with_text(self, tokens: u64, hash: u64) -> Self {
        Self { tokens: Some(tokens), hash: Some(format!("{hash:016x}")), ..self }
    }

    pub(super) fn text_hash(&self) -> u64 {
        self.hash.as_ref().and_then(|hex| u64::from_str_radix(hex, 16).ok()).unwrap_or(0)
    }

    pub(super) fn is_because(&self, reason: &str) -> bool {
        self.reason.as_deref() == Some(reason)
    }
}

/// The reasons that the state machine gives or acts on. A hook's reason is recorded as it comes.
pub mod reason {
    pub const SESSION_START: &str = "session_start";
    pub const COMPACT: &str = "compact";
    pub const NESTED: &str = "nested_traversal";
    pub const GLOB: &str = "path_glob_match";
    pub const INCLUDE: &str = "include";
    pub const RESTORE: &str = "restore";
    pub const MENTION: &str = "mention";
    pub const READ: &str = "read";
    pub const GUARD: &str = "guard";
    pub const COMPACTION: &str = "compaction";
    pub const REWIND: &str = "rewind";
    pub const SHELL: &str = "shell";
    pub const EDIT: &str = "edit";
    pub const STARTUP: &str = "startup";
    pub const CLEAR: &str = "clear";
    pub const REPLACED: &str = "replaced";
}
