//! Folds events into state.
//!
//! Hooks append without the lock, so an event's name can be a little out of date. The fold goes by
//! the event's source and the state, and treats the four names of a load alike.

use super::event::CopyId;
use super::file::{Basis, OnDisk, Provisional, Touch};
use super::state::PendingCompaction;
use super::{Bill, Copy, Event, File, Source, Stage, State, What, reason};
use crate::cost::model::Model;
use crate::instructions::Kind;

/// More than a turn has, short of hundreds of loads.
const MAX_TURN_BILLS: usize = 16;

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
            (What::Started, _) if event.is_because(reason::CLEAR) && event.offset.is_none() => {
                self.files.iter_mut().for_each(|file| leave(file, false));
            }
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
        let place = Some(CopyId { row: event.row.clone().unwrap_or_default(), offset });
        if self.read_through != place {
            self.read_through = place;
            self.just_resynced = false;
            self.blind_in_row.clear();
        }
        self.blind_in_row.extend(event.path.clone().filter(|_| event.event == What::BlindEdit));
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
                let file = self.file_mut(path, event.kind);
                if file.tokens == 0 {
                    file.tokens = event.tokens.unwrap_or(0);
                }
                if event.source != Source::Transcript {
                    return file.unannounced_ms = None;
                }
                file.subagent_loads += 1;
                // Before client 2.1.288 a subagent's hook looks like the main conversation's.
                let is_unnamed = event.event != What::Confirmed && !event.launch;
                file.unannounced_ms = Some(event.time.as_millisecond()).filter(|_| is_unnamed);
            }
            _ => {}
        }
    }

    fn count_blind_edit(&mut self, path: &str, event: &Event) {
        self.blind_edits += 1;
        self.last_blind_edit = Some((path.to_owned(), event.missing.clone()));
        event.missing.iter().for_each(|path| self.file_mut(path, None).blind_edits += 1);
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

    fn locate(&mut self, event: &Event) {
        self.project = event.project.clone().or(self.project.take());
        self.transcript = event.transcript.clone().or(self.transcript.take());
    }

    fn discover(&mut self, path: &str, event: &Event) {
        let file = self.file_mut(path, event.kind);
        let was_launch = file.on_disk.as_ref().is_some_and(|disk| disk.folder.is_none());
        if was_launch && !event.launch {
            file.provisional.take_if(|own| own.copy.launch);
        }
        file.kind = event.kind.unwrap_or(file.kind);
        file.importer.clone_from(&event.importer);
        file.is_gone = false;
        file.on_disk = Some(OnDisk {
            tokens: event.tokens.unwrap_or(0),
            hash: event.text_hash(),
            cut: event.cut,
            folder: event.folder.clone(),
            globs: event.globs.clone(),
        });
        if event.launch {
            self.presume_launch_files(event);
        }
    }

    /// Until the client says which launch files it sent, the disk does.
    fn presume_launch_files(&mut self, event: &Event) {
        if self.agent.is_some() || (self.launch_is_settled && self.client_lists_launch_files()) {
            return;
        }
        // No hook reports MEMORY.md. For the rest, hooks know an older client better than we do.
        let hooks_decide = self.launch_is_announced && !self.has_launch_rows;
        for file in &mut self.files {
            let Some(disk) = file.on_disk.as_ref().filter(|disk| disk.folder.is_none()) else {
                continue;
            };
            let is_known = file.provisional.is_some() || file.copies.iter().any(|copy| copy.launch);
            if !is_known && (file.kind == Kind::Memory || !hooks_decide) {
                let (tokens, hash, cut) = (disk.tokens, disk.hash, disk.cut);
                let copy = Copy { tokens, hash, cut, launch: true, ..copy_of(event) };
                file.provisional = Some(Provisional { basis: Basis::Disk, copy });
                file.fresh =
                    (self.transcript_turns + self.hook_turns == 0).then_some(Stage::Loaded);
                file.reason = Some(reason::SESSION_START.to_owned());
                file.tokens = tokens;
            }
        }
        self.charge_late_launch_files();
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

    /// A load that a hook or the guard reports.
    fn announce(&mut self, path: &str, event: &Event) {
        let touch = self.touch(event.trigger.as_deref());
        if event.source == Source::Guard {
            self.guard_tokens += event.tokens.unwrap_or(0);
        }
        if event.launch && !std::mem::replace(&mut self.launch_is_announced, true) {
            for file in self.files.iter_mut().filter(|file| file.kind != Kind::Memory) {
                file.provisional.take_if(|own| own.basis == Basis::Disk);
            }
        }
        let file = self.file_mut(path, event.kind);
        (file.is_gone, file.awaits_guard) = (false, false);
        if file.awaits_hook(event.time.as_millisecond()) && !event.launch {
            file.unannounced_ms = None;
            if file.settled_loads > 0 && file.subagent_loads == 0 {
                explain(file, event);
            }
            return;
        }
        let copy = copy_of(event);
        if file.in_context().any(|own| own.launch || !event.launch) {
            if let Some(own) = file.provisional.as_mut().filter(|_| event.launch) {
                own.basis = match own.basis {
                    Basis::Kept { .. } => Basis::Kept { is_announced: true },
                    _ => Basis::Hook,
                };
                own.copy =
                    Copy { is_cached: own.copy.is_cached && own.copy.hash == copy.hash, ..copy };
                file.tokens = own.copy.tokens;
                explain(file, event);
            }
            return;
        }
        file.settle();
        file.fresh = Some(if file.would_be_reload() { Stage::Reloaded } else { Stage::Loaded });
        file.tokens = copy.tokens;
        file.provisional = Some(Provisional { basis: Basis::Hook, copy });
        explain(file, event);
        if event.source == Source::Hook {
            file.touch = Some(touch);
        }
        if event.launch {
            self.charge_late_launch_files();
        }
    }

    /// A load that the transcript shows.
    fn confirm(&mut self, path: &str, event: &Event) {
        let mut copy = copy_of(event);
        let compacted_since = |pending: PendingCompaction| pending.offset > Some(copy.id.offset);
        copy.is_leaving = !event.launch && self.pending_compaction.is_some_and(compacted_since);
        if event.launch {
            (self.has_launch_rows, self.launch_is_settled) = (true, true);
        }
        let touch = self.touch(event.trigger.as_deref());
        let file = self.file_mut(path, event.kind);
        if file.copies.iter().any(|own| own.id.row == copy.id.row) {
            return;
        }
        let is_return = event.launch && file.is_kept();
        let is_second_copy = file.copies.iter().any(|own| !own.is_leaving);
        let confirms = file.is_confirmed_by(event.launch, copy.id.offset, copy.time_ms);
        let announced =
            file.provisional.take_if(|_| confirms).filter(|own| own.basis == Basis::Hook);
        if !is_return && !is_second_copy {
            let is_reload = file.would_be_reload();
            file.fresh = Some(if is_reload { Stage::Reloaded } else { Stage::Loaded });
            file.settled_reloads += u32::from(is_reload);
        }
        if announced.is_none() {
            explain(file, event);
        }
        let is_touch =
            [reason::NESTED, reason::GLOB, reason::INCLUDE].iter().any(|r| event.is_because(r));
        if is_touch && !event.launch {
            file.touch = Some(touch);
            file.unannounced_ms = announced.is_none().then_some(copy.time_ms);
        }
        (file.is_gone, file.awaits_guard, file.tokens) = (false, false, copy.tokens);
        file.settled_loads += 1;
        file.copies.push(copy);
    }

    /// A hook's compaction takes every copy out until the transcript says which stayed.
    fn expect_compaction(&mut self, event: &Event) {
        let is_known = std::mem::take(&mut self.compaction_awaits_hook) || self.just_compacted;
        if is_known && event.offset.is_some() {
            return;
        }
        let time_ms = event.time.as_millisecond();
        self.pending_compaction = Some(PendingCompaction { offset: event.offset, time_ms });
        if event.offset.is_none() || self.read_through.is_none() {
            self.start_afresh(event);
        }
        self.tie_imports_to_nested_files();
        self.files.iter_mut().for_each(|file| leave(file, true));
    }

    /// An import that a hook reported with no trigger looks like a launch file, and is none if the
    /// file that imports it is nested.
    fn tie_imports_to_nested_files(&mut self) {
        let is_nested = |file: &File| {
            file.kind != Kind::Rule && file.is_in_context() && file.in_context().all(|c| !c.launch)
        };
        let is_loose = |state: &Self, file: &File| {
            file.provisional.as_ref().is_some_and(|own| own.basis == Basis::Hook && own.copy.launch)
                && file.importer.as_ref().and_then(|path| state.file(path)).is_some_and(is_nested)
        };
        while let Some(index) = self.files.iter().position(|file| is_loose(self, file)) {
            self.files[index].provisional.iter_mut().for_each(|own| own.copy.launch = false);
        }
    }

    fn undo_expected_compaction(&mut self) {
        self.pending_compaction = None;
        for file in &mut self.files {
            file.copies.iter_mut().for_each(|copy| copy.is_leaving = false);
            file.awaits_guard &= file.copies.is_empty();
        }
    }

    fn compact(&mut self, event: &Event) {
        self.compaction_awaits_hook = self.pending_compaction.is_none();
        self.undo_expected_compaction();
        self.start_afresh(event);
        self.just_compacted = true;
    }

    fn start_afresh(&mut self, event: &Event) {
        if event.source == Source::Transcript || event.offset.is_none() {
            self.compactions += 1;
        }
        (self.launch_is_settled, self.guard_tokens) = (false, 0);
        for file in &mut self.files {
            let provisional = file.provisional.as_mut().map(|own| &mut own.copy);
            file.copies.iter_mut().chain(provisional).for_each(|copy| copy.is_cached = false);
            file.was_requested = false;
        }
        self.turn_bills.clear();
        self.presume_launch_files(event);
    }

    fn remove(&mut self, path: &str, event: &Event) {
        self.rearranged_at = event.offset.unwrap_or(0);
        let file = self.file_mut(path, event.kind);
        let copy = match &event.copy {
            Some(id) => {
                let index = file.copies.iter().position(|copy| copy.id.row == id.row);
                index.map(|index| file.copies.remove(index))
            }
            None => file.settle().map(|own| own.copy),
        };
        match copy {
            Some(copy) if event.event == What::Kept && file.provisional.is_none() => {
                file.keep(copy)
            }
            Some(_) if event.event == What::Kept => file.fresh = None,
            _ => file.awaits_guard = event.is_because(reason::COMPACTION) && !file.is_in_context(),
        }
    }

    fn withdraw(&mut self, path: &str) {
        let file = self.file_mut(path, None);
        let was_a_claim = file.believed().is_some_and(|own| own.basis == Basis::Hook);
        file.provisional = None;
        self.withdrawn_loads += u32::from(was_a_claim);
    }

    fn resync(&mut self, offset: u64) {
        self.just_resynced = true;
        self.billed_through = (offset > 0).then_some(offset);
        (self.rearranged_at, self.seen) = (offset, Default::default());
        self.undo_expected_compaction();
        for file in &mut self.files {
            let provisional = file.provisional.as_mut().map(|own| &mut own.copy);
            for copy in file.copies.iter_mut().chain(provisional) {
                copy.id.offset = copy.id.offset.min(offset);
            }
        }
    }

    pub(super) fn pay(&mut self, bill: &Bill) {
        if self.billed_through >= Some(bill.last_offset) {
            return;
        }
        self.billed_through = Some(bill.last_offset);
        self.bills += 1;
        self.requests = self.requests.saturating_add(bill.requests);
        self.model = Some(bill.model.clone());
        (self.just_compacted, self.launch_is_settled) = (false, true);
        let number = self.bills;
        for charge in &bill.files {
            let file = self.file_mut(&charge.path, None);
            file.usage.add(bill, charge);
            mark_paid(file, number);
        }
        if !self.client_lists_launch_files() {
            if self.turn_bills.len() == MAX_TURN_BILLS {
                self.turn_bills.remove(0);
            }
            self.turn_bills.push(Bill { files: Vec::new(), ..bill.clone() });
            self.charge_late_launch_files();
        }
    }

    /// On older clients only a hook reports a launch file, and it can trail the first requests.
    fn charge_late_launch_files(&mut self) {
        let first = self.bills + 1 - self.turn_bills.len() as u64;
        for (bill, number) in self.turn_bills.iter().zip(first..) {
            let is_late = |file: &&mut File| file.last_bill < number && file.copies.is_empty();
            for file in self.files.iter_mut().filter(is_late).filter(|f| f.provisional.is_some()) {
                if let Some(charge) =
                    bill.charge(&Model::new(&bill.model), &file.path, file.billable())
                {
                    file.usage.add(bill, &charge);
                    mark_paid(file, number);
                }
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

fn explain(file: &mut File, event: &Event) {
    file.reason.clone_from(&event.reason);
    file.trigger.clone_from(&event.trigger);
    file.importer = event.importer.clone().or(file.importer.take());
}

fn mark_paid(file: &mut File, bill: u64) {
    file.last_bill = bill;
    let provisional = file.provisional.as_mut().map(|own| &mut own.copy);
    file.copies.iter_mut().chain(provisional).for_each(|copy| copy.is_cached = true);
}

/// Takes a file out of the context on a hook's word. A launch file stays.
fn leave(file: &mut File, is_compaction: bool) {
    let launch_copy = file.in_context().filter(|copy| copy.launch).last().cloned();
    let was_in_context = file.is_in_context();
    match launch_copy {
        Some(_) if file.believed().is_some_and(|own| own.basis == Basis::Disk) => file.fresh = None,
        Some(copy) => {
            file.settle();
            file.keep(copy);
        }
        None if file.believed().is_none() => file.provisional = None,
        None => file.provisional.iter_mut().for_each(|own| own.copy.is_leaving = true),
    }
    file.copies.iter_mut().for_each(|copy| copy.is_leaving = true);
    file.awaits_guard |= is_compaction && was_in_context && !file.is_in_context();
}
