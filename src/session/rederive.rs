//! Derives the events of a ledger again when an older reader wrote it, so that past sessions gain
//! from fixes.
//!
//! The new ledger is written beside the old one. It takes each line that did not come from a
//! transcript as it is, at the same place in the reading, and replaces the old file once it is whole.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::budget::Budget;
use super::store::{Health, Session};
use crate::client::transcript;
use crate::ledger::{self, Ledger, checkpoint};
use crate::lifecycle::{Entry, Event, READER, RowRef, reason};
use crate::sys::lines::{Lines, Mark};
use crate::sys::{log, paths, read};

/// A line of the old ledger, and its entry if we can read it.
type OldLine = (Vec<u8>, Option<Entry>);

impl Session {
    /// This main conversation, from a ledger of today's reader if its transcript allows one.
    pub(super) fn rederived_if_due(mut self) -> Self {
        let position = &self.state().position;
        let is_due = position.last_row.is_some() && position.reader < READER;
        let Some(old) = self.ledger.clone() else { return self };
        if !is_due || !self.has_lock || self.state().agent.is_some() || !self.follows_transcript() {
            return self;
        }
        self.commit();
        let draft = old.path.with_extension("draft");
        match self.rederive(&old, &draft) {
            Ok(true) => {
                let id = self.id.clone();
                drop((self, old));
                Self::open(&id, None, Budget::COMMAND.lock_timeout)
            }
            Ok(false) => self,
            Err(error) => {
                log::error(&format_args!(
                    "cannot derive {} again: {error}",
                    paths::spell(&old.path)
                ));
                let _ = fs::remove_file(&draft);
                self
            }
        }
    }

    /// Says whether the ledger was replaced.
    fn rederive(&self, old: &Ledger, draft: &Path) -> io::Result<bool> {
        let mut lines = Vec::new();
        let end = read_lines(old, Mark::default(), &mut lines)?;
        let covered = self.covered_contexts(&lines);
        if !covered.contains(&None) {
            return Ok(false);
        }
        // A process that was killed may have left a draft.
        let _ = fs::remove_file(draft);
        let mut new = Self::unrecorded(&self.id, None, Health::Recording);
        let ledger = Rc::new(Ledger::open(draft, true)?);
        // On Windows the draft shares the old ledger's lock file, which this process holds already.
        new.has_lock = cfg!(not(unix)) || ledger.lock(std::time::Duration::ZERO);
        new.ledger = Some(Rc::clone(&ledger));
        new.merge(&lines, &covered)?;
        new.finish(u64::MAX)?;
        for agent in covered.iter().flatten() {
            let is_its_edit =
                |entry: &Entry| entry.agent.as_ref() == Some(agent) && is_shell_edit(entry);
            let edits: Vec<_> = lines
                .iter()
                .filter(|(_, entry)| entry.as_ref().is_some_and(is_its_edit))
                .cloned()
                .collect();
            if !edits.is_empty() {
                new.recalled_sibling(Some(agent)).merge(&edits, &covered)?;
                new.follow_ledger();
            }
        }
        if !new.catch_up_subagents(Budget::COMMAND) || !new.has_lock {
            return Err(io::Error::other("a subagent's transcript could not be read"));
        }
        // Hooks append without the lock, so the old file can gain lines until the very last.
        let end = copy_new_lines(old, end, &ledger)?;
        ledger.take_the_place_of(old)?;
        copy_new_lines(old, end, &ledger)?;
        let _ = checkpoint::folder_of(&self.id).map(fs::remove_dir_all);
        Ok(true)
    }

    /// The contexts whose transcripts still hold all the rows that the ledger has events of.
    fn covered_contexts(&self, lines: &[OldLine]) -> Vec<Option<String>> {
        let mut ends: HashMap<&Option<String>, Option<[RowRef; 2]>> = HashMap::new();
        let entries = lines.iter().filter_map(|(_, entry)| entry.as_ref());
        for entry in entries.filter(|entry| entry.is_from_transcript()) {
            let of_context =
                ends.entry(&entry.agent).or_insert_with(|| Some([entry.place(), entry.place()]));
            match of_context {
                Some([_, last]) if entry.event != Event::Resynced => *last = entry.place(),
                _ => *of_context = None,
            }
        }
        let main = Path::new(self.state().location.transcript.as_deref().unwrap_or(""));
        let mut covered = Vec::new();
        for (agent, rows) in ends {
            let path = match agent {
                Some(agent) => transcript::subagent_file(main, agent).unwrap_or_default(),
                None => main.to_owned(),
            };
            if rows.is_some_and(|rows| rows.iter().all(|row| has_row(&path, row))) {
                covered.push(agent.clone());
            }
        }
        covered.sort();
        covered
    }

    /// Copies the lines that cannot be derived, and before each reads this context's transcript as
    /// far as the old reader had.
    fn merge(&mut self, lines: &[OldLine], covered: &[Option<String>]) -> io::Result<()> {
        let mut unread_through = None;
        for (line, entry) in lines {
            let derived = entry
                .as_ref()
                .filter(|entry| entry.is_from_transcript() && covered.contains(&entry.agent));
            if let Some(entry) = derived {
                if entry.agent != self.state().agent {
                    continue;
                }
                unread_through = entry.offset;
                if !is_shell_edit(entry) {
                    continue;
                }
            }
            if let Some(offset) = unread_through.take() {
                self.read_through_row(offset)?;
            }
            let position = &self.state().position;
            if derived.is_some_and(|edit| position.has_seen(&edit.event, edit.offset.unwrap_or(0)))
            {
                continue;
            }
            if let Some(ledger) = &self.ledger {
                ledger.append_line(line)?;
            }
            self.follow_ledger();
        }
        Ok(())
    }

    fn read_through_row(&mut self, offset: u64) -> io::Result<()> {
        let (file, metadata) = read::open_regular(&self.transcript_path().unwrap_or_default())?;
        let mut lines = Lines::new(&file, offset, metadata.len())?;
        lines.next_line()?;
        self.finish(lines.mark().offset.max(self.now.cursor.mark.offset))
    }

    /// Reads and records the transcript's lines that end within `limit` bytes.
    fn finish(&mut self, limit: u64) -> io::Result<()> {
        let is_read = self.catch_up_through(limit, Budget::COMMAND);
        self.commit();
        if is_read && self.has_lock {
            Ok(())
        } else {
            Err(io::Error::other("the new ledger is not whole"))
        }
    }
}

/// Such an edit was told from the file's time on disk, which later edits have changed.
fn is_shell_edit(entry: &Entry) -> bool {
    let (Event::BlindEdit(edit) | Event::Edited(edit)) = &entry.event else { return false };
    entry.is_from_transcript() && edit.reason == reason::SHELL
}

fn has_row(path: &Path, place: &RowRef) -> bool {
    let Ok((file, metadata)) = read::open_regular(path) else { return false };
    transcript::has_row(&file, metadata.len(), place.offset, &place.row).unwrap_or(false)
}

fn read_lines(ledger: &Ledger, from: Mark, lines: &mut Vec<OldLine>) -> io::Result<Mark> {
    let read = ledger.read_lines(from, |line| {
        lines.push((line.to_vec(), ledger::parse_line(line)?));
        Ok(())
    });
    read.map_err(|error| io::Error::other(error.explain(&ledger.path)))
}

fn copy_new_lines(old: &Ledger, from: Mark, new: &Ledger) -> io::Result<Mark> {
    let mut lines = Vec::new();
    let end = read_lines(old, from, &mut lines)?;
    lines.iter().try_for_each(|(line, _)| new.append_line(line))?;
    Ok(end)
}
