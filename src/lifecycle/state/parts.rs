//! The plain parts of the state.

use serde::{Deserialize, Serialize};

use crate::lifecycle::bill::Bill;

/// Where a session runs, and on which client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub project: Option<String>,
    /// The main conversation's transcript, in a subagent's state too.
    pub transcript: Option<String>,
    /// The client's version.
    pub client: Option<String>,
}

/// What hooks have reported and the transcript has yet to show, and the other way round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expectations {
    pub compaction: Option<PendingCompaction>,
    /// Loads that a hook reported and the transcript never showed.
    pub withdrawn_loads: u32,
    /// No request and no prompt has followed the transcript's last compaction.
    pub(in crate::lifecycle) is_just_compacted: bool,
    /// The transcript showed a compaction whose hook has not arrived, and no prompt has either.
    pub(in crate::lifecycle) compaction_awaits_hook: bool,
    /// Two hooks can report one compaction. This says which of them has, while the other has not:
    /// `true` for `SessionStart`, and `false` for `PostCompact`.
    pub(in crate::lifecycle) lone_report_is_start: Option<bool>,
}

/// A hook's report of a compaction whose boundary is not in the transcript yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingCompaction {
    /// The transcript's length at the time, if there was a transcript.
    pub offset: Option<u64>,
    pub time_ms: i64,
}

/// How far the conversation has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turns {
    pub compactions: u32,
    pub last_event_ms: i64,
    pub in_transcript: u32,
    pub(in crate::lifecycle) by_hooks: u32,
}

impl Turns {
    /// The number of prompts, by whichever witness has seen more.
    pub fn count(&self) -> u32 {
        self.in_transcript.max(self.by_hooks)
    }
}

/// The totals of the bills that have been paid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Billing {
    /// The model of the last request.
    pub model: Option<String>,
    /// The whole input of the last request. It is not known from a compaction until the next one.
    pub context_tokens: Option<u64>,
    pub requests: u64,
    /// The requests that were checked against the client's record.
    pub verified: u64,
    /// The requests whose record contradicted the rows.
    pub corrected: u64,
    /// The requests for which the API reported no usage.
    pub unmetered: u64,
    /// How often the replies asked for a subagent.
    pub agent_calls: u64,
    /// The offset of the last request that has been billed.
    pub(in crate::lifecycle) last_request: Option<u64>,
    /// The offset of the last tool call that a bill has counted.
    pub(in crate::lifecycle) last_call: u64,
    /// The offset of the last request that was corrected.
    pub(in crate::lifecycle) last_corrected: Option<u64>,
    pub(in crate::lifecycle) bills: u64,
}

/// The edits of the session, its subagents' included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    pub blind: u32,
    /// The file of the last blind edit, and the instruction files that it lacked.
    pub last_blind: Option<(String, Vec<String>)>,
    /// The offset of this context's last blind edit in the transcript.
    pub last_blind_offset: Option<u64>,
    /// The time at which a look at the disk last found what this context's commands had changed.
    pub last_scanned_ms: i64,
}

/// What the guard needs to know beside each file's marks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GuardState {
    /// The tokens that the guard has sent since the last compaction.
    pub tokens_sent: u64,
    pub(in crate::lifecycle) touches: u64,
}

/// Who has said which launch files were sent. See `fold/launch.rs`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::lifecycle) struct LaunchKnowledge {
    /// The transcript has listed the launch files at least once.
    pub has_rows: bool,
    /// It has listed them, or made a request without them, since the last compaction.
    pub is_settled: bool,
    /// Hooks have run since the conversation began, so a launch file that none reports was not sent.
    pub is_hooked_from_start: bool,
    /// A hook has reported a launch file.
    pub is_announced: bool,
    /// This turn's bills without their files, for a launch file whose hook comes late.
    pub turn_bills: Vec<Bill>,
}
