//! The state of one context: the main conversation's, or a subagent's.

use serde::{Deserialize, Serialize};

use super::event::CopyId;
use super::{Bill, Copy, File};
use crate::instructions::Kind;

/// A hook's report of a compaction whose boundary is not in the transcript yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingCompaction {
    /// The transcript's length at the time, if there was one.
    pub offset: Option<u64>,
    pub time_ms: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The subagent whose context this is.
    pub agent: Option<String>,
    pub project: Option<String>,
    pub transcript: Option<String>,
    pub client: Option<String>,
    pub model: Option<String>,
    /// Sorted by path.
    pub files: Vec<File>,
    pub is_surveyed: bool,
    pub survey_was_capped: bool,
    pub requests: u64,
    pub compactions: u32,
    pub pending_compaction: Option<PendingCompaction>,
    pub blind_edits: u32,
    pub last_blind_edit: Option<(String, Vec<String>)>,
    /// The offset of this context's last one in the transcript.
    pub blind_edit_offset: Option<u64>,
    /// Loads that a hook reported and the transcript never showed.
    pub withdrawn_loads: u32,
    /// Tokens that the guard has sent since the last compaction.
    pub guard_tokens: u64,
    pub last_event_ms: i64,
    /// The last transcript row that an event came from. Earlier rows have nothing more to say.
    pub read_through: Option<CopyId>,
    /// That row was found in a replaced transcript, so rows that are in the ledger may follow it.
    pub just_resynced: bool,
    /// The paths that that row has been found to have edited blindly.
    pub(super) blind_in_row: Vec<String>,
    pub(super) transcript_turns: u32,
    pub(super) hook_turns: u32,
    pub(super) touches: u64,
    /// The offset of the last request that has been billed.
    pub(super) billed_through: Option<u64>,
    pub(super) bills: u64,
    /// This turn's bills without their files, for a launch file that is reported late.
    pub(super) turn_bills: Vec<Bill>,
    /// The offset of the last row that took a copy out or put one back.
    pub(super) rearranged_at: u64,
    /// The offsets of the last prompt, compaction and rewind: a row can be read twice.
    pub(super) seen: [Option<u64>; 3],
    /// No request has followed the transcript's last compaction.
    pub(super) just_compacted: bool,
    /// Its hook has not arrived, and no prompt has either.
    pub(super) compaction_awaits_hook: bool,
    /// The transcript has listed the launch files at least once.
    pub(super) has_launch_rows: bool,
    /// It has listed them, or made a request without them, since the last compaction.
    pub(super) launch_is_settled: bool,
    /// Hooks have run since the conversation began, so a launch file that none reports was not sent.
    pub(super) is_hooked_from_start: bool,
    /// A hook has reported a launch file.
    pub(super) launch_is_announced: bool,
}

impl State {
    pub fn new(agent: Option<String>) -> Self {
        Self { agent, ..Self::default() }
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.position(path).ok().map(|index| &self.files[index])
    }

    pub fn turns(&self) -> u32 {
        self.transcript_turns.max(self.hook_turns)
    }

    /// The copies that the transcript has confirmed, with their paths.
    pub fn confirmed_copies(&self) -> Vec<(String, Copy)> {
        let files = self.files.iter();
        files
            .flat_map(|file| file.copies.iter().map(|copy| (file.path.clone(), copy.clone())))
            .collect()
    }

    /// Whether dropping the later copies is all that it takes to go back to this offset.
    pub fn can_cut_back_to(&self, offset: u64) -> bool {
        offset == 0 || offset >= self.rearranged_at
    }

    /// Client 2.1.240 and older leave a subagent's loads out of its transcript, so what it lacks
    /// cannot be told.
    pub fn knows_its_loads(&self) -> bool {
        self.agent.is_none() || self.client.is_none() || self.client_lists_launch_files()
    }

    /// Whether a launch file that the transcript does not list was not sent.
    pub(super) fn client_lists_launch_files(&self) -> bool {
        self.has_launch_rows
            || self.client.as_deref().is_some_and(crate::client::transcript::lists_launch_files)
    }

    pub(super) fn file_mut(&mut self, path: &str, kind: Option<Kind>) -> &mut File {
        let index = self.position(path).unwrap_or_else(|index| {
            self.files.insert(index, File::new(path, kind.unwrap_or(Kind::Import)));
            index
        });
        &mut self.files[index]
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path))
    }
}
