//! The rare questions that need the whole ledger: what was in context at an earlier point.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use super::Session;
use crate::client::transcript::row_id;
use crate::lifecycle::{Copy, Event, Observation, Origin, Source, State, What};
use crate::sys::clock;
use crate::sys::lines::{Lines, Mark};

impl Session {
    /// Calls `each` with every event of the session so far, subagents' included.
    pub fn for_each_event(&self, mut each: impl FnMut(&Event)) {
        if let Some(ledger) = &self.ledger {
            // It was read a moment ago, and what cannot be read now has no better source.
            let _ = ledger.read(Mark::default(), |event| each(&event));
        }
        self.unsaved.iter().for_each(each);
    }

    pub(super) fn is_own_row(&self, event: &Event) -> bool {
        event.source == Source::Transcript && event.agent == self.state().agent
    }

    /// The confirmed copies as they were once the row at this offset had been read.
    pub(super) fn copies_at(&self, offset: u64) -> Vec<(String, Copy)> {
        if self.state().can_cut_back_to(offset) {
            let mut copies = self.state().confirmed_copies();
            copies.retain(|(_, copy)| offset > 0 && copy.id.offset <= offset);
            return copies;
        }
        let (mut state, mut then) = (State::new(self.state().agent.clone()), None);
        self.for_each_event(|event| {
            match event.offset.filter(|_| self.is_own_row(event)) {
                Some(at) if at > offset => {
                    then.get_or_insert_with(|| state.confirmed_copies());
                }
                // The offsets before this were another file's.
                Some(_) if event.event == What::Resynced => then = None,
                _ => {}
            }
            state.apply(event);
        });
        then.unwrap_or_else(|| state.confirmed_copies())
    }

    /// Goes on after the last row of a replaced transcript that the ledger knows, or from its start.
    pub(super) fn resync(&mut self, file: &File, from: u64, end: u64) -> io::Result<()> {
        if !self.skip_known_rows(file, from, end)? {
            self.resync_to(None, 0, Vec::new());
        }
        Ok(())
    }

    /// Moves to the last row after `from` that the ledger knows, and says whether there is one.
    pub(super) fn skip_known_rows(&mut self, file: &File, from: u64, end: u64) -> io::Result<bool> {
        let (mut events_through_row, mut count) = (HashMap::new(), 0_usize);
        self.for_each_event(|event| {
            count += 1;
            if let Some(row) = event.row.as_ref().filter(|_| self.is_own_row(event)) {
                events_through_row.insert(row.clone(), count);
            }
        });
        let (mut lines, mut last) = (Lines::new(file, from, end)?, None);
        while let Some(line) = lines.next_line()? {
            // Removed once found, because a client can write an old row again.
            let known = row_id(&line).and_then(|row| events_through_row.remove_entry(&row));
            last = known.map(|(row, events)| (row, line.offset, events)).or(last);
        }
        let Some((row, offset, mut events)) = last else { return Ok(false) };
        let mut state = State::new(self.state().agent.clone());
        self.for_each_event(|event| {
            if let Some(fewer) = events.checked_sub(1) {
                events = fewer;
                state.apply(event);
            }
        });
        self.resync_to(Some(row), offset, state.confirmed_copies());
        Ok(true)
    }

    fn resync_to(&mut self, row: Option<String>, offset: u64, copies: Vec<(String, Copy)>) {
        self.memory.lifecycle.reopen();
        let origin =
            Origin { source: Source::Transcript, time: clock::now(), row, offset: Some(offset) };
        self.observe(Observation::Resync(copies), &origin);
    }
}
