//! Tells what a fork inherited from what it did itself.
//!
//! A fork's transcript begins with a copy of its parent's rows, under the same ids. Two ledgers
//! can still cut the same requests into different bills, so requests are matched by their place in
//! a turn, and a turn is known by its first request.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lifecycle::{Bill, Entry};

/// All that has been counted so far, in any session.
#[derive(Default)]
pub struct Counted {
    events: HashSet<u64>,
    requests_in_turn: HashMap<u64, u64>,
    last_rows: HashSet<u64>,
}

/// How far one context is in its current turn.
#[derive(Default)]
pub struct Turn {
    first_row: Option<u64>,
    requests: u64,
}

impl Counted {
    /// Whether `what` happening to `path` at this entry's row is seen for the first time.
    pub fn is_new(&mut self, what: &str, path: &str, entry: &Entry) -> bool {
        let Some(row) = entry.row.as_deref().filter(|row| !row.is_empty()) else { return true };
        let parts = [what, row, path];
        self.events.insert(parts.iter().fold(0, |key, own| xxh3_64_with_seed(own.as_bytes(), key)))
    }

    /// The part of a bill that is seen for the first time.
    pub fn new_part<'b>(&mut self, turn: &mut Turn, bill: &'b Bill) -> Option<Cow<'b, Bill>> {
        let first_row = *turn.first_row.get_or_insert_with(|| xxh3_64(bill.first_row.as_bytes()));
        turn.requests = turn.requests.saturating_add(bill.requests);
        let counted = self.requests_in_turn.entry(first_row).or_default();
        let new = turn.requests.saturating_sub(*counted).min(bill.requests);
        *counted = turn.requests.max(*counted);
        if !self.last_rows.insert(xxh3_64(bill.last_row.as_bytes())) || new == 0 {
            return None;
        }
        Some(if new == bill.requests { Cow::Borrowed(bill) } else { Cow::Owned(tail(bill, new)) })
    }
}

/// A bill's last requests. The cache is written before it is read, so writes come off first.
fn tail(bill: &Bill, requests: u64) -> Bill {
    let mut tail = Bill { requests, ..bill.clone() };
    for charge in &mut tail.files {
        charge.cache_writes = Some(0);
        let tokens = &mut charge.tokens;
        let by_price =
            [&mut tokens.write_5m, &mut tokens.write_1h, &mut tokens.uncached, &mut tokens.read];
        let all = by_price.iter().fold(0, |sum, own| own.saturating_add(sum));
        let mut inherited = all / bill.requests * (bill.requests - requests);
        for own in by_price {
            let taken = inherited.min(*own);
            (*own, inherited) = (*own - taken, inherited - taken);
        }
    }
    tail
}
