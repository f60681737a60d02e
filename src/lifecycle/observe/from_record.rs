//! The corrections that make the state equal to the client's record of a request.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Observing;
use super::from_rows::removal;
use crate::lifecycle::event::{Event, Load, RowRef, reason};
use crate::lifecycle::hash::Hash;
use crate::lifecycle::item::{Bundle, CopyKey, Injection, Item};
use crate::lifecycle::state::State;

/// What an injected text holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InjectedContent {
    File { path: String, tokens: u64, hash: Hash, launch: bool, cut: bool },
    Bundle(Bundle),
}

impl InjectedContent {
    /// The content's part of a digest. See [`State::digest`].
    pub fn digest(&self) -> u64 {
        match self {
            Self::File { path, hash, .. } => file_digest(path, *hash),
            Self::Bundle(bundle) => bundle.hash.0,
        }
    }
}

/// One file or bundle that a request carried.
#[derive(Clone, Debug, PartialEq)]
pub struct CarriedText {
    pub content: InjectedContent,
    /// The items of a bundle that the ledger has not listed yet.
    pub items: Vec<Item>,
    /// No row could have told of it, so adding it is no correction.
    pub is_unforeseeable: bool,
    /// See [`crate::lifecycle::file::SentCopy::cached_within`].
    pub cached_within: Option<u64>,
}

/// All the injected texts of one request.
pub type Carried = Vec<CarriedText>;

/// What a request's record adds to its usage, once the state has been made equal to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verification {
    /// The digests of texts that were sent anew and that the cache may hold all the same, each
    /// with its [`crate::lifecycle::file::SentCopy::cached_within`].
    pub sent_before: Vec<(u64, u64)>,
}

impl State {
    /// The sum of a hash for each confirmed copy. Nearly every record has the same sum, and then
    /// nothing more need be compared.
    pub fn digest(&self) -> u64 {
        let mut sum = self.items.digest();
        for file in &self.files {
            for copy in &file.copies {
                sum = sum.wrapping_add(file_digest(&file.path, copy.hash));
            }
        }
        sum
    }
}

/// The number by which a copy of a file with this text is compared with a record.
pub(super) fn file_digest(path: &str, text: Hash) -> u64 {
    xxh3_64_with_seed(path.as_bytes(), text.0)
}

impl Observing<'_> {
    /// Makes the state equal to what a request carried. It takes out the copies that the record
    /// lacks, and adds those that only the record has.
    pub(super) fn reconcile(&mut self, carried: Carried) {
        if self.state().billing.last_request >= self.origin.offset {
            return;
        }
        let mut unmatched: HashMap<u64, usize> = HashMap::new();
        for text in &carried {
            *unmatched.entry(text.content.digest()).or_default() += 1;
        }
        let surplus = self.surplus(&mut unmatched);
        self.emit_all(surplus);
        // Of equal texts the last are taken to be the missing ones, as the first were matched.
        let mut missing: Vec<_> = carried.into_iter().rev().collect();
        missing.retain(|text| take_one(&mut unmatched, text.content.digest()));
        missing.into_iter().rev().for_each(|text| self.add(text));
    }

    /// The events that take out the copies which the request did not carry.
    fn surplus(&self, unmatched: &mut HashMap<u64, usize>) -> Vec<Event> {
        let mut events = Vec::new();
        let last_request = match &self.lifecycle.unbilled.bill {
            Some(bill) => Some(bill.last_offset),
            None => self.state().billing.last_request,
        };
        for file in &self.state().files {
            for copy in &file.copies {
                if take_one(unmatched, file_digest(&file.path, copy.hash)) {
                    continue;
                }
                let was_ever_sent = Some(copy.id.offset) <= last_request;
                events.push(if was_ever_sent {
                    Event::Dropped(removal(file, copy, reason::CORRECTION))
                } else {
                    Event::Withdrawn {
                        path: Some(file.path.clone()),
                        reason: Some(reason::CORRECTION.to_owned()),
                        copy: Some(copy.id.clone()),
                    }
                });
            }
        }
        let (mut replaced, mut wrong) = (Vec::new(), Vec::new());
        for copy in self.state().items.copies() {
            if take_one(unmatched, copy.bundle.hash.0) {
                continue;
            }
            if copy.bundle.is_header { &mut replaced } else { &mut wrong }.push(copy.key);
        }
        for (copies, why) in [(replaced, reason::REPLACED), (wrong, reason::CORRECTION)] {
            if !copies.is_empty() {
                events.push(Event::Removed { copies, reason: why.to_owned() });
            }
        }
        events
    }

    /// Adds a copy that no row brought. It is named after the request's own row.
    fn add(&mut self, text: CarriedText) {
        let CarriedText { content, items, is_unforeseeable, cached_within } = text;
        let why = if is_unforeseeable { reason::RECORD } else { reason::CORRECTION }.to_owned();
        match content {
            InjectedContent::File { path, tokens, hash, launch, cut } => {
                let copies = self.state().file(&path).map_or(0, |file| file.copies.len());
                let copy =
                    RowRef { row: format!("{}#{copies}", self.row()), offset: self.offset() };
                self.confirm(Load {
                    kind: crate::instructions::Kind::by_name(path.as_ref()),
                    path,
                    reason: why,
                    tokens,
                    hash,
                    launch,
                    cut,
                    copy: Some(copy),
                    cached_within,
                    ..Load::default()
                });
            }
            InjectedContent::Bundle(bundle) => {
                let copies = self.state().items.copies().iter().rev();
                let in_row = copies.take_while(|copy| copy.offset >= self.offset()).count();
                let key = CopyKey::new(self.row(), in_row as u16);
                let reason = Some(why);
                self.inject(Injection {
                    items,
                    reason,
                    cached_within,
                    ..Injection::new(key, bundle)
                });
            }
        }
    }
}

/// Takes one off the count of a digest, and says whether there was one.
fn take_one(counts: &mut HashMap<u64, usize>, digest: u64) -> bool {
    match counts.get_mut(&digest) {
        Some(count) if *count > 0 => {
            *count -= 1;
            true
        }
        _ => false,
    }
}
