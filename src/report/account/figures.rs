//! One session's figures.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::file::FileAccount;
use crate::report::timeline::SessionChart;
use crate::view::EditView;

/// What one session adds to a report: all that is in the period and was not inherited.
#[derive(Default)]
pub struct Account {
    /// The time of the first thing that counts.
    pub started: Option<Timestamp>,
    pub turns: u64,
    pub requests: u64,
    pub inherited_requests: u64,
    pub subagent_requests: u64,
    pub compactions: u64,
    pub blind_edits: Vec<EditView>,
    pub files: BTreeMap<String, FileAccount>,
    pub timeline: SessionChart,
}

impl Account {
    /// Whether the client was only launched, resumed or forked, with no prompt after that.
    pub fn is_idle(&self) -> bool {
        self.turns == 0
            && self.requests == 0
            && self.subagent_requests == 0
            && self.blind_edits.is_empty()
    }

    /// The figures of the file at this path, which start at zero.
    pub(super) fn file(&mut self, path: &str) -> &mut FileAccount {
        // This spares a copy of the path for each charge of each bill.
        if !self.files.contains_key(path) {
            self.files.insert(path.to_owned(), FileAccount::default());
        }
        self.files.get_mut(path).expect("it was just added")
    }

    /// Notes the time of something that counts.
    pub(super) fn note_activity(&mut self, time: Timestamp) {
        self.started = Some(self.started.map_or(time, |started| started.min(time)));
    }
}
