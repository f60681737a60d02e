//! Reads a transcript's new bytes.

use std::fs::File;
use std::io;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::facts::{Interpreter, Notes, Stop};
use super::{Effort, Health, Session};
use crate::client::transcript::{Reader, row_id};
use crate::sys::lines::{Lines, Mark};
use crate::sys::text::{self, MIB};
use crate::sys::{clock, log};

/// With no checkpoint, reading starts this far before the ledger's last row, to learn the open tool
/// calls and the last request's size again.
const RUN_UP: u64 = 4 * MIB;
/// Progress is saved after this much, then after twice as much each time, since a process that is
/// killed early must still get somewhere.
const FIRST_SAVE: u64 = MIB;
const LONGEST_STRETCH: u64 = 32 * MIB;
const BETWEEN_CLOCK_READS: u64 = 256 << 10;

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

impl Session {
    /// Reads on as far as the effort allows, and records what it learns if it has the lock.
    /// After `false` the state is not to be used or saved.
    pub fn catch_up(&mut self, effort: Effort) -> bool {
        let Some(path) = self.transcript_path() else { return true };
        let Ok((file, metadata)) = text::open_regular(&path) else {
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
        let mut lines = self.find_place(file, end)?;
        let start = lines.mark().offset;
        let known = self.state().read_through.as_ref().map_or(0, |place| place.offset);
        let (mut stretch, mut next_save, mut next_look) = (FIRST_SAVE, start + FIRST_SAVE, start);
        let (mut interpreter, mut facts) = (Interpreter::new(effort.may_tokenize), Vec::new());
        while let Some(line) = lines.next_line()? {
            let (offset, memory) = (line.offset, &mut self.memory);
            let is_wanted =
                |path: &str| super::facts::is_instruction(&memory.lifecycle.state, path);
            if let Some(place) = memory.cursor.reader.read(&line, file, &is_wanted, &mut facts)? {
                interpreter.take(self, place, &mut facts)?;
            }
            if offset < next_look.max(known) {
                continue;
            }
            next_look = offset + BETWEEN_CLOCK_READS;
            if offset >= next_save {
                self.move_to(lines.mark());
                self.commit();
                stretch = LONGEST_STRETCH.min(stretch * 2);
                next_save = offset + stretch;
            }
            if offset > start + BETWEEN_CLOCK_READS && started.elapsed() > effort.budget {
                if self.health == Health::Recording {
                    self.health = Health::CatchingUp;
                }
                break;
            }
        }
        self.move_to(lines.mark());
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
