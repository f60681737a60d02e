//! Launch files that no transcript row has named.
//!
//! On a recent client that is so only until the first request. Client 2.1.240 and older never write
//! their launch files to the transcript, and all that those clients need is in this file: the disk
//! stands in for the hooks, and a hook that comes late is still charged for the turn's requests.

use super::billing::mark_paid;
use crate::instructions::Kind;
use crate::lifecycle::bill::Bill;
use crate::lifecycle::change::Change;
use crate::lifecycle::entry::Entry;
use crate::lifecycle::event::{FoundFile, reason};
use crate::lifecycle::file::{Basis, LaunchText, Provisional, SentCopy, Stage, TrackedFile};
use crate::lifecycle::state::State;

/// A turn has fewer bills than this, short of hundreds of loads.
const MAX_TURN_BILLS: usize = 16;

impl State {
    /// Updates a known file with what a walk found on disk. A launch file is presumed to load.
    pub(super) fn discover(&mut self, found: &FoundFile, entry: &Entry, changes: &mut Vec<Change>) {
        let Ok(index) = self.position_of(&found.path) else { return };
        let file = &mut self.files[index];
        if file.launch_text.is_some() && !found.launch {
            file.provisional.take_if(|provisional| provisional.copy.launch);
        }
        file.kind = found.kind;
        file.cause.importer.clone_from(&found.importer);
        file.is_gone = false;
        file.launch_text = None;
        if found.launch {
            let FoundFile { tokens, hash, cut, .. } = *found;
            file.launch_text = Some(LaunchText { tokens, hash, cut });
            self.presume_launch_files(entry, changes);
        }
    }

    /// A walk no longer found the file at this path.
    pub(super) fn lose(&mut self, path: &str) {
        if let Ok(index) = self.position_of(path) {
            self.files[index].launch_text = None;
            self.files[index].is_gone = true;
        }
    }

    /// Until the client says which launch files it sent, the disk does.
    pub(super) fn presume_launch_files(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        if self.agent.is_some() || (self.launch.is_settled && self.client_lists_launch_files()) {
            return;
        }
        // No hook reports MEMORY.md. For the rest, hooks know an older client better than we do.
        let hooks_have_spoken = self.launch.is_announced
            || (self.launch.is_hooked_from_start && self.billing.bills > 0);
        let hooks_decide = hooks_have_spoken && !self.launch.has_rows;
        let is_before_first_prompt = self.turns.count() == 0;
        for file in &mut self.files {
            let Some(LaunchText { tokens, hash, cut }) = file.launch_text else { continue };
            let is_known = file.provisional.is_some() || file.copies.iter().any(|copy| copy.launch);
            if is_known || (hooks_decide && file.kind != Kind::Memory) {
                continue;
            }
            let copy = SentCopy {
                id: entry.place(),
                tokens,
                hash,
                time_ms: entry.time.as_millisecond(),
                launch: true,
                cut,
                cached_within: None,
                is_leaving: false,
            };
            file.provisional = Some(Provisional { basis: Basis::Disk, copy });
            file.fresh = is_before_first_prompt.then_some(Stage::Loaded);
            file.cause.reason = Some(reason::SESSION_START.to_owned());
            file.tokens = tokens;
        }
        self.charge_late_launch_files(changes);
    }

    /// The first hook that reports a launch file ends the guesses from the disk.
    pub(super) fn hear_of_launch_file(&mut self) {
        if self.launch.is_announced {
            return;
        }
        self.launch.is_announced = true;
        for file in self.files.iter_mut().filter(|file| file.kind != Kind::Memory) {
            file.provisional.take_if(|provisional| provisional.basis == Basis::Disk);
        }
    }

    /// An import that a hook reported with no trigger looks like a launch file. It is none if the
    /// file that imports it is nested.
    pub(super) fn tie_imports_to_nested_files(&mut self) {
        while let Some(index) = self.files.iter().position(|file| self.is_false_launch_file(file)) {
            if let Some(provisional) = &mut self.files[index].provisional {
                provisional.copy.launch = false;
            }
        }
    }

    fn is_false_launch_file(&self, file: &TrackedFile) -> bool {
        let Some(Provisional { basis: Basis::Hook, copy }) = &file.provisional else {
            return false;
        };
        let Some(importer) = file.cause.importer.as_ref().and_then(|path| self.file(path)) else {
            return false;
        };
        copy.launch
            && importer.kind != Kind::Rule
            && importer.is_in_context()
            && importer.in_context().all(|copy| !copy.launch)
    }

    /// Keeps a bill of this turn, so that a launch file whose hook comes late can be added to it.
    /// Only clients that leave launch files out of the transcript need this.
    pub(super) fn remember_for_late_hooks(&mut self, bill: &Bill, changes: &mut Vec<Change>) {
        if self.client_lists_launch_files() {
            return;
        }
        if self.launch.turn_bills.len() == MAX_TURN_BILLS {
            self.launch.turn_bills.remove(0);
        }
        let mut rest = Bill { files: Vec::new(), ..bill.clone() };
        if let Some(cache) = &mut rest.cache {
            let charged = bill.files.iter().map(|charge| charge.tokens.written());
            cache.written = charged.fold(cache.written, u64::saturating_sub);
        }
        self.launch.turn_bills.push(rest);
        self.charge_late_launch_files(changes);
    }

    /// Only a hook reports a launch file here, and it can trail the first requests.
    pub(super) fn charge_late_launch_files(&mut self, changes: &mut Vec<Change>) {
        let first = self.billing.bills + 1 - self.launch.turn_bills.len() as u64;
        for (bill, number) in self.launch.turn_bills.iter_mut().zip(first..) {
            for file in &mut self.files {
                if file.last_bill >= number || !file.copies.is_empty() {
                    continue;
                }
                let mut unclaimed = bill.cache.map_or(0, |cache| cache.written);
                let copies = file.billable().map(|copy| (copy.tokens, copy.cached_within));
                let Some(charge) = bill.charge(&file.path, copies, &mut unclaimed) else {
                    continue;
                };
                file.usage.add(bill, &charge);
                mark_paid(file, bill, number);
                changes.push(Change::ChargedLate { bill: Box::new(bill.clone()), charge });
                if let Some(cache) = &mut bill.cache {
                    cache.written = unclaimed;
                }
            }
        }
    }
}
