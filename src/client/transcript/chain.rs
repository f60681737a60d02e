//! Follows the rows' parent links, to tell a rewind from the many branches that are none.
//!
//! Parallel tool calls branch, a link can jump over a compaction, and client 2.1.240 writes old
//! rows again. Only the last few ids are kept: the rare other parent is searched for in the file.

use std::cmp::Ordering;
use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::finder::RowFinder;
use super::row::{Row, key_of};
use crate::sys::read::MIB;
use crate::sys::scan::Raw;

const RECENT_ROWS: usize = 24;
/// This is several times the transcript of a full context window.
const SEARCH_REACH: u64 = 128 * MIB;
/// Each failed search halves the reach, so that a file of broken links is still read in linear time.
const MAX_MISSES: u8 = 10;

/// How a row follows the rows before it.
pub enum ChainLink {
    Continues,
    /// The row has been read before.
    Repeats,
    /// The conversation goes on from the row at this offset.
    Rewinds(u64),
}

/// What is remembered of the last rows, in order to judge the next row's link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// The keys of the last rows since the user's last input, newest last.
    recent: Vec<u64>,
    /// The keys of the last rows that the latest compaction kept.
    kept: Vec<u64>,
    boundary: u64,
    last_input: Option<u64>,
    /// The offset of the last row that left one branch for another.
    last_switch: u64,
    latest_ms: i64,
    /// The rows that are being read now were written before.
    is_repeating: bool,
    misses: u8,
}

impl Chain {
    /// The chain for a reader that begins at this offset and has seen no row before it.
    pub fn starting_at(offset: u64) -> Self {
        Self { last_input: (offset > 0).then_some(offset), ..Self::default() }
    }

    /// How a row, written at `ms`, follows the ones before it.
    pub fn link(
        &mut self,
        row: &Row,
        offset: u64,
        ms: Option<i64>,
        finder: &mut RowFinder,
    ) -> io::Result<ChainLink> {
        let id = key_of(row.id);
        if self.recent.contains(&id) && !self.is_repeating {
            return Ok(ChainLink::Repeats);
        }
        let parent = key_of(row.parent);
        let is_near = self.recent.contains(&parent) || !row.parent.is_present();
        let is_expected = is_near || row.is_tool_result();
        self.is_repeating = match ms.map_or(Ordering::Equal, |ms| ms.cmp(&self.latest_ms)) {
            Ordering::Greater => false,
            Ordering::Less if self.is_repeating => true,
            _ if !self.is_repeating && (is_expected || self.kept.contains(&parent)) => false,
            _ => self.search(finder, row.id, offset)?.is_some(),
        };
        let link = if self.is_repeating {
            ChainLink::Repeats
        } else if is_expected || row.is_boundary() || row.kind.word() == b"assistant" {
            ChainLink::Continues
        } else {
            self.branch(row, offset, finder)?
        };
        if matches!(link, ChainLink::Rewinds(_)) {
            self.last_switch = offset;
            self.recent.clear();
        }
        if !self.is_repeating {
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

    /// Notes a compaction's boundary at this offset, with the ids of the rows that it kept.
    pub fn compacted(&mut self, offset: u64, kept: &[String]) {
        self.boundary = offset;
        let last = kept.iter().rev().take(RECENT_ROWS);
        self.kept = last.map(|id| xxh3_64(id.as_bytes())).collect();
    }

    /// The offset of the user's last input.
    pub fn last_input(&self) -> u64 {
        self.last_input.unwrap_or(0)
    }

    /// A rewind always takes back something that the user entered, and a second process goes back
    /// past the last switch of branches. Any other branch is harmless.
    fn branch(&mut self, row: &Row, offset: u64, finder: &mut RowFinder) -> io::Result<ChainLink> {
        let Some(last_input) = self.last_input else { return Ok(ChainLink::Continues) };
        let target = if row.parent.is_null() {
            let can_begin = row.is_user_input() || row.kind.word() == b"attachment";
            can_begin.then_some(0)
        } else if self.kept.contains(&key_of(row.parent)) {
            Some(self.boundary)
        } else {
            match self.search(finder, row.parent, offset)? {
                Some(found) => Some(finder.through_boundary(found, offset)?),
                None => None,
            }
        };
        Ok(match target {
            Some(to) if to <= last_input || to < self.last_switch => ChainLink::Rewinds(to),
            _ => ChainLink::Continues,
        })
    }

    fn search(&mut self, finder: &mut RowFinder, id: Raw, before: u64) -> io::Result<Option<u64>> {
        let found = finder.find(id.word(), before, SEARCH_REACH >> self.misses)?;
        self.misses = if found.is_some() { 0 } else { MAX_MISSES.min(self.misses + 1) };
        Ok(found)
    }
}
