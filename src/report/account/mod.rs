//! Replays one session's ledger, and counts its turns, loads and blind edits. `bills` counts its
//! requests, and `inherited` decides what counts at all.

mod bills;
mod figures;
mod file;
mod inherited;

use jiff::Timestamp;

use crate::lifecycle::{Change, Entry, Event, Stage};
use crate::view::{EditView, SessionHistory};
use bills::Biller;
pub use figures::Account;
pub use file::FileAccount;
use file::OpenLoad;
pub use inherited::Counter;

/// A session's account, and its history, in which the items have only the figures that count.
pub fn replay(entries: &[Entry], counter: &mut Counter) -> (Account, SessionHistory) {
    let mut replay = Replay {
        counter,
        account: Account::default(),
        history: SessionHistory::default(),
        biller: Biller::default(),
        turns_by_hooks: 0,
        compactions_by_hooks: 0,
    };
    for entry in entries {
        replay.take(entry);
    }
    replay.finish()
}

struct Replay<'c> {
    counter: &'c mut Counter,
    account: Account,
    history: SessionHistory,
    biller: Biller,
    /// What hooks reported stands in for the transcript's counts if there is no transcript.
    turns_by_hooks: u64,
    compactions_by_hooks: u64,
}

impl Replay<'_> {
    fn take(&mut self, entry: &Entry) {
        let turns_before = self.history.main.state.turns.in_transcript;
        let injection_counts = match &entry.event {
            Event::Injected(injection) => {
                self.counter.admit("injection", &format!("{:?}", injection.key), entry)
            }
            _ => false,
        };
        let moment = self.history.advance_counting(entry, injection_counts, |bill| {
            self.biller.charge(&mut self.account, entry, bill, self.counter)
        });
        if entry.is_from_transcript() {
            self.biller.follow_row(entry);
            if entry.agent.is_none() {
                let is_new_prompt = self.history.main.state.turns.in_transcript > turns_before;
                self.take_main_row(entry, is_new_prompt);
            }
        }
        if let Some(edit) = EditView::blind(entry, &moment) {
            self.take_blind_edit(edit, entry);
        }
        for change in moment.in_main(entry) {
            self.take_main_change(change, entry);
        }
        if entry.agent.is_some() && entry.is_from_transcript() {
            for change in &moment.changes {
                self.take_subagent_change(change, entry);
            }
        }
    }

    fn take_main_row(&mut self, entry: &Entry, is_new_prompt: bool) {
        let account = &mut self.account;
        let place = account.timeline.length;
        match entry.event {
            Event::Prompted if is_new_prompt => {
                self.biller.begin_turn();
                if self.counter.admit("prompt", "", entry) {
                    account.turns += 1;
                }
            }
            Event::Compacted { .. } => {
                account.timeline.compactions.push(place);
                if self.counter.admit("compaction", "", entry) {
                    account.compactions += 1;
                }
            }
            Event::Rewound => account.timeline.rewinds.push(place),
            _ => {}
        }
    }

    fn take_main_change(&mut self, change: &Change, entry: &Entry) {
        let place =
            if entry.is_from_transcript() { Some(self.account.timeline.length) } else { None };
        let is_hook_in_period =
            !entry.is_from_transcript() && self.counter.is_in_period(entry.time);
        match change {
            Change::Loaded { path, kind } => {
                let counts = self.counter.admit("load", path, entry);
                let file = self.account.file(path);
                file.close_load();
                file.open_load = Some(OpenLoad { kind: *kind, time: entry.time, counts, place });
            }
            Change::Confirmed { path } => {
                let counts = self.counter.admit("load", path, entry);
                if let Some(load) = &mut self.account.file(path).open_load {
                    *load = OpenLoad { kind: load.kind, time: entry.time, counts, place };
                }
            }
            Change::Withdrawn { path } => self.account.file(path).open_load = None,
            Change::ChargedLate { bill, charge } => {
                self.biller.charge_late(&mut self.account, bill, charge, self.counter);
            }
            Change::TurnBegan(_) if is_hook_in_period => self.begin_turn_by_hook(entry.time),
            Change::Compacted if is_hook_in_period => self.compactions_by_hooks += 1,
            _ => {}
        }
    }

    fn take_subagent_change(&mut self, change: &Change, entry: &Entry) {
        match change {
            Change::Loaded { path, .. } | Change::Confirmed { path } => {
                let counts = self.counter.admit("load", path, entry);
                if counts {
                    self.account.note_activity(entry.time);
                    self.account.file(path).counts.subagent_loads += 1;
                }
            }
            // Only a copy that a row had confirmed was counted above.
            Change::Withdrawn { path }
                if matches!(entry.event, Event::Withdrawn { copy: Some(_), .. }) =>
            {
                let loads = &mut self.account.file(path).counts.subagent_loads;
                *loads = loads.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn begin_turn_by_hook(&mut self, time: Timestamp) {
        self.turns_by_hooks += 1;
        let state = &self.history.main.state;
        for (path, file) in &mut self.account.files {
            if state.file(path).is_some_and(|known| known.stage() == Stage::Dropped) {
                file.turns_begun_dropped += 1;
            }
        }
        if state.position.last_row.is_none() {
            self.account.note_activity(time);
        }
    }

    fn take_blind_edit(&mut self, edit: EditView, entry: &Entry) {
        let counts = self.counter.admit("blind edit", &edit.path, entry);
        // The edit was asked for by the request before it. A subagent's has no place on the timeline.
        let place =
            if entry.agent.is_none() { self.account.timeline.length.checked_sub(1) } else { None };
        for path in &edit.missing {
            let file = self.account.file(path);
            file.counts.blind_edits += u64::from(counts);
            file.lane.blind_edits.extend(place);
        }
        if counts {
            self.account.note_activity(entry.time);
            self.account.blind_edits.push(edit);
        }
    }

    fn finish(self) -> (Account, SessionHistory) {
        let mut account = self.account;
        account.files.values_mut().for_each(FileAccount::close_load);
        if let Some(time) = account.files.values().filter_map(|file| file.first_load).min() {
            account.note_activity(time);
        }
        if self.history.main.state.position.last_row.is_none() {
            account.turns = self.turns_by_hooks;
            account.compactions = self.compactions_by_hooks;
            for file in account.files.values_mut() {
                file.counts.turns_dropped = file.turns_begun_dropped;
            }
        }
        (account, self.history)
    }
}
