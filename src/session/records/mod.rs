//! Works out what each request carried, from the client's record of it.
//!
//! A record lists a request's messages by their hashes. The [`Catalog`] knows which messages hold
//! injected text, and what that is: from the message's blob, or for a plain row by hashing the row.
//! All other messages are only counted. `crate::lifecycle` has a worked example of the whole.

mod branch;
mod check;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod plain_rows;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::client::transcript::message::Announced;
use crate::client::transcript::{Record, RecordRow, Span, WireText};
use crate::lifecycle::{Bundle, InjectedContent, Item, Load, State};
use branch::Branch;

/// Each list of the catalog keeps at most this many members, so that a checkpoint stays small.
const MAX_TEXTS: usize = 1024;
const MAX_WAITING_BLOBS: usize = 16_384;
const MAX_WAITING_RECORDS: usize = 64;
const MAX_PLAIN_ROWS: usize = 256;
const MAX_SHAPES: usize = 16;
/// After a compaction this many texts and messages with files or named items are kept, since a
/// rewind can bring them back. The client's own notices can be told from the blob again.
const KEPT_PAST_COMPACTION: usize = 128;

/// An injected text, counted and sorted into files and bundles.
#[derive(Default)]
pub(super) struct Measured {
    pub loads: Vec<Load>,
    pub bundles: Vec<(Bundle, Vec<Item>)>,
    /// It holds a file or a named item, and not only a notice of the client's.
    pub has_names: bool,
}

impl Measured {
    fn contents(&self) -> Vec<InjectedContent> {
        let files = self.loads.iter().map(|load| {
            let Load { tokens, hash, launch, cut, .. } = *load;
            InjectedContent::File { path: load.path.clone(), tokens, hash, launch, cut }
        });
        files
            .chain(self.bundles.iter().map(|(bundle, _)| InjectedContent::Bundle(bundle.clone())))
            .collect()
    }

    /// Whether the ledger has the items of all these bundles.
    pub fn is_listed_in(&self, state: &State) -> bool {
        self.bundles.iter().all(|(bundle, _)| state.items.is_listed(bundle.hash))
    }
}

/// Hashes and ids are held as keys: see `client::transcript`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Catalog {
    /// The texts that rows have announced, the newest last.
    texts: Vec<KnownText>,
    /// The messages that hold injected text.
    messages: BTreeMap<u64, RecordedMessage>,
    /// Rows that hold injected text and are a message or a part of one, until a record places them.
    plain_rows: Vec<PlainRow>,
    /// The latest shapes, the newest last.
    shapes: Vec<ShapeRow>,
    /// Blobs and records wait for the next reply, since the client can write them before the rows
    /// that explain them. A record after an unreadable line is marked, as it may lack a blob.
    waiting_blobs: BTreeMap<u64, Span>,
    waiting_records: Vec<(Record, bool)>,
    has_gap: bool,
    /// The latest request of each process that writes to the transcript, the newest last.
    branches: Vec<Branch>,
    /// The offset of the last reply.
    reply_offset: u64,
    /// The offset of a compaction after which nothing has been forgotten yet.
    compacted_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct KnownText {
    wire: WireText,
    /// For a tool's result, the key of its call.
    call: Option<u64>,
    contents: Vec<InjectedContent>,
    has_names: bool,
    offset: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct RecordedMessage {
    /// Each content comes with whether no row could have told of it.
    contents: Vec<(InjectedContent, bool)>,
    has_names: bool,
    /// The offset of the reply at which the message was first met.
    offset: u64,
    /// Where it last stood in a request: its position, and the digest of the messages before it.
    place: (u64, u64),
    /// Where the cache ended after the first request that had it in that place.
    cached_within: Option<u64>,
}

impl RecordedMessage {
    fn digest(&self) -> u64 {
        self.contents.iter().fold(0, |sum, (content, _)| sum.wrapping_add(content.digest()))
    }
}

#[derive(Serialize, Deserialize)]
struct PlainRow {
    offset: u64,
    /// The offsets of the replies before and after it. The rows of its message lie between them.
    after: u64,
    before: Option<u64>,
    contents: Vec<InjectedContent>,
    has_names: bool,
}

#[derive(Serialize, Deserialize)]
struct ShapeRow {
    key: u64,
    span: Span,
    /// The digest of its contents, once they have been measured.
    digest: Option<u64>,
}

impl Catalog {
    /// Notes a row of the record.
    pub fn note(&mut self, row: RecordRow, span: Span) {
        match row {
            RecordRow::Shape(key) if self.shapes.iter().any(|shape| shape.key == key) => {}
            RecordRow::Shape(key) => {
                push(&mut self.shapes, ShapeRow { key, span, digest: None }, MAX_SHAPES)
            }
            RecordRow::Blob(key) if self.waiting_blobs.len() < MAX_WAITING_BLOBS => {
                self.waiting_blobs.insert(key, span);
            }
            RecordRow::Blob(_) => self.has_gap = true,
            RecordRow::Request(record) => {
                let follows_gap = std::mem::take(&mut self.has_gap);
                push(&mut self.waiting_records, (record, follows_gap), MAX_WAITING_RECORDS);
            }
        }
    }

    /// Whether the client records its requests.
    pub fn has_records(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// Notes a line that could not be read.
    pub fn note_gap(&mut self) {
        self.has_gap = true;
    }

    /// Notes the injected text of the row at this offset.
    pub fn announce(
        &mut self,
        wire: &[WireText],
        measured: &Measured,
        is_message: bool,
        offset: u64,
    ) {
        let has_names = measured.has_names;
        let mut contents = measured.contents();
        if is_message {
            self.note_plain_row(contents.clone(), has_names, offset);
        }
        // All the contents go with the longest text.
        for &wire in wire {
            let contents = std::mem::take(&mut contents);
            self.learn(KnownText { wire, call: None, contents, has_names, offset });
        }
    }

    /// Notes a tool's result that shows instruction files.
    pub fn announce_result(&mut self, call: u64, wire: WireText, measured: &Measured, offset: u64) {
        let contents = measured.contents();
        self.note_plain_row(contents.clone(), true, offset);
        self.learn(KnownText { wire, call: Some(call), contents, has_names: true, offset });
    }

    fn learn(&mut self, text: KnownText) {
        self.texts.retain(|known| (known.wire.key, known.call) != (text.wire.key, text.call));
        if self.texts.len() == MAX_TEXTS {
            let notice = self.texts.iter().position(|known| !known.has_names);
            self.texts.remove(notice.unwrap_or(0));
        }
        self.texts.push(text);
    }

    fn note_plain_row(&mut self, contents: Vec<InjectedContent>, has_names: bool, offset: u64) {
        let row = PlainRow { offset, after: self.reply_offset, before: None, contents, has_names };
        push(&mut self.plain_rows, row, MAX_PLAIN_ROWS);
    }

    /// A text that was measured before, if it holds only bundles. Their items are left out.
    pub fn bundles_of(&self, key: u64) -> Option<Measured> {
        let known =
            self.texts.iter().rev().find(|text| text.wire.key == key && text.call.is_none())?;
        let mut measured = Measured { has_names: known.has_names, ..Measured::default() };
        for content in &known.contents {
            let InjectedContent::Bundle(bundle) = content else { return None };
            measured.bundles.push((bundle.clone(), Vec::new()));
        }
        Some(measured)
    }

    /// Notes the first row of a reply.
    pub fn begin_reply(&mut self, offset: u64) {
        self.reply_offset = offset;
        for row in self.plain_rows.iter_mut().rev().take_while(|row| row.before.is_none()) {
            row.before = Some(offset);
        }
    }

    /// Notes a compaction. The rows that it keeps are known only from the next record.
    pub fn compact(&mut self, offset: u64) {
        if let Some(earlier) = self.compacted_at.replace(offset) {
            self.forget_before(earlier);
        }
        self.branches.pop();
    }

    /// Forgets what came before this offset and is in no request, but for the newest named texts.
    fn forget_before(&mut self, offset: u64) {
        self.plain_rows.retain(|row| row.offset >= offset);
        let named = self.texts.iter().filter(|text| text.has_names).map(|text| text.offset);
        let oldest_named = oldest_kept(named).min(offset);
        self.texts.retain(|text| text.offset >= if text.has_names { oldest_named } else { offset });
        let named = self.messages.values().filter(|message| message.has_names);
        let oldest_named = oldest_kept(named.map(|message| message.offset)).min(offset);
        let in_use: std::collections::HashSet<_> =
            self.branches.iter().flat_map(Branch::messages).collect();
        self.messages.retain(|key, message| {
            in_use.contains(key)
                || message.offset >= if message.has_names { oldest_named } else { offset }
        });
    }
}

impl Announced for Catalog {
    fn texts(&self) -> impl Iterator<Item = WireText> {
        self.texts.iter().rev().filter(|text| text.call.is_none()).map(|text| text.wire)
    }

    fn result(&self, call: u64) -> Option<WireText> {
        self.texts.iter().rev().find(|text| text.call == Some(call)).map(|text| text.wire)
    }
}

/// The lowest of the [`KEPT_PAST_COMPACTION`] highest offsets.
fn oldest_kept(offsets: impl Iterator<Item = u64>) -> u64 {
    let mut offsets: Vec<_> = offsets.collect();
    offsets.sort_unstable();
    offsets.len().checked_sub(KEPT_PAST_COMPACTION).map_or(0, |first| offsets[first])
}

/// Adds a member to a list, which loses its oldest if it is full.
fn push<T>(list: &mut Vec<T>, member: T, most: usize) {
    if list.len() == most {
        list.remove(0);
    }
    list.push(member);
}
