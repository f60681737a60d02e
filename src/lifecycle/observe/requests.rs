//! Requests, which gather in the open bill, and the provisional copies that a request disproves.

use super::{Observing, Verification};
use crate::client::transcript::Request;
use crate::instructions::Kind;
use crate::lifecycle::bill::Bill;
use crate::lifecycle::event::{Event, reason};
use crate::lifecycle::file::{Basis, Provisional, SAME_MOMENT_MS, TrackedFile};

/// A bill names at most this many tools, and none with a longer name than the API allows.
const MAX_CALLED_TOOLS: usize = 256;
const MAX_TOOL_NAME: usize = 200;

impl Observing<'_> {
    /// Adds a request to the open bill. If it does not fit there, that bill is closed first.
    pub(super) fn request(&mut self, request: &Request, verification: Option<Verification>) {
        let is_verified = verification.is_some();
        if self.state().billing.last_request >= self.origin.offset {
            return;
        }
        if !self.is_read_again {
            self.withdraw_what_is_overdue(request, is_verified);
            let unbilled = &self.lifecycle.unbilled;
            if unbilled.bill.as_ref().is_some_and(|bill| !bill.admits(request, unbilled.new_tokens))
            {
                self.close_bill();
            }
        }
        let row = self.origin.row.as_deref().unwrap_or("");
        let offset = self.offset();
        let unbilled = &mut self.lifecycle.unbilled;
        if unbilled.bill.is_none() {
            unbilled.sent_before = verification.unwrap_or_default().sent_before;
        }
        let bill = unbilled.bill.get_or_insert_with(|| Bill::open(request, row));
        bill.add(request, row, offset);
        bill.verified += u64::from(is_verified);
        unbilled.new_tokens = 0;
    }

    /// Some gateways report zeros in a reply's first rows. Its request then moves to a new bill.
    pub(super) fn meter_last_request(&mut self, request: &Request) {
        let Some(bill) = self.lifecycle.unbilled.bill.as_mut().filter(|bill| !bill.is_metered())
        else {
            return;
        };
        let is_verified = bill.verified == bill.requests;
        bill.requests -= 1;
        bill.verified -= u64::from(is_verified);
        if bill.requests == 0 {
            self.lifecycle.unbilled.bill = None;
        }
        self.request(request, is_verified.then(Verification::default));
    }

    /// Counts a call of a tool or an agent for the next bill.
    pub(super) fn call(&mut self, name: String) {
        let offset = self.offset();
        let is_billed = offset <= self.state().billing.last_call;
        let unbilled = &mut self.lifecycle.unbilled;
        if !is_billed && unbilled.calls.len() < MAX_CALLED_TOOLS && name.len() <= MAX_TOOL_NAME {
            *unbilled.calls.entry(name).or_default() += 1;
            unbilled.last_call = offset;
        }
    }

    /// What a hook reported before this request and the transcript still lacks did not happen here.
    fn withdraw_what_is_overdue(&mut self, request: &Request, is_verified: bool) {
        if let Some(compaction) = self.state().expectations.compaction
            && let Some(offset) = compaction.offset
            && self.follows_hook(request, offset, compaction.time_ms)
        {
            let reason = Some(reason::COMPACTION.to_owned());
            self.emit(Event::Withdrawn { path: None, reason, copy: None });
        }
        let files = self.state().files.iter();
        let overdue = files.filter(|file| self.is_overdue(file, request, is_verified));
        let events = overdue.map(|file| Event::Withdrawn {
            path: Some(file.path.clone()),
            reason: None,
            copy: None,
        });
        self.emit_all(events.collect());
    }

    fn is_overdue(&self, file: &TrackedFile, request: &Request, is_verified: bool) -> bool {
        let Some(Provisional { basis, copy }) = &file.provisional else { return false };
        let state = self.state();
        match basis {
            Basis::Disk | Basis::Kept { .. } if is_verified => true,
            Basis::Disk => {
                state.client_lists_launch_files()
                    || (state.launch.is_hooked_from_start && file.kind != Kind::Memory)
            }
            Basis::Kept { .. } => file.copies.iter().any(|copy| copy.launch && !copy.is_leaving),
            Basis::Hook => {
                let would_have_a_row = is_verified || state.launch.has_rows || !copy.launch;
                would_have_a_row && self.follows_hook(request, copy.id.offset, copy.time_ms)
            }
        }
    }

    /// Whether this request was made after the hook that saw a transcript of this length.
    fn follows_hook(&self, request: &Request, hook_offset: u64, hook_ms: i64) -> bool {
        // The client writes in batches, so the reply that caused a load can land after its hook.
        let time_ms = self.origin.time.as_millisecond();
        let is_its_cause =
            !request.is_final && time_ms <= hook_ms && hook_ms.abs_diff(time_ms) <= SAME_MOMENT_MS;
        self.offset() >= hook_offset && !is_its_cause
    }
}
