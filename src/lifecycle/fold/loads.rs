//! Copies that enter the context: first on a hook's word, then on the transcript's.

use crate::lifecycle::change::Change;
use crate::lifecycle::entry::{Entry, Witness};
use crate::lifecycle::event::{Load, RowRef, reason};
use crate::lifecycle::file::{Basis, Provisional, SentCopy, Stage, TrackedFile};
use crate::lifecycle::state::State;

impl State {
    /// Takes a load that a hook or the guard reports.
    pub(super) fn announce(&mut self, load: &Load, entry: &Entry, changes: &mut Vec<Change>) {
        let touch = self.touch(load.trigger.as_deref());
        if entry.source == Witness::Guard {
            self.guard.tokens_sent = self.guard.tokens_sent.saturating_add(load.tokens);
        }
        if load.launch {
            self.hear_of_launch_file();
        }
        let file = self.file_mut(&load.path, load.kind);
        file.is_gone = false;
        file.guard.is_waiting = false;
        if file.awaits_hook(entry.time.as_millisecond()) && !load.launch {
            file.unannounced_ms = None;
            if file.settled_loads > 0 && file.subagent_loads == 0 {
                file.explain_by(load);
            }
            return;
        }
        let copy = SentCopy::of(load, entry);
        if file.in_context().any(|known| known.launch || !load.launch) {
            if load.launch {
                announce_again(file, load, copy);
            }
            return;
        }
        file.settle();
        file.fresh = Some(if file.would_be_reload() { Stage::Reloaded } else { Stage::Loaded });
        file.tokens = copy.tokens;
        file.provisional = Some(Provisional { basis: Basis::Hook, copy });
        file.explain_by(load);
        if entry.source == Witness::Hook {
            file.guard.touch = Some(touch);
        }
        if load.launch {
            self.charge_late_launch_files(changes);
        }
    }

    /// Takes a load that the transcript shows.
    pub(super) fn confirm(&mut self, load: &Load, entry: &Entry) {
        let mut copy = SentCopy::of(load, entry);
        if load.launch {
            // After a `/cd`, an older client writes a row too, but only of the new folder's launch files.
            self.launch.has_rows |= self.billing.bills == 0 || self.client_lists_launch_files();
            self.launch.is_settled = true;
        } else if let Some(compaction) = self.expectations.compaction {
            copy.is_leaving = compaction.offset > Some(copy.id.offset);
        }
        let touch = self.touch(load.trigger.as_deref());
        let file = self.file_mut(&load.path, load.kind);
        if file.has_copy_from(&copy.id.row) {
            return;
        }
        let is_return = load.launch && file.is_kept();
        let is_second_copy = file.copies.iter().any(|known| !known.is_leaving);
        let mut was_announced = false;
        if file.is_confirmed_by(load.launch, copy.id.offset, copy.time_ms) {
            was_announced = file.provisional.take().is_some_and(|known| known.basis == Basis::Hook);
        }
        if !is_return && !is_second_copy {
            let is_reload = file.would_be_reload();
            file.fresh = Some(if is_reload { Stage::Reloaded } else { Stage::Loaded });
            file.settled_reloads += u32::from(is_reload);
        }
        if !was_announced {
            file.explain_by(load);
        }
        let is_touch = [reason::NESTED, reason::GLOB, reason::INCLUDE].contains(&&*load.reason);
        if is_touch && !load.launch {
            file.guard.touch = Some(touch);
            file.unannounced_ms = if was_announced { None } else { Some(copy.time_ms) };
        }
        file.is_gone = false;
        file.guard.is_waiting = false;
        file.tokens = copy.tokens;
        file.settled_loads += 1;
        file.copies.push(copy);
    }

    /// Puts a copy back, or gives it to a fork. It is not sent anew, so it is no load.
    pub(super) fn recover(&mut self, load: &Load, entry: &Entry) {
        self.position.rearranged_at = entry.offset.unwrap_or(0);
        let copy = SentCopy::of(load, entry);
        let file = self.file_mut(&load.path, load.kind);
        if !file.has_copy_from(&copy.id.row) {
            file.tokens = copy.tokens;
            file.guard.is_waiting = false;
            file.copies.push(copy);
        }
    }

    /// The transcript did not bear out the file's provisional copy.
    pub(super) fn withdraw_provisional(&mut self, path: &str) {
        let file = self.file_mut(path, None);
        let was_a_hooks = file.believed_basis() == Some(Basis::Hook);
        file.provisional = None;
        self.expectations.withdrawn_loads += u32::from(was_a_hooks);
    }

    /// A request's record did not bear out a row.
    pub(super) fn withdraw_copy(&mut self, path: &str, copy: &RowRef, entry: &Entry) {
        self.position.rearranged_at = entry.offset.unwrap_or(0);
        let file = self.file_mut(path, None);
        let Some(index) = file.copies.iter().position(|known| known.id.row == copy.row) else {
            return;
        };
        file.copies.remove(index);
        file.settled_loads = file.settled_loads.saturating_sub(1);
        if file.copies.is_empty() && file.fresh.take() == Some(Stage::Reloaded) {
            file.settled_reloads = file.settled_reloads.saturating_sub(1);
        }
    }
}

/// A hook reports a launch file that is believed to be in context already.
fn announce_again(file: &mut TrackedFile, load: &Load, mut copy: SentCopy) {
    let Some(provisional) = &mut file.provisional else { return };
    provisional.basis = match provisional.basis {
        Basis::Kept { .. } => Basis::Kept { is_announced: true },
        Basis::Disk | Basis::Hook => Basis::Hook,
    };
    if provisional.copy.hash == copy.hash {
        copy.cached_within = provisional.copy.cached_within;
    }
    provisional.copy = copy;
    file.tokens = load.tokens;
    file.explain_by(load);
}
