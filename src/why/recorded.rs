//! One context during the replay, and the edits that are recorded in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;

use super::holdings::{CopyName, Departure, Held, Holdings, Position, Presence, Sending};
use crate::lifecycle::{Edit, Entry, Inventory, State, reason};

/// What one conversation has held.
#[derive(Default)]
pub struct ConversationHoldings {
    pub holdings: Holdings,
    pub transcript: Option<Rc<Path>>,
    /// How often the transcript has been replaced.
    pub replacements: u32,
    /// The instruction files that Claude has changed since the last compaction.
    pub changed_rules: Vec<String>,
    /// The time of the last compaction. Where only hooks record, that is when files were dropped.
    pub compacted: Option<Timestamp>,
}

/// An edit, with what was known of its context when it was recorded.
pub struct RecordedEdit {
    pub time: Timestamp,
    pub agent: Option<String>,
    pub edit: Edit,
    /// The instruction files on disk.
    pub inventory: Rc<Inventory>,
    /// The instruction files that Claude had itself changed since the last compaction.
    pub changed_rules: Vec<String>,
    asked: Position,
    /// What hooks or the disk say of the files for which the transcript cannot speak.
    unconfirmed: BTreeMap<String, Presence>,
}

impl ConversationHoldings {
    /// The position of a row in the transcript as it is now.
    pub fn position(&self, offset: Option<u64>) -> Position {
        Position { replacements: self.replacements, offset: offset.unwrap_or(0) }
    }

    /// The departure that an entry records.
    pub fn departure(&self, why: &str, entry: &Entry) -> Departure {
        Departure {
            time: entry.time,
            reason: why.to_owned(),
            position: self.position(entry.offset),
        }
    }

    /// Notes the copies of a file that the state has gained with this entry.
    pub fn note_arrivals(&mut self, path: &str, entry: &Entry, state: &State) {
        let from = self.position(entry.offset);
        for copy in state.file(path).into_iter().flat_map(|file| &file.copies) {
            let sending = Sending { hash: copy.hash, cut: copy.cut, is_assumed: false };
            let name = CopyName::Row(copy.id.row.clone());
            self.holdings.arrive(Held::File(path.to_owned()), name, sending, from);
        }
    }

    /// Notes the copies of a file that the state has lost with this entry.
    pub fn note_departures(&mut self, path: &str, why: &str, entry: &Entry, state: &State) {
        let copies = state.file(path).into_iter().flat_map(|file| &file.copies);
        let remain: Vec<_> = copies.map(|copy| CopyName::Row(copy.id.row.clone())).collect();
        let departure = self.departure(why, entry);
        self.holdings.keep_only(&Held::File(path.to_owned()), &remain, &departure);
    }

    /// Keeps an edit with what only this moment of the replay knows.
    pub fn record(
        &self,
        edit: &Edit,
        entry: &Entry,
        state: &State,
        inventory: &Rc<Inventory>,
    ) -> RecordedEdit {
        let mut unconfirmed = BTreeMap::new();
        for file in &state.files {
            let is_unlisted = file.is_launch_file() && !state.client_lists_launch_files();
            if edit.asked.is_some() && !is_unlisted {
                continue;
            }
            let mut presence = Presence::default();
            let is_assumed = is_unlisted && state.guesses_launch_files();
            for copy in file.in_context() {
                presence.copies.insert(0, Sending { hash: copy.hash, cut: copy.cut, is_assumed });
            }
            if file.loads() > 0 && presence.copies.is_empty() {
                presence.last_gone = self.compacted.map(|time| Departure {
                    time,
                    reason: reason::COMPACTION.to_owned(),
                    position: Position::default(),
                });
            }
            if !presence.copies.is_empty() || presence.last_gone.is_some() {
                unconfirmed.insert(file.path.clone(), presence);
            }
        }
        RecordedEdit {
            time: entry.time,
            agent: entry.agent.clone(),
            edit: edit.clone(),
            inventory: Rc::clone(inventory),
            changed_rules: self.changed_rules.clone(),
            asked: self.position(edit.asked.or(entry.offset).or(Some(u64::MAX))),
            unconfirmed,
        }
    }
}

impl RecordedEdit {
    /// What the edit's context had of this thing when Claude asked for the edit.
    pub fn presence(&self, held: &Held, holdings: &Holdings) -> Presence {
        let mut presence = holdings.at(held, self.asked);
        if let Held::File(path) = held {
            if let Some(unconfirmed) = self.unconfirmed.get(path) {
                presence.copies.clone_from(&unconfirmed.copies);
                presence.last_gone = presence.last_gone.or(unconfirmed.last_gone.clone());
            }
            // `status` and `report` go by this list, and must not be contradicted.
            if self.edit.missing.contains(path) {
                presence.copies.clear();
            }
        }
        presence
    }
}
