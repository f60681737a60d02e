//! The events that follow from the transcript, which is the authority.
//!
//! A killed process may have recorded only some of a row's events, so each of these decides from
//! the state and adds only what is missing.

use super::file::{Basis, Provisional, SAME_MOMENT_MS};
use super::observe::Step;
use super::{Bill, Copy, Event, File, Load, What, reason};
use crate::client::transcript::Request;
use crate::instructions::Kind;

impl Step<'_> {
    fn offset(&self) -> u64 {
        self.origin.offset.unwrap_or(0)
    }

    fn emit_for_each(&mut self, events: impl FnMut(&File) -> Vec<Event>) {
        for event in self.state().files.iter().flat_map(events).collect::<Vec<_>>() {
            self.emit(event);
        }
    }

    pub fn request(&mut self, request: &Request) {
        if self.state().billed_through >= self.origin.offset {
            return;
        }
        self.withdraw_what_is_overdue(request);
        if self.lifecycle.open_bill.as_ref().is_some_and(|bill| !bill.has_same_price(request)) {
            self.close_bill();
        }
        let (row, offset) = (self.origin.row.as_deref().unwrap_or(""), self.offset());
        let bill = self.lifecycle.open_bill.get_or_insert_with(|| Bill::open(request, row));
        bill.add(request, row, offset);
    }

    /// What a hook reported before this request and the transcript still lacks did not happen here.
    fn withdraw_what_is_overdue(&mut self, request: &Request) {
        let (offset, time_ms) = (self.offset(), self.origin.time.as_millisecond());
        let follows = |hook_offset: u64, hook_ms: i64| {
            // The client writes in batches, so the reply that caused a load can land after its hook.
            let is_its_cause = !request.is_final
                && time_ms <= hook_ms
                && hook_ms.abs_diff(time_ms) <= SAME_MOMENT_MS;
            offset >= hook_offset && !is_its_cause
        };
        let state = self.state();
        let (has_launch_rows, lists) = (state.has_launch_rows, state.client_lists_launch_files());
        let (pending, is_hooked) = (state.pending_compaction, state.is_hooked_from_start);
        if pending.is_some_and(|hook| hook.offset.is_some_and(|at| follows(at, hook.time_ms))) {
            self.emit(Event::of(What::Withdrawn).because(reason::COMPACTION));
        }
        self.emit_for_each(|file| {
            let is_overdue = |Provisional { basis, copy }: &Provisional| match basis {
                Basis::Disk => lists || (is_hooked && file.kind != Kind::Memory),
                Basis::Kept { .. } => file.copies.iter().any(|own| own.launch && !own.is_leaving),
                Basis::Hook => {
                    (has_launch_rows || !copy.launch) && follows(copy.id.offset, copy.time_ms)
                }
            };
            let overdue = file.provisional.iter().filter(|own| is_overdue(own));
            overdue.map(|_| Event::about(What::Withdrawn, &file.path)).collect()
        });
    }

    pub fn confirm(&mut self, mut load: Load) {
        let (offset, time_ms) = (self.offset(), self.origin.time.as_millisecond());
        let what = match self.state().file(&load.path) {
            None => What::Loaded,
            Some(file)
                if file.copies.iter().any(|c| Some(&c.id.row) == self.origin.row.as_ref()) =>
            {
                return;
            }
            Some(file) => {
                load.kind = file.kind;
                let awaited =
                    file.believed().filter(|_| file.is_confirmed_by(load.launch, offset, time_ms));
                match awaited.map(|own| own.basis) {
                    Some(Basis::Hook | Basis::Kept { is_announced: true }) => What::Confirmed,
                    Some(Basis::Kept { .. }) => What::Returned,
                    _ if file.would_be_reload() => What::Reloaded,
                    _ => What::Loaded,
                }
            }
        };
        if self.state().file(&load.path).is_some_and(|file| load.launch && file.is_kept()) {
            load.reason = reason::COMPACT.to_owned();
        }
        self.emit(load.into_event(what));
    }

    /// The client sends one set of launch files, so this one replaces any other.
    pub fn launch(&mut self, loads: Vec<Load>) {
        let offset = self.offset();
        self.emit_for_each(|file| {
            let is_sent = loads.iter().any(|load| load.path == file.path);
            let earlier = file.copies.iter().filter(|copy| copy.launch && copy.id.offset < offset);
            let what = if is_sent { What::Kept } else { What::Dropped };
            let mut events: Vec<_> =
                earlier.map(|c| removal(what, file, c, reason::REPLACED)).collect();
            match &file.provisional {
                Some(own) if is_sent || !own.copy.launch => {}
                Some(Provisional { basis: Basis::Kept { .. }, copy }) => {
                    events
                        .push(Event { copy: None, ..removal(what, file, copy, reason::REPLACED) });
                }
                Some(_) => events.push(Event::about(What::Withdrawn, &file.path)),
                None => {}
            }
            events
        });
        loads.into_iter().for_each(|load| self.confirm(load));
    }

    pub fn compact(&mut self, trigger: Option<String>, kept: &[String]) {
        self.emit(Event { reason: trigger, ..Event::of(What::Compacted) });
        self.remove_copies(reason::COMPACTION, |_, copy| kept.contains(&copy.id.row));
        let offset = self.offset();
        self.emit_for_each(|file| match &file.provisional {
            Some(Provisional { basis: Basis::Hook, copy }) if copy.id.offset <= offset => {
                let event = match file.believed() {
                    Some(_) if copy.launch => removal(What::Kept, file, copy, reason::COMPACTION),
                    // Unless the hooks saw it go, it may have loaded elsewhere or after the compaction.
                    Some(_) if copy.is_leaving => {
                        removal(What::Dropped, file, copy, reason::COMPACTION)
                    }
                    _ => Event::about(What::Withdrawn, &file.path),
                };
                vec![Event { copy: None, ..event }]
            }
            _ => Vec::new(),
        });
    }

    pub fn go_back(&mut self, what: What, copies: Vec<(String, Copy)>) {
        let why = if what == What::Rewound { reason::REWIND } else { reason::REPLACED };
        self.emit(Event::of(what));
        let is_same = |a: &Copy, b: &Copy| a.id.row == b.id.row;
        self.remove_copies(why, |file, own| {
            copies.iter().any(|(path, copy)| *path == file.path && is_same(copy, own))
        });
        for (path, mut copy) in copies {
            let file = self.state().file(&path);
            if !file.is_some_and(|file| file.copies.iter().any(|own| is_same(own, &copy))) {
                copy.id.offset = copy.id.offset.min(self.offset());
                let event = Event {
                    launch: copy.launch,
                    cut: copy.cut,
                    ..Event::about(What::Recovered, &path)
                };
                self.emit(Event {
                    copy: Some(copy.id),
                    ..event.because(why).with_text(copy.tokens, copy.hash)
                });
            }
        }
    }

    /// Takes out every confirmed copy that does not stay. A launch file is kept, as one copy.
    fn remove_copies(&mut self, why: &str, stays: impl Fn(&File, &Copy) -> bool) {
        let row = self.origin.row.clone();
        self.emit_for_each(|file| {
            let goes = |copy: &&Copy| !stays(file, copy) && Some(&copy.id.row) != row.as_ref();
            let what = |copy: &Copy| if copy.launch { What::Kept } else { What::Dropped };
            // Newest first, since the first launch copy to go is the one that is kept.
            file.copies.iter().rev().filter(goes).map(|c| removal(what(c), file, c, why)).collect()
        });
    }
}

fn removal(what: What, file: &File, copy: &Copy, why: &str) -> Event {
    let event = Event::about(what, &file.path).because(why);
    Event { tokens: Some(copy.tokens), copy: Some(copy.id.clone()), ..event }
}
