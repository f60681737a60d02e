//! Copies that leave the context.

use crate::lifecycle::change::Change;
use crate::lifecycle::entry::Entry;
use crate::lifecycle::event::{Removal, reason};
use crate::lifecycle::file::{Basis, SentCopy, TrackedFile};
use crate::lifecycle::state::{PendingCompaction, State};

impl State {
    /// A hook's compaction takes every copy out until the transcript says which stayed.
    pub(super) fn expect_compaction(
        &mut self,
        trigger: Option<&str>,
        entry: &Entry,
        changes: &mut Vec<Change>,
    ) {
        let expectations = &mut self.expectations;
        let is_start = trigger == Some(reason::UNKNOWN_TRIGGER);
        if expectations.lone_report_is_start == Some(!is_start) {
            expectations.lone_report_is_start = None;
            return;
        }
        expectations.lone_report_is_start = Some(is_start);
        let is_known = expectations.compaction_awaits_hook || expectations.is_just_compacted;
        expectations.compaction_awaits_hook = false;
        if is_known && entry.offset.is_some() {
            return;
        }
        let time_ms = entry.time.as_millisecond();
        expectations.compaction = Some(PendingCompaction { offset: entry.offset, time_ms });
        changes.push(Change::Compacted);
        if entry.offset.is_none() || self.position.last_row.is_none() {
            self.start_afresh(entry, changes);
        }
        self.tie_imports_to_nested_files();
        self.files.iter_mut().for_each(|file| leave(file, true));
    }

    /// Puts back the copies that a hook's report of a compaction had taken out.
    pub(super) fn undo_expected_compaction(&mut self) {
        self.expectations.compaction = None;
        for file in &mut self.files {
            file.copies.iter_mut().for_each(|copy| copy.is_leaving = false);
            file.guard.is_waiting &= file.copies.is_empty();
        }
    }

    /// Takes a compaction from the transcript. The events that follow it take the copies out.
    pub(super) fn compact(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        let is_first_report = self.expectations.compaction.is_none();
        if is_first_report {
            changes.push(Change::Compacted);
        }
        self.expectations.compaction_awaits_hook = is_first_report;
        self.undo_expected_compaction();
        self.start_afresh(entry, changes);
        self.expectations.is_just_compacted = true;
        self.billing.context_tokens = None;
    }

    fn start_afresh(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        if entry.is_from_transcript() || entry.offset.is_none() {
            self.turns.compactions += 1;
        }
        self.launch.is_settled = false;
        self.launch.turn_bills.clear();
        self.guard.tokens_sent = 0;
        for file in &mut self.files {
            file.all_copies_mut().for_each(|copy| copy.cached_within = None);
            file.guard.was_requested = false;
        }
        self.presume_launch_files(entry, changes);
    }

    /// Takes a copy out. The guard may send the file again, unless the user chose to lose it.
    pub(super) fn drop_copy(&mut self, removal: &Removal, entry: &Entry) {
        self.position.rearranged_at = entry.offset.unwrap_or(0);
        let file = self.file_mut(&removal.path, None);
        take_copy(file, removal);
        let is_involuntary = [reason::COMPACTION, reason::CLEARED].contains(&&*removal.reason);
        file.guard.is_waiting = is_involuntary && !file.is_in_context();
    }

    /// Takes a launch file's copy out, and keeps the file in context until it is sent again.
    pub(super) fn keep_copy(&mut self, removal: &Removal, entry: &Entry) {
        self.position.rearranged_at = entry.offset.unwrap_or(0);
        let file = self.file_mut(&removal.path, None);
        let Some(copy) = take_copy(file, removal) else { return };
        if file.provisional.is_none() {
            file.keep(copy);
        } else {
            file.fresh = None;
        }
    }

    /// The transcript was replaced, and reading goes on from this offset in the new one.
    pub(super) fn resync(&mut self, entry: &Entry) {
        let offset = entry.offset.unwrap_or(0);
        // A trimmed transcript can begin with a request that has been billed.
        self.billing.last_request = if entry.row.is_some() { Some(offset) } else { None };
        self.billing.last_call = offset;
        self.position.rearranged_at = offset;
        self.undo_expected_compaction();
        self.items.clamp_offsets(offset);
        for copy in self.files.iter_mut().flat_map(TrackedFile::all_copies_mut) {
            copy.id.offset = copy.id.offset.min(offset);
        }
    }
}

fn take_copy(file: &mut TrackedFile, removal: &Removal) -> Option<SentCopy> {
    let Some(id) = &removal.copy else {
        return file.settle().map(|provisional| provisional.copy);
    };
    let index = file.copies.iter().position(|copy| copy.id.row == id.row)?;
    Some(file.copies.remove(index))
}

/// Takes a file out of the context on a hook's word. A launch file stays.
pub(super) fn leave(file: &mut TrackedFile, is_compaction: bool) {
    let launch_copy = file.in_context().filter(|copy| copy.launch).last().cloned();
    let was_in_context = file.is_in_context();
    match (launch_copy, file.believed_basis()) {
        (Some(_), Some(Basis::Disk)) => file.fresh = None,
        (Some(copy), _) => {
            file.settle();
            file.keep(copy);
        }
        (None, None) => file.provisional = None,
        (None, Some(_)) => file.all_copies_mut().for_each(|copy| copy.is_leaving = true),
    }
    file.copies.iter_mut().for_each(|copy| copy.is_leaving = true);
    file.guard.is_waiting |= is_compaction && was_in_context && !file.is_in_context();
}
