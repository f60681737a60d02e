//! The bundles of items that a context holds.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::lifecycle::hash::Hash;
use crate::lifecycle::item::{CopyKey, Injection, ItemCopy};

/// The ledger lists the items of a larger bundle only once, however often it is sent.
const LONG_LIST: usize = 8;

/// The copies of bundles that one context holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Items {
    /// The copies are in the order of their arrival.
    copies: Vec<ItemCopy>,
    /// The sum of the copies' hashes, by which a record is compared without a look at each.
    digest: u64,
    /// The large bundles whose items the ledger has listed.
    listed: Vec<Hash>,
}

impl Items {
    /// The copies in context, in the order of their arrival.
    pub fn copies(&self) -> &[ItemCopy] {
        &self.copies
    }

    pub(in crate::lifecycle) fn digest(&self) -> u64 {
        self.digest
    }

    /// Whether the ledger is known to have the items of this bundle.
    pub fn is_listed(&self, bundle: Hash) -> bool {
        self.listed.contains(&bundle) || self.copies.iter().any(|copy| copy.bundle.hash == bundle)
    }

    /// Whether the row at this offset has brought this copy already. Only the last row that was
    /// read can be read again, so only the newest copies are looked at.
    pub(in crate::lifecycle) fn has_from_row(&self, key: CopyKey, offset: u64) -> bool {
        let mut newest = self.copies.iter().rev().take_while(|copy| copy.offset >= offset);
        newest.any(|copy| copy.key == key)
    }

    /// Adds a copy, and says whether it is new.
    pub(in crate::lifecycle) fn add(&mut self, injection: &Injection, offset: u64) -> bool {
        let is_known = match injection.first_offset {
            Some(_) => self.copies.iter().any(|copy| copy.key == injection.key),
            None => self.has_from_row(injection.key, offset),
        };
        if is_known {
            return false;
        }
        if injection.items.len() > LONG_LIST {
            self.listed.push(injection.hash);
        }
        self.digest = self.digest.wrapping_add(injection.hash.0);
        let offset = injection.first_offset.unwrap_or(offset);
        let place = self.copies.partition_point(|copy| copy.offset <= offset);
        self.copies
            .insert(place, ItemCopy { key: injection.key, offset, bundle: injection.bundle() });
        true
    }

    /// Takes copies out, and says whether any of them was there.
    pub(in crate::lifecycle) fn remove(&mut self, keys: &[CopyKey]) -> bool {
        let keys: HashSet<_> = keys.iter().collect();
        let mut has_removed = false;
        for copy in self.copies.extract_if(.., |copy| keys.contains(&copy.key)) {
            self.digest = self.digest.wrapping_sub(copy.bundle.hash.0);
            has_removed = true;
        }
        has_removed
    }

    /// The transcript was replaced, so no copy may seem to come from beyond this offset.
    pub(in crate::lifecycle) fn clamp_offsets(&mut self, offset: u64) {
        self.copies.iter_mut().for_each(|copy| copy.offset = copy.offset.min(offset));
    }
}
