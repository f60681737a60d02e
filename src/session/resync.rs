//! Finds the place at which to go on reading, also in a transcript that has been replaced.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use super::store::{Cursor, Session};
use crate::client::transcript;
use crate::lifecycle::{HeldCopies, Observation, Origin, RowRef, State, Witness};
use crate::sys::clock;
use crate::sys::lines::Lines;

impl Session {
    /// The lines after the cursor, or all of them if the cursor is not of this file.
    pub(super) fn find_place<'f>(&mut self, file: &'f File, end: u64) -> io::Result<Lines<'f>> {
        let mark = self.now.cursor.mark;
        let mut resumed = Lines::resume(file, mark, end)?;
        let position = &self.state().position;
        if let Some(last) = position.last_row.clone().filter(|last| !last.row.is_empty()) {
            let is_past_it = resumed.is_some() && mark.offset > last.offset;
            if !is_past_it && !transcript::has_row(file, end, last.offset, &last.row)? {
                resumed = None;
                self.resync(file, end)?;
            } else if position.is_just_resynced && end > mark.offset {
                let from = if is_past_it { mark.offset } else { last.offset + 1 };
                self.skip_known_rows(file, from, end)?;
            }
        }
        if let Some(lines) = resumed {
            return Ok(lines);
        }
        self.now.lifecycle.forget_unbilled();
        self.now.cursor = Cursor::at_start(self.state().agent.is_some());
        self.is_dirty = true;
        Lines::new(file, 0, end)
    }

    /// Goes on after the last row of a replaced transcript that the ledger knows, or from its start.
    fn resync(&mut self, file: &File, end: u64) -> io::Result<()> {
        // The client may have trimmed the rows of the open bill away.
        self.close_bill();
        if !self.skip_known_rows(file, 0, end)? {
            self.resync_to(None, HeldCopies::default());
        }
        Ok(())
    }

    /// Moves to the last row after `from` that the ledger knows, and says whether there is one.
    fn skip_known_rows(&mut self, file: &File, from: u64, end: u64) -> io::Result<bool> {
        let mut entries_through_row = HashMap::new();
        let mut count = 0_usize;
        self.for_each_entry(|entry| {
            count += 1;
            if let Some(row) = &entry.row
                && entry.agent == self.state().agent
            {
                entries_through_row.insert(row.clone(), count);
            }
        });
        let mut lines = Lines::new(file, from, end)?;
        let mut last = None;
        while let Some(line) = lines.next_line()? {
            // A row is removed once it is found, because a client can write an old row again.
            let row = transcript::row_id(&line);
            if let Some((row, entries)) = row.and_then(|row| entries_through_row.remove_entry(&row))
            {
                last = Some((RowRef { row, offset: line.offset }, entries));
            }
        }
        let Some((place, mut entries_left)) = last else { return Ok(false) };
        let mut then = State::new(self.state().agent.clone());
        self.for_each_entry(|entry| {
            if entries_left > 0 {
                entries_left -= 1;
                then.apply(entry);
            }
        });
        self.resync_to(Some(place), then.context());
        Ok(true)
    }

    fn resync_to(&mut self, place: Option<RowRef>, context: HeldCopies) {
        self.now.lifecycle.forget_unbilled();
        let offset = Some(place.as_ref().map_or(0, |place| place.offset));
        let row = place.map(|place| place.row);
        let origin = Origin { source: Witness::Transcript, time: clock::now(), row, offset };
        self.observe(Observation::Resync(context), &origin);
    }
}
