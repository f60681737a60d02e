//! Copies that enter the context: first on a hook's word, then on the transcript's.

use super::copy_of;
use crate::instructions::Kind;
use crate::lifecycle::file::{Basis, Provisional, SAME_MOMENT_MS};
use crate::lifecycle::state::PendingCompaction;
use crate::lifecycle::{Copy, Event, File, Source, Stage, State, What, reason};

impl State {
    /// A load that a hook or the guard reports.
    pub(super) fn announce(&mut self, path: &str, event: &Event) {
        let touch = self.touch(event.trigger.as_deref());
        if event.source == Source::Guard {
            self.guard_tokens = self.guard_tokens.saturating_add(event.tokens.unwrap_or(0));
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
    pub(super) fn confirm(&mut self, path: &str, event: &Event) {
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

    pub(super) fn load_in_subagent(&mut self, path: &str, event: &Event) {
        let file = self.file_mut(path, event.kind);
        if file.tokens == 0 {
            file.tokens = event.tokens.unwrap_or(0);
        }
        file.unannounced_ms = None;
        if event.source != Source::Transcript {
            return;
        }
        file.subagent_loads += 1;
        // Before client 2.1.288 a subagent's hook looks like the main conversation's.
        if event.event != What::Confirmed && !event.launch {
            let time_ms = event.time.as_millisecond();
            let is_its_hook = |own: &mut Provisional| {
                !own.copy.launch && own.copy.time_ms.abs_diff(time_ms) <= SAME_MOMENT_MS
            };
            let is_guards = file.reason.as_deref() == Some(reason::GUARD);
            if is_guards || file.provisional.take_if(is_its_hook).is_none() {
                file.unannounced_ms = Some(time_ms);
            }
        }
    }

    pub(super) fn withdraw(&mut self, path: &str) {
        let file = self.file_mut(path, None);
        let was_a_claim = file.believed().is_some_and(|own| own.basis == Basis::Hook);
        file.provisional = None;
        self.withdrawn_loads += u32::from(was_a_claim);
    }
}

fn explain(file: &mut File, event: &Event) {
    file.reason.clone_from(&event.reason);
    file.trigger.clone_from(&event.trigger);
    file.importer = event.importer.clone().or(file.importer.take());
}
