//! Follows the rows' parent links, to tell a rewind from the many branches that are none.
//!
//! Parallel tool calls branch, a link can jump over a compaction, and client 2.1.240 writes old
//! rows again. Only the last few ids are kept: the rare other parent is searched for in the file.

use std::fs::File;
use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::row::Row;
use crate::sys::lines::{Lines, read_at, search_back};
use crate::sys::read::MIB;
use crate::sys::scan::Raw;

const RECENT_ROWS: usize = 24;
/// Several times the transcript of a full context window.
const SEARCH_REACH: u64 = 128 * MIB;
/// Each failed search halves the reach, so that a file of broken links is still read in linear time.
const MAX_MISSES: u8 = 10;

pub enum Link {
    Continues,
    /// The row has been read before.
    Repeats,
    /// The conversation goes on from the row at this offset.
    Rewinds(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// Hashes of the last rows' ids since the user's last input, newest last.
    recent: Vec<u64>,
    /// Hashes of the last ids that the latest compaction kept.
    kept: Vec<u64>,
    boundary: u64,
    last_input: Option<u64>,
    latest_ms: i64,
    repeating: bool,
    misses: u8,
}

impl Chain {
    pub fn starting_at(offset: u64) -> Self {
        Self { last_input: (offset > 0).then_some(offset), ..Self::default() }
    }

    pub fn link(
        &mut self,
        row: &Row,
        offset: u64,
        ms: Option<i64>,
        file: &File,
    ) -> io::Result<Link> {
        let (id, parent) = (xxh3_64(row.id.word()), xxh3_64(row.parent.word()));
        if self.recent.contains(&id) && !self.repeating {
            return Ok(Link::Repeats);
        }
        let is_near = self.recent.contains(&parent) || !row.parent.is_present();
        let is_result = row.is_tool_result();
        self.repeating = match ms.map_or(std::cmp::Ordering::Equal, |ms| ms.cmp(&self.latest_ms)) {
            std::cmp::Ordering::Greater => false,
            std::cmp::Ordering::Less if self.repeating => true,
            _ if !self.repeating && (is_near || is_result || self.kept.contains(&parent)) => false,
            _ => self.search(file, row.id, offset)?.is_some(),
        };
        let link = if self.repeating {
            Link::Repeats
        } else if is_near || is_result || row.is_boundary() || row.kind.word() == b"assistant" {
            Link::Continues
        } else {
            self.branch(row, parent, offset, file)?
        };
        if !self.repeating {
            self.latest_ms = self.latest_ms.max(ms.unwrap_or(0));
            if row.is_user_input() {
                self.last_input = Some(offset);
                self.recent.clear();
            }
        }
        if self.recent.len() == RECENT_ROWS {
            self.recent.remove(0);
        }
        self.recent.push(id);
        Ok(link)
    }

    pub fn compacted(&mut self, offset: u64, kept: &[String]) {
        self.boundary = offset;
        let last = kept.iter().rev().take(RECENT_ROWS);
        self.kept = last.map(|id| xxh3_64(id.as_bytes())).collect();
    }

    /// The offset of the user's last input.
    pub fn last_input(&self) -> u64 {
        self.last_input.unwrap_or(0)
    }

    /// A rewind always takes back something that the user entered; any other branch is harmless.
    fn branch(&mut self, row: &Row, parent: u64, offset: u64, file: &File) -> io::Result<Link> {
        let Some(last_input) = self.last_input else { return Ok(Link::Continues) };
        let target = if row.parent.is_null() {
            Some(0).filter(|_| row.is_user_input() || row.kind.word() == b"attachment")
        } else if self.kept.contains(&parent) {
            Some(self.boundary)
        } else {
            let found = self.search(file, row.parent, offset)?;
            found.map(|found| through_boundary(file, found, offset)).transpose()?
        };
        Ok(target.filter(|&to| to <= last_input).map_or(Link::Continues, Link::Rewinds))
    }

    fn search(&mut self, file: &File, id: Raw, before: u64) -> io::Result<Option<u64>> {
        let found = find(file, id, before, SEARCH_REACH >> self.misses)?;
        self.misses = if found.is_some() { 0 } else { MAX_MISSES.min(self.misses + 1) };
        Ok(found)
    }
}

/// An offset inside the row with this id, if there is one before `before`.
fn find(file: &File, id: Raw, before: u64, reach: u64) -> io::Result<Option<u64>> {
    let needle = [b"\"", id.word(), b"\""].concat();
    let floor = before.saturating_sub(reach);
    let mut end = before;
    while let Some(found) = search_back(file, &needle, end, end - floor)? {
        // The id also stands in the rows that point at this one.
        let mut key = [0; 8];
        let start = found.saturating_sub(key.len() as u64);
        read_at(file, &mut key[..(found - start) as usize], start)?;
        if memchr::memmem::find(&key, b"\"uuid\"").is_some() {
            return Ok(Some(found));
        }
        end = found;
    }
    Ok(None)
}

/// A link to the last row before a compaction stops at that compaction.
fn through_boundary(file: &File, inside_row: u64, end: u64) -> io::Result<u64> {
    let mut lines = Lines::new(file, inside_row, end)?;
    while let Some(line) = lines.next_line()? {
        if let Some(row) = line.bytes.and_then(Row::parse).filter(|row| row.id.is_present()) {
            return Ok(if row.is_boundary() { line.offset } else { inside_row });
        }
    }
    Ok(inside_row)
}
