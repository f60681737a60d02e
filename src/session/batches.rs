//! A transcript's facts in batches, so that a long read can parse on one thread and record on another.

use std::io;
use std::sync::mpsc;
use std::thread::{self, Scope};

use crate::client::transcript::{Fact, FactPosition, Reader, RowFinder};
use crate::sys::lines::{Lines, Mark};

/// A batch takes a fraction of a millisecond: longer than waking a thread, and less than any budget.
const BATCH_BYTES: u64 = 512 << 10;
const BATCHES_AHEAD: usize = 8;

/// The facts of one stretch of a transcript.
pub(super) struct Batch {
    /// The rows that have facts, and how many each has.
    pub rows: Vec<(FactPosition, usize)>,
    pub facts: Vec<Fact>,
    /// Where the batch ends, and the reader as it is there.
    pub mark: Mark,
    pub reader: Reader,
    /// No whole line follows.
    pub is_last: bool,
}

/// Reads a transcript one stretch at a time.
pub(super) struct Batches<'f> {
    pub lines: Lines<'f>,
    pub finder: RowFinder<'f>,
    pub reader: Reader,
}

impl<'f> Batches<'f> {
    /// Reads the next stretch, which ends at a line end.
    pub fn next(&mut self) -> io::Result<Batch> {
        let (mut rows, mut facts) = (Vec::new(), Vec::new());
        let mut start = None;
        let is_last = loop {
            let Some(line) = self.lines.next_line()? else { break true };
            self.reader.read(&line, &mut self.finder, &mut facts, &mut rows)?;
            if line.offset - *start.get_or_insert(line.offset) >= BATCH_BYTES {
                break false;
            }
        };
        Ok(Batch { rows, facts, mark: self.lines.mark(), reader: self.reader.clone(), is_last })
    }

    /// Reads ahead until the receiver is dropped. `None` if no thread can be started.
    pub fn ahead<'s>(
        &'s mut self,
        scope: &'s Scope<'s, '_>,
    ) -> Option<mpsc::Receiver<io::Result<Batch>>> {
        let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
        let read = move || {
            loop {
                let batch = self.next();
                let goes_on = batch.as_ref().is_ok_and(|batch| !batch.is_last);
                if sender.send(batch).is_err() || !goes_on {
                    break;
                }
            }
        };
        thread::Builder::new().spawn_scoped(scope, read).ok()?;
        Some(receiver)
    }
}
