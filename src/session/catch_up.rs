//! Reads a transcript's new bytes.
//!
//! With no checkpoint, reading starts at the first row. The rows that the ledger knows add no
//! events then, but they rebuild the cursor, so that losing the cache changes nothing.

use std::fs::File;
use std::thread;
use std::time::Instant;

use super::batches::{Batch, Batches};
use super::budget::{Budget, Stop};
use super::interpret::Interpreter;
use super::store::{Health, Session};
use crate::client::transcript::RowFinder;
use crate::sys::read::{self, MIB};
use crate::sys::{log, paths};

/// Progress is saved after this much, and then after twice as much each time, since a process that
/// is killed early must still get somewhere.
const FIRST_SAVE: u64 = MIB;
const LONGEST_STRETCH: u64 = 4 * MIB;
/// This much is read whatever the time, since being kept waiting for a processor is not being behind.
const ALWAYS_READ: u64 = 256 << 10;
/// With this much left to read, a second thread saves more than it costs.
const WORTH_A_THREAD: u64 = 16 * MIB;

/// One run's way through a transcript.
struct CatchUpRun<'f> {
    interpreter: Interpreter<'f>,
    budget: Budget,
    started: Instant,
    start: u64,
    stretch: u64,
    next_save: u64,
    is_over: bool,
}

impl Session {
    /// Reads on as far as the budget allows, and records what it learns if it has the lock.
    /// After `false` the state is not to be used or saved.
    pub fn catch_up(&mut self, budget: Budget) -> bool {
        self.catch_up_through(u64::MAX, budget)
    }

    /// Like [`Self::catch_up`], but only for the lines that end within `limit` bytes.
    pub(super) fn catch_up_through(&mut self, limit: u64, budget: Budget) -> bool {
        let Some(path) = self.transcript_path() else { return true };
        let Ok((file, metadata)) = read::open_regular(&path) else {
            // The client deletes old transcripts, and the ledger is then all that is left.
            self.close_bill();
            return true;
        };
        match self.read_on(&file, metadata.len().min(limit), budget) {
            Ok(()) => true,
            Err(Stop::Later) => false,
            Err(Stop::Io(error)) => {
                log::error(&format_args!("cannot read {}: {error}", paths::spell(&path)));
                false
            }
        }
    }

    fn read_on(&mut self, file: &File, end: u64, budget: Budget) -> Result<(), Stop> {
        let started = Instant::now();
        let lines = self.find_place(file, end)?;
        let start = lines.mark().offset;
        if start == end {
            return Ok(());
        }
        let mut progress = CatchUpRun {
            interpreter: Interpreter::new(file, budget),
            budget,
            started,
            start,
            stretch: FIRST_SAVE,
            next_save: start + FIRST_SAVE,
            is_over: false,
        };
        let reader = self.now.cursor.reader.clone();
        let mut batches = Batches { lines, finder: RowFinder::new(file), reader };
        if end - start >= WORTH_A_THREAD {
            thread::scope(|scope| {
                for batch in batches.ahead(scope).into_iter().flatten() {
                    self.take_in(batch?, &mut progress)?;
                    if progress.is_over {
                        break;
                    }
                }
                Ok::<_, Stop>(())
            })?;
        }
        while !progress.is_over {
            self.take_in(batches.next()?, &mut progress)?;
        }
        Ok(())
    }

    fn take_in(&mut self, batch: Batch, progress: &mut CatchUpRun) -> Result<(), Stop> {
        let mut facts = batch.facts.into_iter();
        for (place, count) in batch.rows {
            progress.interpreter.take(self, place, facts.by_ref().take(count))?;
        }
        self.is_dirty |= self.now.cursor.mark != batch.mark;
        self.now.cursor.mark = batch.mark;
        self.now.cursor.reader = batch.reader;
        progress.is_over = batch.is_last;
        if batch.is_last {
            return Ok(());
        }
        let offset = batch.mark.offset;
        if offset >= progress.next_save {
            self.commit();
            progress.stretch = LONGEST_STRETCH.min(progress.stretch * 2);
            progress.next_save = offset + progress.stretch;
        }
        let is_out_of_time = progress.started.elapsed() > progress.budget.reading_time;
        if offset > progress.start + ALWAYS_READ && is_out_of_time {
            progress.is_over = true;
            if self.health == Health::Recording {
                self.health = Health::CatchingUp;
            }
        }
        Ok(())
    }
}
