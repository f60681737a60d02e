//! Finds an earlier row of a transcript by its id.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::row::{Row, key_of};
use crate::sys::lines::{Lines, read_at, search_back};
use crate::sys::read::MIB;

/// Searching backwards is so quick that it may cover the file this many times, and this much more,
/// before an index would have been cheaper.
const SEARCHES_BEFORE_INDEX: u64 = 8;
const ALWAYS_SEARCHED: u64 = 4 * MIB;

/// A search is rare, so it goes backwards through the file. If far searches keep coming, the rows
/// are indexed instead, so that the whole read stays linear.
pub struct RowFinder<'f> {
    file: &'f File,
    searched_bytes: u64,
    offsets: HashMap<u64, u64>,
    indexed_through: u64,
}

impl<'f> RowFinder<'f> {
    /// A finder for this transcript. It reads nothing until it is asked.
    pub fn new(file: &'f File) -> Self {
        Self { file, searched_bytes: 0, offsets: HashMap::new(), indexed_through: 0 }
    }

    /// An offset inside the row with this id, if it lies within `reach` bytes before `before`.
    pub fn find(&mut self, id: &[u8], before: u64, reach: u64) -> io::Result<Option<u64>> {
        let floor = before.saturating_sub(reach);
        if self.searched_bytes > before * SEARCHES_BEFORE_INDEX + ALWAYS_SEARCHED {
            self.index_through(before)?;
            let inside = self.offsets.get(&xxh3_64(id)).map(|start| start + 1);
            return Ok(inside.filter(|inside| (floor..before).contains(inside)));
        }
        let found = self.search(id, floor, before)?;
        self.searched_bytes += before - found.unwrap_or(floor);
        Ok(found)
    }

    fn search(&self, id: &[u8], floor: u64, mut end: u64) -> io::Result<Option<u64>> {
        let needle = [b"\"", id, b"\""].concat();
        while let Some(found) = search_back(self.file, &needle, end, end - floor)? {
            // The id also stands in the rows that point at this one.
            let mut key = [0; 8];
            let start = found.saturating_sub(key.len() as u64);
            read_at(self.file, &mut key[..(found - start) as usize], start)?;
            if memchr::memmem::find(&key, b"\"uuid\"").is_some() {
                return Ok(Some(found));
            }
            end = found;
        }
        Ok(None)
    }

    fn index_through(&mut self, end: u64) -> io::Result<()> {
        if end <= self.indexed_through {
            return Ok(());
        }
        let mut lines = Lines::new(self.file, self.indexed_through, end)?;
        while let Some(line) = lines.next_line()? {
            if let Some(row) = line.bytes.and_then(Row::parse).filter(|row| row.id.is_string()) {
                self.offsets.insert(key_of(row.id), line.offset);
            }
        }
        self.indexed_through = end;
        Ok(())
    }

    /// A link to the last row before a compaction stops at that compaction.
    pub(super) fn through_boundary(&self, inside_row: u64, end: u64) -> io::Result<u64> {
        let next = self.next_row(inside_row, end, |row| row.id.is_present())?;
        Ok(match next {
            Some((offset, true)) => offset,
            _ => inside_row,
        })
    }

    /// The offset of the first reply after this place.
    pub fn next_reply(&self, inside_row: u64, end: u64) -> io::Result<Option<u64>> {
        let next = self.next_row(inside_row, end, |row| row.kind.word() == b"assistant")?;
        Ok(next.map(|(offset, _)| offset))
    }

    /// The offset of the next row that is wanted, and whether it is a compaction's boundary.
    fn next_row(
        &self,
        from: u64,
        end: u64,
        is_wanted: impl Fn(&Row) -> bool,
    ) -> io::Result<Option<(u64, bool)>> {
        let mut lines = Lines::new(self.file, from, end)?;
        while let Some(line) = lines.next_line()? {
            if let Some(row) = line.bytes.and_then(Row::parse).filter(&is_wanted) {
                return Ok(Some((line.offset, row.is_boundary())));
            }
        }
        Ok(None)
    }
}
