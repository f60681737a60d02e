//! What can happen in a session. Each variant is one `event` of the ledger, with its fields.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::bill::Bill;
use super::hash::Hash;
use super::item::{CopyKey, Injection};
use crate::instructions::Kind;

/// Something that happened in a session. The ledger stores these, so their names are promises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The session's project or transcript became known, or moved.
    Located {
        #[serde(skip_serializing_if = "Option::is_none")]
        project: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        transcript: Option<String>,
    },
    Started {
        reason: String,
    },
    Ended,
    /// The rows that follow were written by this version of the client.
    Client {
        version: String,
    },
    Discovered(FoundFile),
    Vanished {
        path: String,
    },
    /// A walk of the project has finished. If it was `cut`, it stopped at its limit.
    Surveyed {
        #[serde(default, skip_serializing_if = "Not::not")]
        cut: bool,
    },
    Prompted,
    Loaded(Load),
    Reloaded(Load),
    /// A launch file was sent again after a compaction.
    Returned(Load),
    /// A second witness reported a load that is already counted.
    Confirmed(Load),
    Resident {
        path: String,
    },
    Compacted {
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Rewound,
    /// The transcript was replaced, and reading goes on from another place.
    Resynced,
    Dropped(Removal),
    /// A launch file's copy has gone, and the client will send the file again.
    Kept(Removal),
    /// A rewind brought a dropped copy back.
    Recovered(Load),
    /// A forked subagent began with this copy from its parent.
    Inherited(Load),
    /// A later witness did not bear out a load. With no path it was a compaction.
    Withdrawn {
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        /// The copy that a row had confirmed. Without one, the provisional copy is meant.
        #[serde(skip_serializing_if = "Option::is_none")]
        copy: Option<RowRef>,
    },
    /// A bundle of items entered the context.
    Injected(Injection),
    /// Copies of bundles left the context.
    Removed {
        copies: Vec<CopyKey>,
        reason: String,
    },
    Billed {
        bill: Box<Bill>,
    },
    /// A file was changed with all the instructions that govern it in context.
    Edited(Edit),
    BlindEdit(Edit),
    /// The guard asked Claude to read a file that is too large to send.
    Requested {
        path: String,
    },
    /// The guard's message was full, so a file waits for the next hook.
    Deferred {
        path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        trigger: Option<String>,
    },
    /// The guard chose not to send a dropped file.
    Skipped {
        path: String,
        reason: String,
    },
    /// The guard refused an edit.
    Held {
        path: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        missing: Vec<String>,
    },
    /// An event of a later release.
    #[serde(other)]
    Unknown,
}

impl Event {
    /// Whether the event is about the surroundings that all the contexts of a session share.
    pub fn is_shared(&self) -> bool {
        matches!(
            self,
            Self::Located { .. }
                | Self::Discovered(_)
                | Self::Vanished { .. }
                | Self::Surveyed { .. }
        )
    }

    /// The load that the event reports. The four names of a load differ only for a reader.
    pub fn load(&self) -> Option<&Load> {
        match self {
            Self::Loaded(load)
            | Self::Reloaded(load)
            | Self::Returned(load)
            | Self::Confirmed(load) => Some(load),
            _ => None,
        }
    }
}

/// One sending of an instruction file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub path: String,
    /// A guess from the name, which a walk of the project overrules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(default)]
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importer: Option<String>,
    /// The tokens are in the current vocabulary, whatever the model.
    #[serde(default)]
    pub tokens: u64,
    #[serde(default)]
    pub hash: Hash,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub launch: bool,
    /// Only a part of the file was sent.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// The name of the copy, if that is not the entry's own row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<RowRef>,
    /// See [`super::file::SentCopy::cached_within`]. Only a copy that was sent before has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_within: Option<u64>,
}

/// Why a file loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadCause {
    pub reason: Option<String>,
    /// The touched file.
    pub trigger: Option<String>,
    /// The file that imports this one.
    pub importer: Option<String>,
}

/// A copy of a file that left the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    pub path: String,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub tokens: u64,
    /// Without one, the provisional copy is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<RowRef>,
}

/// An instruction file on disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundFile {
    pub path: String,
    #[serde(default)]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importer: Option<String>,
    #[serde(default)]
    pub tokens: u64,
    #[serde(default)]
    pub hash: Hash,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub launch: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// The folder that it governs, or that its `globs` start from. A launch file has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub globs: Vec<String>,
}

/// A change that Claude made to a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    /// [`reason::EDIT`] or [`reason::SHELL`].
    #[serde(default)]
    pub reason: String,
    /// The instruction files that govern it and were not in context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The offset of the reply that asked for it. What loaded after that came too late.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<u64>,
}

/// A transcript row. A copy of a file is named by the row that carried it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowRef {
    pub row: String,
    pub offset: u64,
}

/// The reasons that the state machine gives or acts on. A hook's reason is recorded as it comes.
pub mod reason {
    /// The file loaded at launch.
    pub const SESSION_START: &str = "session_start";
    /// The session started again, or a launch file was sent again, after a compaction.
    pub const COMPACT: &str = "compact";
    /// The file loaded on a touch in its folder.
    pub const NESTED: &str = "nested_traversal";
    /// The rule loaded on a touch that its `paths` match.
    pub const GLOB: &str = "path_glob_match";
    /// The file loaded because another imports it.
    pub const INCLUDE: &str = "include";
    /// The client sent it again by itself, right after a compaction.
    pub const RESTORE: &str = "restore";
    /// The user mentioned the file with `@`.
    pub const MENTION: &str = "mention";
    /// Claude opened the file itself.
    pub const READ: &str = "read";
    /// The guard sent the file.
    pub const GUARD: &str = "guard";
    /// The file was part of a hook's output.
    pub const HOOK: &str = "hook";
    /// A compaction took the copy out.
    pub const COMPACTION: &str = "compaction";
    /// A rewind took the copy out, or brought it back.
    pub const REWIND: &str = "rewind";
    /// A forked subagent began with the copy.
    pub const FORK: &str = "fork";
    /// The client cleared the tool result that held the file.
    pub const CLEARED: &str = "cleared";
    /// Only the request's record could tell, as with the tools and the system prompt.
    pub const RECORD: &str = "record";
    /// The request's record contradicted the rows.
    pub const CORRECTION: &str = "correction";
    /// A shell command made the edit.
    pub const SHELL: &str = "shell";
    /// An Edit or a Write made the edit.
    pub const EDIT: &str = "edit";
    /// The session is a new one.
    pub const STARTUP: &str = "startup";
    /// The user entered `/clear`.
    pub const CLEAR: &str = "clear";
    /// Newer launch files, tools or a system prompt took the copy's place, or the transcript was
    /// replaced.
    pub const REPLACED: &str = "replaced";
    /// `SessionStart` reports a compaction without saying whether it was manual or automatic.
    pub const UNKNOWN_TRIGGER: &str = "unknown";
}
