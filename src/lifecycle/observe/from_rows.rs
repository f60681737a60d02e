//! The events that follow from the transcript's rows.
//!
//! A killed process may have recorded only some of a row's events, so each of these decides from
//! the state and adds only what is missing.

use std::collections::HashSet;

use super::Observing;
use crate::lifecycle::event::{Event, Load, Removal, RowRef, reason};
use crate::lifecycle::file::{Basis, Provisional, SentCopy, TrackedFile};
use crate::lifecycle::item::{Bundle, CopyKey, Injection, Item, ItemCopy};
use crate::lifecycle::state::HeldCopies;

impl Observing<'_> {
    /// Records a load that a row shows, as a new load or as the confirmation of a hook's report.
    pub(super) fn confirm(&mut self, mut load: Load) {
        load.kind = self.state().kind_of(&load.path).or(load.kind);
        let Some(file) = self.state().file(&load.path) else {
            self.emit(Event::Loaded(load));
            return;
        };
        if file.has_copy_from(load.copy.as_ref().map_or(self.row(), |copy| &copy.row)) {
            return;
        }
        if load.launch && file.is_kept() && load.reason == reason::SESSION_START {
            load.reason = reason::COMPACT.to_owned();
        }
        let is_awaited =
            file.is_confirmed_by(load.launch, self.offset(), self.origin.time.as_millisecond());
        let event = match file.believed_basis() {
            Some(Basis::Hook | Basis::Kept { is_announced: true }) if is_awaited => {
                Event::Confirmed(load)
            }
            Some(Basis::Kept { .. }) if is_awaited => Event::Returned(load),
            _ if file.would_be_reload() => Event::Reloaded(load),
            _ => Event::Loaded(load),
        };
        self.emit(event);
    }

    /// The client sends one set of launch files, so this one replaces any other.
    pub(super) fn launch(&mut self, loads: Vec<Load>) {
        let mut events = Vec::new();
        for file in &self.state().files {
            let is_sent = loads.iter().any(|load| load.path == file.path);
            let name = if is_sent { Event::Kept } else { Event::Dropped };
            let earlier =
                file.copies.iter().filter(|copy| copy.launch && copy.id.offset < self.offset());
            events.extend(earlier.map(|copy| name(removal(file, copy, reason::REPLACED))));
            match &file.provisional {
                Some(Provisional { copy, .. }) if is_sent || !copy.launch => {}
                Some(Provisional { basis: Basis::Kept { .. }, copy }) => {
                    events.push(name(Removal {
                        copy: None,
                        ..removal(file, copy, reason::REPLACED)
                    }));
                }
                Some(_) => events.push(withdrawal(file)),
                None => {}
            }
        }
        self.emit_all(events);
        loads.into_iter().for_each(|load| self.confirm(load));
    }

    /// Records the bundles of the current row, except those that are recorded already.
    pub(super) fn inject_all(&mut self, bundles: Vec<(Bundle, Vec<Item>)>, why: Option<&str>) {
        for ((bundle, items), number) in bundles.into_iter().zip(0..=u16::MAX) {
            let key = CopyKey::new(self.row(), number);
            if !self.state().items.has_from_row(key, self.offset()) {
                let reason = why.map(str::to_owned);
                self.inject(Injection { items, reason, ..Injection::new(key, bundle) });
            }
        }
    }

    /// Records one copy of a bundle. Its items are left out if the ledger has listed them before.
    pub(super) fn inject(&mut self, mut injection: Injection) {
        if self.state().items.is_listed(injection.hash) {
            injection.items = Vec::new();
        }
        let unbilled = &mut self.lifecycle.unbilled;
        injection.after = unbilled.bill.as_ref().map_or(0, |bill| bill.requests);
        unbilled.new_tokens = unbilled.new_tokens.saturating_add(injection.tokens);
        self.emit(Event::Injected(injection));
    }

    /// Records a compaction, and takes out every copy but those of the `kept` rows.
    pub(super) fn compact(&mut self, trigger: Option<String>, kept: &[String]) {
        self.emit(Event::Compacted { reason: trigger });
        self.remove_copies(reason::COMPACTION, |_, copy| kept.contains(&copy.id.row));
        let kept_rows: HashSet<_> = kept.iter().map(|row| CopyKey::new(row, 0)).collect();
        self.remove_items(reason::COMPACTION, |copy| kept_rows.contains(&copy.key.first_in_row()));
        let mut events = Vec::new();
        for file in &self.state().files {
            let Some(Provisional { basis: Basis::Hook, copy }) = &file.provisional else {
                continue;
            };
            if copy.id.offset > self.offset() {
                continue;
            }
            let removal = Removal { copy: None, ..removal(file, copy, reason::COMPACTION) };
            events.push(match file.believed() {
                Some(_) if copy.launch => Event::Kept(removal),
                // Unless the hooks saw it go, it may have loaded elsewhere or after the compaction.
                Some(_) if copy.is_leaving => Event::Dropped(removal),
                _ => withdrawal(file),
            });
        }
        self.emit_all(events);
    }

    /// Takes out the copies in these rows, whose tool results the client has cleared.
    pub(super) fn clear(&mut self, rows: &[String]) {
        self.remove_copies(reason::CLEARED, |_, copy| !rows.contains(&copy.id.row));
    }

    /// Records a rewind or a resync, and makes `context` all that the conversation holds.
    pub(super) fn go_back(&mut self, event: Event, context: HeldCopies) {
        let why = if event == Event::Rewound { reason::REWIND } else { reason::REPLACED };
        self.emit(event);
        self.remove_copies(why, |file, known| {
            context
                .files
                .iter()
                .any(|(path, copy)| *path == file.path && copy.id.row == known.id.row)
        });
        let staying: HashSet<_> = context.items.iter().map(|copy| copy.key).collect();
        self.remove_items(why, |copy| staying.contains(&copy.key));
        self.bring_in(context, why, Event::Recovered);
    }

    /// Gives a forked subagent the copies of its parent's context.
    pub(super) fn inherit(&mut self, context: HeldCopies) {
        self.bring_in(context, reason::FORK, Event::Inherited);
    }

    /// Adds those of a context's copies that are missing. They were sent before, so none is a load.
    fn bring_in(&mut self, context: HeldCopies, why: &str, name: fn(Load) -> Event) {
        for (path, copy) in context.files {
            if self.state().file(&path).is_some_and(|file| file.has_copy_from(&copy.id.row)) {
                continue;
            }
            let SentCopy { id, tokens, hash, launch, cut, cached_within, .. } = copy;
            self.emit(name(Load {
                kind: self.state().kind_of(&path),
                path,
                reason: why.to_owned(),
                tokens,
                hash,
                launch,
                cut,
                copy: Some(RowRef { row: id.row, offset: id.offset.min(self.offset()) }),
                cached_within,
                ..Load::default()
            }));
        }
        let present: HashSet<_> = self.state().items.copies().iter().map(|copy| copy.key).collect();
        let has_header = self.state().items.copies().iter().any(|copy| copy.bundle.is_header);
        for ItemCopy { key, offset, bundle } in context.items {
            let is_there = present.contains(&key) || (bundle.is_header && has_header);
            if !is_there {
                self.inject(Injection {
                    reason: Some(why.to_owned()),
                    first_offset: Some(offset.min(self.offset())),
                    ..Injection::new(key, bundle)
                });
            }
        }
    }

    /// Takes out every confirmed copy that does not stay. A launch file is kept, as one copy.
    fn remove_copies(&mut self, why: &str, stays: impl Fn(&TrackedFile, &SentCopy) -> bool) {
        let mut events = Vec::new();
        for file in &self.state().files {
            // The newest goes first, since the first launch copy to go is the one that is kept.
            for copy in file.copies.iter().rev() {
                if !stays(file, copy) && copy.id.row != self.row() {
                    let name = if copy.launch { Event::Kept } else { Event::Dropped };
                    events.push(name(removal(file, copy, why)));
                }
            }
        }
        self.emit_all(events);
    }

    /// Takes out every bundle of the messages that does not stay.
    fn remove_items(&mut self, why: &str, stays: impl Fn(&ItemCopy) -> bool) {
        let own_row = CopyKey::new(self.row(), 0);
        let leaving = self.state().items.copies().iter().filter(|copy| {
            !copy.bundle.is_header && !stays(copy) && copy.key.first_in_row() != own_row
        });
        let copies: Vec<_> = leaving.map(|copy| copy.key).collect();
        if !copies.is_empty() {
            self.emit(Event::Removed { copies, reason: why.to_owned() });
        }
    }
}

/// What the ledger is to say when this copy leaves the context.
pub(super) fn removal(file: &TrackedFile, copy: &SentCopy, why: &str) -> Removal {
    let path = file.path.clone();
    Removal { path, reason: why.to_owned(), tokens: copy.tokens, copy: Some(copy.id.clone()) }
}

fn withdrawal(file: &TrackedFile) -> Event {
    Event::Withdrawn { path: Some(file.path.clone()), reason: None, copy: None }
}
