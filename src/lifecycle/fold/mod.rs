//! Folds events into state.
//!
//! Hooks append without the lock, so an event's name can be a little out of date. The fold goes by
//! the event's source and the state, and treats the four names of a load alike.

mod billing;
mod launch;
mod loads;
mod removals;

use super::event::CopyId;
use super::file::{Provisional, Touch};
use super::{Copy, Event, Source, State, What, reason};
use crate::instructions::Kind;
use removals::leave;

impl State {
    pub fn apply(&mut self, event: &Event) {
        self.last_event_ms = self.last_event_ms.max(event.time.as_millisecond());
        if event.agent != self.agent && event.source != Source::Disk {
            return self.apply_from_elsewhere(event);
        }
        let from_transcript = event.source == Source::Transcript;
        if from_transcript && !self.advance(event) {
            return;
        }
        match (event.event, event.path.as_deref()) {
            (What::Located, _) => self.locate(event),
            (What::Client, _) => self.client.clone_from(&event.version),
            (What::Surveyed, _) => (self.is_surveyed, self.survey_was_capped) = (true, event.cut),
            (What::Discovered, Some(path)) => self.discover(path, event),
            (What::Vanished, Some(path)) => {
                let file = self.file_mut(path, event.kind);
                (file.on_disk, file.is_gone) = (None, true);
            }
            (What::Started, _) => self.start(event),
            (What::Prompted, _) => self.prompt(event),
            (What::Loaded | What::Reloaded | What::Returned | What::Confirmed, Some(path)) => {
                if from_transcript {
                    self.confirm(path, event)
                } else {
                    self.announce(path, event)
                }
            }
            (What::Compacted, _) if from_transcript => self.compact(event),
            (What::Compacted, _) => self.expect_compaction(event),
            (What::Dropped | What::Kept, Some(path)) if from_transcript => self.remove(path, event),
            (What::Recovered, Some(path)) => {
                self.rearranged_at = event.offset.unwrap_or(0);
                let file = self.file_mut(path, event.kind);
                file.copies.push(copy_of(event));
                file.awaits_guard = false;
            }
            (What::Withdrawn, Some(path)) => self.withdraw(path),
            (What::Withdrawn, None) => self.undo_expected_compaction(),
            (What::Resynced, _) => self.resync(event.offset.unwrap_or(0)),
            (What::Billed, _) => event.bill.iter().for_each(|bill| self.pay(bill)),
            (What::BlindEdit, Some(path)) => {
                self.count_blind_edit(path, event);
                // After Edit and Write the client loads the instructions itself.
                if event.is_because(reason::SHELL) {
                    event.missing.iter().for_each(|missing| self.call_for(missing, Some(path)));
                }
            }
            (What::Deferred, Some(path)) => self.call_for(path, event.trigger.as_deref()),
            (What::Requested | What::Skipped, Some(path)) => {
                let file = self.file_mut(path, event.kind);
                file.awaits_guard = false;
                file.was_requested |= event.event == What::Requested;
            }
            (What::Held, _) => {
                event.missing.iter().for_each(|path| self.file_mut(path, None).was_held = true);
            }
            _ => {}
        }
    }

    /// Moves the place in the transcript on, and says whether the event is news.
    fn advance(&mut self, event: &Event) -> bool {
        let offset = event.offset.unwrap_or(0);
        let is_behind = self.read_through.as_ref().is_some_and(|place| offset < place.offset);
        if is_behind && event.event != What::Resynced {
            return false;
        }
        let place = CopyId { row: event.row.clone().unwrap_or_default(), offset };
        if self.read_through.as_ref().is_none_or(|last| last.row != place.row) {
            self.just_resynced = false;
            self.blind_in_row.clear();
        }
        self.read_through = Some(place);
        if let (What::BlindEdit, Some(path)) = (event.event, &event.path) {
            if self.blind_in_row.contains(path) {
                return false;
            }
            self.blind_in_row.push(path.clone());
            self.blind_edit_offset = Some(offset);
        }
        once_per_row(event.event).is_none_or(|slot| self.seen[slot].replace(offset) != Some(offset))
    }

    /// The main conversation keeps the totals of its subagents, and a subagent only the project.
    fn apply_from_elsewhere(&mut self, event: &Event) {
        match (event.event, &event.path, &event.bill) {
            (What::Located, ..) => self.locate(event),
            _ if self.agent.is_some() => {}
            (What::Billed, _, Some(bill)) => {
                for charge in &bill.files {
                    self.file_mut(&charge.path, None).subagent_usage.add(bill, charge);
                }
            }
            (What::BlindEdit, Some(path), _) => self.count_blind_edit(path, event),
            (What::Loaded | What::Reloaded | What::Returned | What::Confirmed, Some(path), _) => {
                self.load_in_subagent(path, event);
            }
            _ => {}
        }
    }

    fn count_blind_edit(&mut self, path: &str, event: &Event) {
        self.blind_edits += 1;
        self.last_blind_edit = Some((path.to_owned(), event.missing.clone()));
        event
            .missing
            .iter()
            .for_each(|path| self.file_mut(path, Kind::by_name(path.as_ref())).blind_edits += 1);
    }

    fn touch(&mut self, path: Option<&str>) -> Touch {
        self.touches += 1;
        Touch { path: path.map(str::to_owned), turn: self.turns(), order: self.touches }
    }

    /// Leaves a file for the guard's next hook.
    fn call_for(&mut self, path: &str, touched: Option<&str>) {
        let touch = self.touch(touched);
        let file = self.file_mut(path, None);
        if !file.is_in_context() && !file.was_requested {
            (file.awaits_guard, file.touch) = (true, Some(touch));
        }
    }

    fn start(&mut self, event: &Event) {
        let is_clear = event.is_because(reason::CLEAR);
        self.is_hooked_from_start |= is_clear || event.is_because(reason::STARTUP);
        if is_clear && event.offset.is_none() {
            self.files.iter_mut().for_each(|file| leave(file, false));
        }
    }

    fn locate(&mut self, event: &Event) {
        self.project = event.project.clone().or(self.project.take());
        self.transcript = event.transcript.clone().or(self.transcript.take());
    }

    fn prompt(&mut self, event: &Event) {
        let row_offset = event.offset.filter(|_| event.source == Source::Transcript);
        if row_offset.is_some() {
            self.transcript_turns += 1;
            self.turn_bills.clear();
        } else {
            self.hook_turns += 1;
            self.compaction_awaits_hook = false;
        }
        self.just_compacted = false;
        for file in &mut self.files {
            // A row that is read late must not age a load that a hook reported after it.
            let is_later = |own: &Provisional| row_offset.is_some_and(|at| at < own.copy.id.offset);
            if !file.provisional.as_ref().is_some_and(is_later) {
                file.fresh = None;
            }
        }
    }
}

/// The slot in [`State::seen`] of an event that a row has only one of.
pub(super) fn once_per_row(what: What) -> Option<usize> {
    [What::Prompted, What::Compacted, What::Rewound].iter().position(|w| *w == what)
}

fn copy_of(event: &Event) -> Copy {
    let here =
        || CopyId { row: event.row.clone().unwrap_or_default(), offset: event.offset.unwrap_or(0) };
    Copy {
        id: event.copy.clone().unwrap_or_else(here),
        tokens: event.tokens.unwrap_or(0),
        hash: event.text_hash(),
        time_ms: event.time.as_millisecond(),
        launch: event.launch,
        cut: event.cut,
        is_cached: false,
        is_leaving: false,
    }
}
