//! Bills, charged to the files that their requests carried.

use crate::lifecycle::bill::Bill;
use crate::lifecycle::change::Change;
use crate::lifecycle::entry::Entry;
use crate::lifecycle::event::{Event, reason};
use crate::lifecycle::file::TrackedFile;
use crate::lifecycle::state::State;

impl State {
    pub(in crate::lifecycle) fn pay(&mut self, bill: &Bill, changes: &mut Vec<Change>) {
        let billing = &mut self.billing;
        if billing.last_request >= Some(bill.last_offset) {
            return;
        }
        billing.last_request = Some(bill.last_offset);
        billing.last_call = billing.last_call.max(bill.last_call);
        billing.bills += 1;
        let agent_calls = bill.calls.iter().filter(|(name, _)| name.starts_with("agent:"));
        billing.agent_calls += agent_calls.map(|(_, calls)| u64::from(*calls)).sum::<u64>();
        billing.context_tokens = Some(bill.input_tokens).filter(|tokens| *tokens > 0);
        billing.requests = billing.requests.saturating_add(bill.requests);
        billing.verified = billing.verified.saturating_add(bill.verified);
        if !bill.is_metered() {
            billing.unmetered = billing.unmetered.saturating_add(bill.requests);
        }
        if billing.model.as_ref() != Some(&bill.model) {
            billing.model = Some(bill.model.clone());
        }
        let number = billing.bills;
        self.expectations.is_just_compacted = false;
        self.launch.is_settled = true;
        for charge in &bill.files {
            let file = self.file_mut(&charge.path, None);
            file.usage.add(bill, charge);
            mark_paid(file, bill, number);
        }
        changes.push(Change::Billed);
        self.remember_for_late_hooks(bill, changes);
    }

    /// Counts the request at the entry's row as corrected, if the entry corrects it.
    pub(super) fn count_correction(&mut self, entry: &Entry) {
        let why = match &entry.event {
            Event::Withdrawn { reason, .. } => reason.as_ref(),
            Event::Injected(injection) => injection.reason.as_ref(),
            Event::Dropped(removal) => Some(&removal.reason),
            Event::Removed { reason, .. } => Some(reason),
            event => event.load().map(|load| &load.reason),
        };
        let is_correction = why.is_some_and(|why| why == reason::CORRECTION);
        if is_correction && self.billing.last_corrected != entry.offset {
            self.billing.last_corrected = entry.offset;
            self.billing.corrected += 1;
        }
    }
}

/// Notes that the bill with this number has carried all the copies of a file.
pub(super) fn mark_paid(file: &mut TrackedFile, bill: &Bill, number: u64) {
    file.last_bill = number;
    // Without a split, nothing says where the copy lies, and it is taken to be read from now on.
    let cache = bill.cache.unwrap_or_default();
    file.all_copies_mut().for_each(|copy| copy.cached_within = cache.place(copy.cached_within));
}
