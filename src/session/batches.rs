//! A transcript's facts in batches, so that a long read can parse on one thread and record on another.

use std::fs::File;
use std::io;
use std::sync::mpsc;
use std::thread::{self, Scope};

use super::facts::is_instruction;
use crate::client::transcript::{Fact, Place, Reader};
use crate::lifecycle::State;
use crate::sys::lines::{Lines, Mark};

/// A fraction of a millisecond of work: more than it takes to wake a thread, less than any budget.
const BATCH_BYTES: u64 = 512 << 10;
const BATCHES_AHEAD: usize = 8;

pub(super) struct Batch {
    /// The rows that have facts, and how many each has.
    pub rows: Vec<(Place, usize)>,
    pub facts: Vec<Fact>,
    /// Where the batch ends, and the reader as it is there.
    pub mark: Mark,
    pub reader: Reader,
    /// No whole line follows.
    pub is_last: bool,
}

pub(super) struct Batches<'f> {
    pub file: &'f File,
    pub lines: Lines<'f>,
    pub reader: Reader,
}

impl<'f> Batches<'f> {
    /// `state` tells which files are instructions, so a batch ends with a row that can add to them.
    pub fn next(&mut self, state: &State) -> io::Result<Batch> {
        let (mut rows, mut facts, mut of_row) = (Vec::new(), Vec::new(), Vec::new());
        let is_wanted = |path: &str| is_instruction(state, path);
        let mut start = None;
        let is_last = loop {
            let Some(line) = self.lines.next_line()? else { break true };
            let place = self.reader.read(&line, self.file, &is_wanted, &mut of_row)?;
            let is_full = line.offset - *start.get_or_insert(line.offset) >= BATCH_BYTES;
            let may_add_a_file = of_row.iter().any(may_add_a_file);
            rows.extend(place.map(|place| (place, of_row.len())));
            facts.append(&mut of_row);
            if is_full || may_add_a_file {
                break false;
            }
        };
        Ok(Batch { rows, facts, mark: self.lines.mark(), reader: self.reader.clone(), is_last })
    }

    /// Reads ahead until the receiver is dropped, which it must be once the session has a file that
    /// `state` lacks. `None` if no thread can be started.
    pub fn ahead<'s>(
        mut self,
        scope: &'s Scope<'s, '_>,
        state: State,
    ) -> Option<mpsc::Receiver<io::Result<Batch>>>
    where
        'f: 's,
    {
        let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
        let read = move || {
            loop {
                let batch = self.next(&state);
                let goes_on = batch.as_ref().is_ok_and(|batch| !batch.is_last);
                if sender.send(batch).is_err() || !goes_on {
                    break;
                }
            }
        };
        thread::Builder::new().spawn_scoped(scope, read).ok().map(|_| receiver)
    }
}

fn may_add_a_file(fact: &Fact) -> bool {
    matches!(fact, Fact::Files { .. } | Fact::Read(_) | Fact::Printed { .. } | Fact::Rewind { .. })
}
