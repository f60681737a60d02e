//! Reads a transcript's new bytes.

use std::fs::File;
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::{Deserialize, Serialize};

use super::batches::{Batch, Batches};
use super::facts::{Interpreter, Stop};
use super::notes::Notes;
use super::{Effort, Health, Session};
use crate::client::transcript::{Reader, row_id};
use crate::sys::lines::{Lines, Mark};
use crate::sys::read::{self, MIB};
use crate::sys::{clock, log};

/// With no checkpoint, reading starts this far before the ledger's last row, to learn the open tool
/// calls and the last request's size again.
const RUN_UP: u64 = 4 * MIB;
/// Progress is saved after this much, then after twice as much each time, since a process that is
/// killed early must still get somewhere.
const FIRST_SAVE: u64 = MIB;
const LONGEST_STRETCH: u64 = 4 * MIB;
/// This much is read whatever the time, since being kept waiting for a processor is not being behind.
const ALWAYS_READ: u64 = 256 << 10;
/// With this much left to read, a second thread saves more than it costs.
const WORTH_A_THREAD: u64 = 16 * MIB;

#[derive(Serialize, Deserialize)]
pub(super) struct Cursor {
    pub mark: Mark,
    pub reader: Reader,
    pub notes: Notes,
}

impl Cursor {
    pub fn new(is_subagent: bool) -> Self {
        Self { mark: Mark::default(), reader: Reader::new(is_subagent, 0), notes: Notes::default() }
    }
}

/// One run's way through a transcript.
struct Progress {
    interpreter: Interpreter,
    started: Instant,
    budget: Duration,
    start: u64,
    /// The offset of the ledger's last row. What comes before it is only a run-up.
    known: u64,
    stretch: u64,
    next_save: u64,
    is_over: bool,
}

impl Session {
    /// Reads on as far as the effort allows, and records what it learns if it has the lock.
    /// After `false` the state is not to be used or saved.
    pub fn catch_up(&mut self, effort: Effort) -> bool {
        let Some(path) = self.transcript_path() else { return true };
        let Ok((file, metadata)) = read::open_regular(&path) else {
            // The client deletes old transcripts, and the ledger is then all that is left.
            self.memory.lifecycle.close(clock::now(), &mut self.unsaved);
            return true;
        };
        match self.read_on(&file, metadata.len(), effort) {
            Ok(()) => true,
            Err(Stop::NeedsTokenizer) => false,
            Err(Stop::Io(error)) => {
                log::error(&format_args!("cannot read {}: {error}", path.display()));
                false
            }
        }
    }

    fn read_on(&mut self, file: &File, end: u64, effort: Effort) -> Result<(), Stop> {
        let started = Instant::now();
        let lines = self.find_place(file, end)?;
        let start = lines.mark().offset;
        let mut progress = Progress {
            interpreter: Interpreter::new(effort.may_tokenize),
            started,
            budget: effort.budget,
            start,
            known: self.state().read_through.as_ref().map_or(0, |place| place.offset),
            stretch: FIRST_SAVE,
            next_save: start + FIRST_SAVE,
            is_over: false,
        };
        let mut batches = Batches { file, lines, reader: self.memory.cursor.reader.clone() };
        loop {
            self.take_in(batches.next(self.state())?, &mut progress)?;
            let left = end.saturating_sub(self.memory.cursor.mark.offset);
            if !progress.is_over && left >= WORTH_A_THREAD {
                self.take_in_from_a_thread(batches, &mut progress)?;
                let Cursor { mark, reader, .. } = &self.memory.cursor;
                // The next run deals with a transcript that was replaced just now.
                let Some(lines) = Lines::resume(file, *mark, end)? else { return Ok(()) };
                batches = Batches { file, lines, reader: reader.clone() };
            }
            if progress.is_over {
                return Ok(());
            }
        }
    }

    /// Stops early when the session gains a file, which the thread would not know.
    fn take_in_from_a_thread(
        &mut self,
        batches: Batches,
        progress: &mut Progress,
    ) -> Result<(), Stop> {
        let files = self.state().files.len();
        thread::scope(|scope| {
            for batch in batches.ahead(scope, self.state().clone()).into_iter().flatten() {
                self.take_in(batch?, progress)?;
                if progress.is_over || self.state().files.len() != files {
                    break;
                }
            }
            Ok(())
        })
    }

    fn take_in(&mut self, batch: Batch, progress: &mut Progress) -> Result<(), Stop> {
        let (mut facts, mut of_row) = (batch.facts.into_iter(), Vec::new());
        for (place, count) in batch.rows {
            of_row.extend(facts.by_ref().take(count));
            progress.interpreter.take(self, place, &mut of_row)?;
        }
        self.memory.cursor.reader = batch.reader;
        self.move_to(batch.mark);
        let offset = batch.mark.offset;
        progress.is_over = batch.is_last;
        if batch.is_last || offset <= progress.known {
            return Ok(());
        }
        if offset >= progress.next_save {
            self.commit();
            progress.stretch = LONGEST_STRETCH.min(progress.stretch * 2);
            progress.next_save = offset + progress.stretch;
        }
        if offset > progress.start + ALWAYS_READ && progress.started.elapsed() > progress.budget {
            progress.is_over = true;
            if self.health == Health::Recording {
                self.health = Health::CatchingUp;
            }
        }
        Ok(())
    }

    fn move_to(&mut self, mark: Mark) {
        self.is_dirty |= self.memory.cursor.mark != mark;
        self.memory.cursor.mark = mark;
    }

    /// Goes on from the checkpoint if it still holds, and else from the ledger's last row.
    fn find_place<'f>(&mut self, file: &'f File, end: u64) -> io::Result<Lines<'f>> {
        let mark = self.memory.cursor.mark;
        let last = self.state().read_through.clone().filter(|place| !place.row.is_empty());
        let is_behind = last.as_ref().is_some_and(|place| mark.offset <= place.offset);
        let resumed = Lines::resume(file, mark, end)?.filter(|_| !is_behind);
        let is_lost = match &last {
            Some(place) if resumed.is_none() => !has_row(file, end, place.offset, &place.row)?,
            _ => false,
        };
        if is_lost {
            self.resync(file, 0, end)?;
        } else if self.state().just_resynced && end > mark.offset {
            let from = if resumed.is_some() { mark.offset } else { 0 };
            if let (false, Some(lines)) = (self.skip_known_rows(file, from, end)?, resumed) {
                return Ok(lines);
            }
        } else if let Some(lines) = resumed {
            return Ok(lines);
        }
        let known = self.state().read_through.as_ref().map_or(0, |place| place.offset);
        let start = known.saturating_sub(RUN_UP);
        self.memory.lifecycle.reopen();
        self.memory.cursor.reader = Reader::new(self.state().agent.is_some(), start);
        self.is_dirty = true;
        Lines::new(file, start, end)
    }
}

fn has_row(file: &File, end: u64, offset: u64, row: &str) -> io::Result<bool> {
    let mut lines = Lines::new(file, offset, end)?;
    let line = lines.next_line()?;
    Ok(line.is_some_and(|line| line.offset == offset && row_id(&line).as_deref() == Some(row)))
}
