//! What a transcript row says, in our own terms.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ToolCall;

/// Where a fact was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub row: String,
    /// The offset of the row's first byte.
    pub offset: u64,
    pub time: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// The first row of a client of this version.
    Client(String),
    Prompt,
    Request(Request),
    TurnEnd,
    /// Files that the client sent as instructions, or attached whole.
    Files {
        arrival: Arrival,
        files: Vec<SentFile>,
    },
    /// Claude asked for a tool. It has not run yet.
    Call(ToolCall),
    /// A tool ran. `asked` is the offset of the reply that asked for it.
    Ran {
        call: ToolCall,
        asked: u64,
        started: Option<Timestamp>,
        failed: bool,
    },
    /// A tool put most or all of a file into the conversation.
    Read(SentFile),
    /// What a shell command printed, when the command names a file of interest.
    Printed {
        call: ToolCall,
        output: String,
    },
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// All the launch files.
    Launch,
    /// The launch files that changed between two runs of one conversation.
    LaunchChanges,
    OnDemand,
    /// Sent on the client's own account, right after a compaction.
    Restored,
    Mentioned,
    Guard,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SentFile {
    pub path: String,
    pub text: String,
    pub is_memory: bool,
    pub is_rule: bool,
    pub has_globs: bool,
    pub importer: Option<String>,
    /// Only a part of the file was sent.
    pub cut: bool,
    /// It came as an ordinary file, so it need not be an instruction file.
    pub as_plain_file: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub model: String,
    /// All input tokens, cached or not.
    pub input_tokens: u64,
    pub cache: CacheUse,
    /// The prompt cache was written for an hour, not five minutes.
    pub long_lived: bool,
    pub is_fast: bool,
    /// The reply ended its turn, so it cannot be the cause of a load.
    pub is_final: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CacheUse {
    Warm,
    Cold,
    Off,
}
