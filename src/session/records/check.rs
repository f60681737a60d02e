//! Compares the record of a request with what the rows have led us to expect.

use std::collections::HashMap;
use std::fs::File;

use super::branch::Branch;
use super::{Catalog, Measured, RecordedMessage};
use crate::client::transcript::message::{self, MessagePiece};
use crate::client::transcript::{Injected, Record, Span};
use crate::lifecycle::{Carried, CarriedText, Hash, InjectedContent, Item};
use crate::session::budget::Stop;

/// More processes than this seldom write to one transcript.
const MAX_BRANCHES: usize = 3;

/// Counts a text that no row has announced.
pub type TokenCounter<'m> = dyn FnMut(Injected) -> Result<Measured, Stop> + 'm;

/// A record that could be read whole.
pub struct CheckedRecord {
    /// All that the request carried, unless that is what was expected.
    pub difference: Option<Carried>,
    /// The texts that an earlier request had in the same place, though the rows sent them anew. Each
    /// digest comes with where the cache ended after that request.
    pub sent_before: Vec<(u64, u64)>,
}

/// One check's means, and what it has found.
struct RecordCheck<'a, 'm> {
    transcript: &'a File,
    measure: &'a mut TokenCounter<'m>,
    /// The items of the bundles that it has measured.
    items: HashMap<Hash, Vec<Item>>,
    /// The messages that no request has had in their present place.
    new_messages: Vec<u64>,
    sent_before: Vec<(u64, u64)>,
    /// The texts that it has found in a blob.
    placed_texts: Vec<u64>,
}

impl RecordCheck<'_, '_> {
    fn contents_of(&mut self, injected: Injected) -> Result<(Vec<InjectedContent>, bool), Stop> {
        let measured = (self.measure)(injected)?;
        let contents = measured.contents();
        self.items.extend(measured.bundles.into_iter().map(|(bundle, items)| (bundle.hash, items)));
        Ok((contents, measured.has_names))
    }

    /// The contents of the shape in this row. `None` if the row is damaged.
    fn header(&mut self, span: Span) -> Result<Option<Vec<InjectedContent>>, Stop> {
        let Some(texts) = message::header(&span.read(self.transcript)?) else { return Ok(None) };
        let mut contents = Vec::new();
        for text in texts {
            contents.extend(self.contents_of(text)?.0);
        }
        Ok(Some(contents))
    }
}

impl Catalog {
    /// Reads the waiting records up to the one with this id, and compares that one
    /// with the digest that is `expected`. `None` if there is no such record, or a part is missing.
    pub fn check(
        &mut self,
        id: u64,
        expected: Option<u64>,
        cache_end: u64,
        transcript: &File,
        measure: &mut TokenCounter,
    ) -> Result<Option<CheckedRecord>, Stop> {
        let (items, new_messages, sent_before, placed_texts) = Default::default();
        let mut check =
            RecordCheck { transcript, measure, items, new_messages, sent_before, placed_texts };
        // The record of the next request can be written before this reply, and so before the rows
        // that explain it. It waits for its own reply.
        let position = self.waiting_records.iter().rposition(|(record, _)| record.id == id);
        let due: Vec<_> =
            self.waiting_records.drain(..position.map_or(0, |index| index + 1)).collect();
        for (record, follows_gap) in due {
            self.follow(&record, follows_gap, &mut check)?;
        }
        let mut verdict = self.compare(id, expected, &mut check)?;
        if let Some(verdict) = &mut verdict {
            verdict.sent_before = std::mem::take(&mut check.sent_before);
        }
        for key in &check.new_messages {
            if let Some(message) = self.messages.get_mut(key) {
                message.cached_within = Some(cache_end);
            }
        }
        // A notice between tags can be told from a blob again, and some differ with each request.
        self.texts.retain(|text| {
            text.has_names || !text.wire.is_tagged || !check.placed_texts.contains(&text.wire.key)
        });
        if verdict.is_some()
            && let Some(offset) = self.compacted_at.take()
        {
            self.forget_before(offset);
        }
        Ok(verdict)
    }

    /// Moves a branch on to a record.
    fn follow(
        &mut self,
        record: &Record,
        follows_gap: bool,
        check: &mut RecordCheck,
    ) -> Result<(), Stop> {
        let mut branch = self.take_base_of(record);
        branch.begin(record);
        // The keys of the tail that are neither known messages nor blobs can be plain rows.
        let mut unknown = Vec::new();
        let mut is_damaged = follows_gap;
        for &key in &record.tail {
            match self.waiting_blobs.remove(&key) {
                _ if self.messages.contains_key(&key) => {}
                Some(span) => is_damaged |= !self.read_blob(key, span, check)?,
                None => unknown.push(key),
            }
        }
        let is_certain = self.place_plain_rows(&record.tail, &unknown, check.transcript)?;
        if is_damaged {
            branch.doubt();
        }
        let last = record.tail.len().saturating_sub(1);
        for (position, &key) in record.tail.iter().enumerate() {
            if position == last && !is_certain {
                branch.doubt();
            }
            let Some(message) = self.messages.get_mut(&key) else {
                branch.push(key, None);
                continue;
            };
            match message.cached_within {
                Some(end) if message.place == branch.next_place() => {
                    check.sent_before.extend(
                        message.contents.iter().map(|(content, _)| (content.digest(), end)),
                    );
                }
                _ => {
                    message.place = branch.next_place();
                    message.cached_within = None;
                    check.new_messages.push(key);
                }
            }
            branch.push(key, Some(message.digest()));
        }
        super::push(&mut self.branches, branch, MAX_BRANCHES);
        Ok(())
    }

    fn take_base_of(&mut self, record: &Record) -> Branch {
        let Some(base) = record.base else { return Branch::default() };
        if let Some(index) = self.branches.iter().rposition(|branch| branch.is_at(base)) {
            return self.branches.remove(index);
        }
        let passed = self.branches.iter().rev().find(|branch| branch.has_passed(base));
        passed.cloned().unwrap_or_else(|| Branch::with_unknown_start(record.keep))
    }

    /// Learns what a blob holds, and says whether it could be read.
    fn read_blob(&mut self, key: u64, span: Span, check: &mut RecordCheck) -> Result<bool, Stop> {
        let Some(pieces) = message::pieces(&span.read(check.transcript)?, self) else {
            return Ok(false);
        };
        let mut message =
            RecordedMessage { offset: self.reply_offset, ..RecordedMessage::default() };
        for piece in pieces {
            let mut texts = self.texts.iter().rev();
            let known = match piece {
                MessagePiece::Text(key) => {
                    texts.find(|text| text.wire.key == key && text.call.is_none())
                }
                MessagePiece::Result(call) => texts.find(|text| text.call == Some(call)),
                MessagePiece::Unexplained(injected) => {
                    let (contents, has_names) = check.contents_of(*injected)?;
                    message.has_names |= has_names;
                    for content in contents {
                        let is_notice = matches!(content, InjectedContent::Bundle(_));
                        message.contents.push((content, is_notice));
                    }
                    continue;
                }
            };
            if let Some(known) = known {
                check.placed_texts.push(known.wire.key);
                message.has_names |= known.has_names;
                message
                    .contents
                    .extend(known.contents.iter().map(|content| (content.clone(), false)));
            }
        }
        if !message.contents.is_empty() {
            self.messages.insert(key, message);
        }
        Ok(true)
    }

    fn compare(
        &mut self,
        id: u64,
        expected: Option<u64>,
        check: &mut RecordCheck,
    ) -> Result<Option<CheckedRecord>, Stop> {
        let Some(branch) = self.branches.iter().rev().find(|branch| branch.is_at(id)) else {
            return Ok(None);
        };
        let Some(shape) = self.shapes.iter_mut().find(|shape| shape.key == branch.shape) else {
            return Ok(None);
        };
        if !branch.is_whole() {
            return Ok(None);
        }
        let agrees = shape.digest.is_some_and(|header| {
            expected.is_none_or(|expected| expected == branch.digest().wrapping_add(header))
        });
        if agrees {
            return Ok(Some(CheckedRecord { difference: None, sent_before: Vec::new() }));
        }
        let Some(header) = check.header(shape.span)? else { return Ok(None) };
        shape.digest =
            Some(header.iter().fold(0, |sum, content| sum.wrapping_add(content.digest())));
        let mut carried: Carried =
            header.iter().map(|content| carried_text(content, true, None, check)).collect();
        for message in branch.messages().filter_map(|key| self.messages.get(&key)) {
            for (content, is_unforeseeable) in &message.contents {
                carried.push(carried_text(
                    content,
                    *is_unforeseeable,
                    message.cached_within,
                    check,
                ));
            }
        }
        Ok(Some(CheckedRecord { difference: Some(carried), sent_before: Vec::new() }))
    }
}

fn carried_text(
    content: &InjectedContent,
    is_unforeseeable: bool,
    cached_within: Option<u64>,
    check: &mut RecordCheck,
) -> CarriedText {
    let items = match content {
        InjectedContent::Bundle(bundle) => {
            check.items.get(&bundle.hash).cloned().unwrap_or_default()
        }
        InjectedContent::File { .. } => Vec::new(),
    };
    CarriedText { content: content.clone(), items, is_unforeseeable, cached_within }
}
