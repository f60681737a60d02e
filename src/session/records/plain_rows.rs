//! Places the rows that hold injected text and have no blob, such as a skill's body, by hashing them.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::{Catalog, PlainRow, RecordedMessage};
use crate::client::transcript::message::UserRows;

/// No more runs of rows than this are hashed between two replies.
const MAX_RUNS_TRIED: usize = 64;

impl Catalog {
    /// Finds the messages that the waiting rows make up, among the `unknown` keys of a record's tail.
    /// It is false if a row could not be hashed, so that the record cannot say whether it was sent.
    pub(super) fn place_plain_rows(
        &mut self,
        tail: &[u64],
        unknown: &[u64],
        transcript: &File,
    ) -> io::Result<bool> {
        let mut unhashable = Vec::new();
        let mut rows = std::mem::take(&mut self.plain_rows);
        for group in rows.chunk_by(|a, b| a.after == b.after) {
            let end = group[0].before.unwrap_or(self.reply_offset);
            let user_rows = UserRows::read(transcript, group[0].after..end)?;
            unhashable.extend(self.place_group(group, &user_rows, unknown));
        }
        // This comes after the hashing, since a blob can hold another copy of a row's text.
        self.drop_rows_in_messages(&mut rows, tail);
        let is_certain = rows.iter().all(|row| !unhashable.contains(&row.offset));
        // A record of another process or a later one may yet have the rows of the latest reply.
        rows.retain(|row| row.before >= Some(self.reply_offset));
        self.plain_rows = rows;
        Ok(is_certain)
    }

    /// Drops the rows whose text a message of the tail is known to hold.
    fn drop_rows_in_messages(&self, rows: &mut Vec<PlainRow>, tail: &[u64]) {
        if rows.is_empty() {
            return;
        }
        let messages = tail.iter().filter_map(|key| self.messages.get(key));
        let contents = messages.flat_map(|message| &message.contents);
        let mut digests: Vec<_> = contents.map(|(content, _)| content.digest()).collect();
        rows.retain(|row| {
            let Some(first) = row.contents.first() else { return false };
            let found = digests.iter().position(|digest| *digest == first.digest());
            found.map(|index| digests.swap_remove(index)).is_none()
        });
    }

    /// Tries the runs of rows between two replies, the longest first, since that is nearly always it.
    /// It gives the offsets of the rows that could not be hashed.
    fn place_group(
        &mut self,
        group: &[PlainRow],
        user_rows: &UserRows,
        unknown: &[u64],
    ) -> Vec<u64> {
        let mut unhashable = Vec::new();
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
                unhashable.extend_from_slice(&offsets[run]);
                continue;
            };
            if !unknown.contains(&key) {
                continue;
            }
            let mut message =
                RecordedMessage { offset: self.reply_offset, ..RecordedMessage::default() };
            for row in waiting.extract_if(.., |row| is_in(row, &run)) {
                message.has_names |= row.has_names;
                message
                    .contents
                    .extend(row.contents.iter().map(|content| (content.clone(), false)));
            }
            self.messages.insert(key, message);
            if waiting.is_empty() {
                break;
            }
        }
        unhashable
    }
}
