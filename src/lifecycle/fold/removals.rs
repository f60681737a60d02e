//! Copies that leave the context.

use crate::instructions::Kind;
use crate::lifecycle::file::Basis;
use crate::lifecycle::state::PendingCompaction;
use crate::lifecycle::{Event, File, Source, State, What, reason};

impl State {
    /// A hook's compaction takes every copy out until the transcript says which stayed.
    pub(super) fn expect_compaction(&mut self, event: &Event) {
        let is_known = self.compaction_awaits_hook || self.just_compacted;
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

    pub(super) fn undo_expected_compaction(&mut self) {
        self.pending_compaction = None;
        for file in &mut self.files {
            file.copies.iter_mut().for_each(|copy| copy.is_leaving = false);
            file.awaits_guard &= file.copies.is_empty();
        }
    }

    pub(super) fn compact(&mut self, event: &Event) {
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

    pub(super) fn remove(&mut self, path: &str, event: &Event) {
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

    pub(super) fn resync(&mut self, offset: u64) {
        self.just_resynced = true;
        self.billed_through = (offset > 0).then_some(offset);
        (self.rearranged_at, self.seen) = (offset, [self.billed_through; 3]);
        self.undo_expected_compaction();
        for file in &mut self.files {
            let provisional = file.provisional.as_mut().map(|own| &mut own.copy);
            for copy in file.copies.iter_mut().chain(provisional) {
                copy.id.offset = copy.id.offset.min(offset);
            }
        }
    }
}

/// Takes a file out of the context on a hook's word. A launch file stays.
pub(super) fn leave(file: &mut File, is_compaction: bool) {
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
