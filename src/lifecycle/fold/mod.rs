//! Folds events into state.
//!
//! Hooks append without the lock, so an event's name can be a little out of date. The fold goes by
//! the event's source and the state, and treats the four names of a load alike.

mod billing;
mod guard;
mod launch;
mod loads;
mod removals;
mod subagents;

use super::change::{Change, Standing};
use super::entry::{Entry, Witness};
use super::event::{Edit, Event, reason};
use super::state::State;
use crate::instructions::Kind;

impl State {
    /// Applies one entry of the session's ledger, and says what it changed in this context.
    pub fn apply(&mut self, entry: &Entry) -> Vec<Change> {
        self.turns.last_event_ms = self.turns.last_event_ms.max(entry.time.as_millisecond());
        let mut changes = Vec::new();
        if entry.agent == self.agent {
            self.position.entries += 1;
            if entry.is_from_transcript() && !self.position.advance(entry) {
                return changes;
            }
        } else if !entry.event.is_shared() {
            self.apply_from_subagent(entry, &mut changes);
            return changes;
        }
        let affected = self.files_affected_by(&entry.event);
        let before: Vec<_> = self.files[affected.clone()].iter().map(Standing::of).collect();
        self.fold(entry, &mut changes);
        let is_load = entry.event.load().is_some();
        let files = before.into_iter().zip(&self.files[affected]);
        changes.extend(files.filter_map(|(before, file)| before.change_to(file, is_load)));
        changes
    }

    /// The indices of the files whose standing the event can change. The file that it names is
    /// added first, so that the indices still hold afterwards.
    fn files_affected_by(&mut self, event: &Event) -> std::ops::Range<usize> {
        let (path, kind, is_launch) = match event {
            Event::Started { .. } | Event::Prompted | Event::Compacted { .. } | Event::Resynced => {
                return 0..self.files.len();
            }
            Event::Withdrawn { path: None, .. } => return 0..self.files.len(),
            Event::Discovered(file) if file.launch => (&file.path, Some(file.kind), true),
            Event::Discovered(file) if self.file(&file.path).is_some() => (&file.path, None, false),
            Event::Vanished { path } if self.file(path).is_some() => (path, None, false),
            Event::Withdrawn { path: Some(path), .. } => (path, None, false),
            Event::Dropped(removal) | Event::Kept(removal) => (&removal.path, None, false),
            Event::Recovered(load) | Event::Inherited(load) => (&load.path, load.kind, false),
            _ => match event.load() {
                Some(load) => (&load.path, load.kind, load.launch),
                None => return 0..0,
            },
        };
        self.file_mut(path, kind);
        match self.position_of(path) {
            Ok(index) if !is_launch => index..index + 1,
            _ => 0..self.files.len(),
        }
    }

    fn fold(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        let is_from_transcript = entry.is_from_transcript();
        self.count_correction(entry);
        self.disk.apply(&entry.event);
        match &entry.event {
            Event::Located { project, transcript } => {
                // On an older client a new walk would lose the launch files that are still in context.
                let can_walk_again = self.client_lists_launch_files();
                let location = &mut self.location;
                let has_moved =
                    project.is_some() && location.project.is_some() && *project != location.project;
                if has_moved && can_walk_again {
                    self.disk.is_surveyed = false;
                }
                location.project = project.clone().or(location.project.take());
                location.transcript = transcript.clone().or(location.transcript.take());
            }
            Event::Client { version } => self.location.client = Some(version.clone()),
            Event::Discovered(found) => self.discover(found, entry, changes),
            Event::Vanished { path } => self.lose(path),
            Event::Started { reason } => self.start(reason, entry),
            Event::Prompted => self.prompt(entry, changes),
            Event::Loaded(load)
            | Event::Reloaded(load)
            | Event::Returned(load)
            | Event::Confirmed(load) => {
                if is_from_transcript {
                    self.confirm(load, entry);
                } else {
                    self.announce(load, entry, changes);
                }
            }
            Event::Compacted { .. } if is_from_transcript => self.compact(entry, changes),
            Event::Compacted { reason } => {
                self.expect_compaction(reason.as_deref(), entry, changes)
            }
            Event::Rewound => changes.push(Change::Rewound),
            Event::Resynced => self.resync(entry),
            Event::Dropped(removal) if is_from_transcript => self.drop_copy(removal, entry),
            Event::Kept(removal) if is_from_transcript => self.keep_copy(removal, entry),
            Event::Recovered(load) | Event::Inherited(load) => self.recover(load, entry),
            Event::Withdrawn { path: Some(path), copy: Some(copy), .. } => {
                self.withdraw_copy(path, copy, entry);
            }
            Event::Withdrawn { path: Some(path), .. } => self.withdraw_provisional(path),
            Event::Withdrawn { path: None, .. } => self.undo_expected_compaction(),
            Event::Injected(injection) => {
                let offset = entry.offset.unwrap_or(0);
                if injection.first_offset.is_some() {
                    self.position.rearranged_at = offset;
                }
                if self.items.add(injection, offset) {
                    changes.push(Change::Items);
                }
            }
            Event::Removed { copies, .. } => {
                self.position.rearranged_at = entry.offset.unwrap_or(0);
                if self.items.remove(copies) {
                    changes.push(Change::Items);
                }
            }
            Event::Billed { bill } => self.pay(bill, changes),
            Event::Edited(edit) | Event::BlindEdit(edit) => self.edit(edit, entry, changes),
            Event::Deferred { path, trigger } => self.leave_for_guard(path, trigger.as_deref()),
            Event::Requested { path } => self.settle_for_guard(path, true),
            Event::Skipped { path, .. } => self.settle_for_guard(path, false),
            Event::Held { missing, .. } => {
                missing.iter().for_each(|path| self.file_mut(path, None).guard.was_held = true);
            }
            // A hook's drops and `resident` are written for readers, and follow from other events.
            Event::Dropped(_) | Event::Kept(_) | Event::Resident { .. } => {}
            Event::Surveyed { .. } | Event::Ended | Event::Unknown => {}
        }
    }

    fn start(&mut self, why: &str, entry: &Entry) {
        let is_clear = why == reason::CLEAR;
        self.launch.is_hooked_from_start |= is_clear || why == reason::STARTUP;
        if is_clear && entry.offset.is_none() {
            self.files.iter_mut().for_each(|file| removals::leave(file, false));
        }
    }

    fn prompt(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        let turns_before = self.turns.count();
        let mut row_offset = None;
        if entry.is_from_transcript() {
            row_offset = entry.offset;
            self.turns.in_transcript += 1;
            self.launch.turn_bills.clear();
        } else {
            self.turns.by_hooks += 1;
            self.expectations.compaction_awaits_hook = false;
            self.expectations.lone_report_is_start = None;
        }
        self.expectations.is_just_compacted = false;
        if self.turns.count() > turns_before {
            changes.push(Change::TurnBegan(self.turns.count()));
        }
        for file in &mut self.files {
            // A row that is read late must not age a load that a hook reported after it.
            let is_loaded_later = match (&file.provisional, row_offset) {
                (Some(provisional), Some(offset)) => offset < provisional.copy.id.offset,
                _ => false,
            };
            if !is_loaded_later {
                file.fresh = None;
            }
        }
    }

    fn edit(&mut self, edit: &Edit, entry: &Entry, changes: &mut Vec<Change>) {
        changes.push(Change::Edited);
        if entry.source == Witness::Disk {
            self.edits.last_scanned_ms =
                self.edits.last_scanned_ms.max(entry.time.as_millisecond());
        }
        if edit.missing.is_empty() {
            return;
        }
        self.count_blind_edit(edit);
        if entry.is_from_transcript() {
            self.edits.last_blind_offset = entry.offset;
        }
        // After an Edit or a Write the client loads the instructions itself.
        if edit.reason == reason::SHELL {
            edit.missing.iter().for_each(|path| self.leave_for_guard(path, Some(&edit.path)));
        }
    }

    fn count_blind_edit(&mut self, edit: &Edit) {
        self.edits.blind += 1;
        self.edits.last_blind = Some((edit.path.clone(), edit.missing.clone()));
        for path in &edit.missing {
            self.file_mut(path, Kind::by_name(path.as_ref())).blind_edits += 1;
        }
    }
}
