//! Places the rows that hold injected text and have no blob, such as a skill's body, by hashing them.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::{Catalog, Message, PlainRow};
use crate::client::transcript::message::UserRows;

/// No more runs of rows than this are hashed between two replies.
const MAX_RUNS_TRIED: usize = 64;

#[derive(Default)]
pub(super) struct Placed {
    /// The keys of the messages that are made of plain rows.
    pub messages: Vec<u64>,
    /// A row could not be hashed, so the record cannot say whether it was sent.
    pub has_unhashable_row: bool,
}

impl Catalog {
    /// Finds the messages that the waiting rows make up, among the `unknown` keys of a record's tail.
    pub(super) fn place_plain_rows(
        &mut self,
        tail: &[u64],
        unknown: &[u64],
        transcript: &File,
    ) -> io::Result<Placed> {
        let mut placed = Placed::default();
        if self.plain_rows.is_empty() {
            return Ok(placed);
        }
        let mut rows = std::mem::take(&mut self.plain_rows);
        self.drop_rows_in_messages(&mut rows, tail);
        for group in rows.chunk_by(|a, b| a.after == b.after) {
            let end = group[0].before.unwrap_or(self.reply_offset);
            let user_rows = UserRows::read(transcript, group[0].after..end)?;
            self.place_group(group, &user_rows, unknown, &mut placed);
        }
        // A record of another process or a later one may yet have the rows of the latest reply.
        rows.retain(|row| {
            let is_placed = placed.messages.iter().any(|key| self.holds(*key, row));
            !is_placed && row.before >= Some(self.reply_offset)
        });
        self.plain_rows = rows;
        Ok(placed)
    }

    /// Drops the rows whose text a message of the tail is known to hold.
    fn drop_rows_in_messages(&self, rows: &mut Vec<PlainRow>, tail: &[u64]) {
        let messages = tail.iter().filter_map(|key| self.messages.get(key));
        let contents = messages.flat_map(|message| &message.contents);
        let mut digests: Vec<_> = contents.map(|(content, _)| content.digest()).collect();
        rows.retain(|row| {
            let Some(first) = row.contents.first() else { return false };
            let found = digests.iter().position(|digest| *digest == first.digest());
            found.map(|index| digests.swap_remove(index)).is_none()
        });
    }

    fn holds(&self, key: u64, row: &PlainRow) -> bool {
        let contents = self.messages.get(&key).map_or(&[][..], |message| &message.contents);
        contents.iter().any(|(content, _)| row.contents.first() == Some(content))
    }

    /// Tries the runs of rows between two replies, the longest first, since that is nearly always it.
    fn place_group(
        &mut self,
        group: &[PlainRow],
        user_rows: &UserRows,
        unknown: &[u64],
        placed: &mut Placed,
    ) {
        let offsets = user_rows.offsets();
        let mut waiting: Vec<_> = group.iter().collect();
        let is_in = |row: &PlainRow, run: &Range<usize>| offsets[run.clone()].contains(&row.offset);
        let runs = (1..=offsets.len()).rev().flat_map(|length| {
            (0..=offsets.len() - length).map(move |start| start..start + length)
        });
        let mut tries = 0;
        for run in runs {
            if !waiting.iter().any(|row| is_in(row, &run)) {
                continue;
            }
            tries += 1;
            if tries > MAX_RUNS_TRIED {
                break;
            }
            let Some(key) = user_rows.key(run.clone()) else {
                placed.has_unhashable_row = true;
                continue;
            };
            if !unknown.contains(&key) {
                continue;
            }
            let mut message = Message { offset: self.reply_offset, ..Message::default() };
            for row in waiting.extract_if(.., |row| is_in(row, &run)) {
                message.has_names |= row.has_names;
                message
                    .contents
                    .extend(row.contents.iter().map(|content| (content.clone(), false)));
            }
            self.messages.insert(key, message);
            placed.messages.push(key);
            if waiting.is_empty() {
                break;
            }
        }
    }
}
