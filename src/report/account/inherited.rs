//! Decides what counts: what happened in the report's period, and in no session before this one.
//!
//! A fork's transcript begins with a copy of its parent's rows, under the same ids. Two ledgers
//! can still cut the same requests into different bills, so requests are matched by their place in
//! a turn, and a turn is known by its first request.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lifecycle::{Bill, Entry};

/// The report's period, and the hashes of all that it has seen so far in any session.
pub struct Counter {
    since: Option<Timestamp>,
    zone: TimeZone,
    events: HashSet<u64>,
    /// How many requests of each turn have been seen, by the turn's first row.
    requests_in_turn: HashMap<u64, u64>,
    last_rows_of_bills: HashSet<u64>,
}

/// How far one context is in its current turn.
#[derive(Default)]
pub struct TurnPosition {
    first_row: Option<u64>,
    requests: u64,
}

impl Counter {
    /// A counter for the period that begins at `since`, or for all time.
    pub fn new(since: Option<Timestamp>) -> Self {
        Self {
            since,
            zone: TimeZone::system(),
            events: HashSet::new(),
            requests_in_turn: HashMap::new(),
            last_rows_of_bills: HashSet::new(),
        }
    }

    /// Whether the report covers this time.
    pub fn is_in_period(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    /// The local day under which something at this time is counted.
    pub fn day_of(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }

    /// Notes that `what` happened to `subject` at this entry's row, and says whether it counts.
    pub fn admit(&mut self, what: &str, subject: &str, entry: &Entry) -> bool {
        let mut is_new = true;
        // A hook's entry has no row, and no fork copies it.
        if let Some(row) = &entry.row
            && !row.is_empty()
        {
            let mut key = 0;
            for part in [what, row, subject] {
                key = xxh3_64_with_seed(part.as_bytes(), key);
            }
            is_new = self.events.insert(key);
        }
        is_new && self.is_in_period(entry.time)
    }

    /// Notes a bill of this turn, and gives the part of it that no other session has shown.
    pub fn new_part<'b>(
        &mut self,
        turn: &mut TurnPosition,
        bill: &'b Bill,
    ) -> Option<Cow<'b, Bill>> {
        let first_row = *turn.first_row.get_or_insert_with(|| xxh3_64(bill.first_row.as_bytes()));
        turn.requests = turn.requests.saturating_add(bill.requests);
        let seen = self.requests_in_turn.entry(first_row).or_default();
        let new_requests = turn.requests.saturating_sub(*seen).min(bill.requests);
        *seen = turn.requests.max(*seen);
        let ends_anew = self.last_rows_of_bills.insert(xxh3_64(bill.last_row.as_bytes()));
        if !ends_anew || new_requests == 0 {
            None
        } else if new_requests == bill.requests {
            Some(Cow::Borrowed(bill))
        } else {
            Some(Cow::Owned(last_requests(bill, new_requests)))
        }
    }
}

/// A bill for only the last requests of this one. The cache is written before it is read, so the
/// tokens of the earlier requests are taken from the writes first.
fn last_requests(bill: &Bill, requests: u64) -> Bill {
    let mut part = Bill { requests, ..bill.clone() };
    for charge in &mut part.files {
        charge.cache_writes = Some(0);
        let tokens = &mut charge.tokens;
        let mut to_take = tokens.sum() / bill.requests * (bill.requests - requests);
        for at_price in
            [&mut tokens.write_5m, &mut tokens.write_1h, &mut tokens.uncached, &mut tokens.read]
        {
            let taken = to_take.min(*at_price);
            *at_price -= taken;
            to_take -= taken;
        }
    }
    part
}
