//! Charges a session's bills to its account, and lays them out on its timeline.

use std::collections::HashMap;

use jiff::Timestamp;

use super::figures::Account;
use super::inherited::{Counter, TurnPosition};
use crate::lifecycle::{Bill, Charge, Entry, Event};

/// Knows where each context stands, so that it can date a bill and find its inherited part.
#[derive(Default)]
pub struct Biller {
    /// The main conversation is under `None`, and each subagent under its id.
    contexts: HashMap<Option<String>, BillingPosition>,
    /// The number of the main conversation's current turn, from 1.
    turn_number: u64,
}

/// How far one context has come.
#[derive(Default)]
struct BillingPosition {
    turn: TurnPosition,
    /// The time of its last row. That dates the next bill, which may be closed only days later.
    last_row: Option<Timestamp>,
    /// The time by which its last bill was dated.
    last_bill: Option<Timestamp>,
}

impl Biller {
    /// Takes note of an entry from a transcript.
    pub fn follow_row(&mut self, entry: &Entry) {
        let progress = self.contexts.entry(entry.agent.clone()).or_default();
        // Items and edits come in the middle of a bill, and must not move its start.
        let is_within_bill = matches!(entry.event, Event::Injected(_) | Event::Edited(_));
        if !is_within_bill || progress.last_row.is_none() {
            progress.last_row = Some(entry.time);
        }
        if matches!(entry.event, Event::Prompted | Event::Compacted { .. } | Event::Rewound) {
            progress.turn = TurnPosition::default();
        }
    }

    /// Notes that the main conversation has a new prompt.
    pub fn begin_turn(&mut self) {
        self.turn_number += 1;
    }

    /// Charges the part of a bill that counts, and gives the number of requests in that part.
    pub fn charge(
        &mut self,
        account: &mut Account,
        entry: &Entry,
        bill: &Bill,
        counter: &mut Counter,
    ) -> u64 {
        let is_main = entry.agent.is_none();
        let progress = self.contexts.entry(entry.agent.clone()).or_default();
        let start = progress.last_row.unwrap_or(entry.time);
        progress.last_bill = Some(start);
        let new_part = counter.new_part(&mut progress.turn, bill);
        let mut counted = 0;
        if counter.is_in_period(start) {
            counted = new_part.as_ref().map_or(0, |part| part.requests);
            if is_main {
                account.inherited_requests =
                    account.inherited_requests.saturating_add(bill.requests - counted);
            }
        }
        if is_main {
            self.lay_out(account, bill, counted);
        }
        if let Some(part) = new_part
            && counted > 0
        {
            account.note_activity(start);
            let requests =
                if is_main { &mut account.requests } else { &mut account.subagent_requests };
            *requests = requests.saturating_add(counted);
            let day = counter.day_of(start);
            for charge in &part.files {
                let file = account.file(&charge.path);
                let days = if is_main { &mut file.main } else { &mut file.subagents };
                days.entry(day).or_default().add(&part, charge);
            }
        }
        counted
    }

    /// Adds a launch file to a bill of the current turn, which was closed before the file's hook came.
    pub fn charge_late(
        &self,
        account: &mut Account,
        bill: &Bill,
        charge: &Charge,
        counter: &Counter,
    ) {
        let Some(start) = self.contexts.get(&None).and_then(|main| main.last_bill) else { return };
        if !counter.is_in_period(start) {
            return;
        }
        let counted_requests = account.requests;
        let days = &mut account.file(&charge.path).main;
        let carried = days.values().map(|usage| usage.requests).fold(0, u64::saturating_add);
        // If the file would have more requests than the session, the bill was an inherited one.
        if carried.saturating_add(bill.requests) <= counted_requests {
            days.entry(counter.day_of(start)).or_default().add(bill, charge);
        }
    }

    /// Puts a bill of the main conversation on the timeline. Its last `counted` requests count.
    fn lay_out(&self, account: &mut Account, bill: &Bill, counted: u64) {
        let start = account.timeline.length;
        let end = start.saturating_add(bill.requests);
        account.timeline.length = end;
        if account.requests == 0 {
            account.timeline.counted_from = end - counted;
        }
        for charge in &bill.files {
            account.file(&charge.path).lane.carry(start..end);
        }
        if counted > 0 {
            for file in account.files.values_mut() {
                file.count_if_dropped(self.turn_number, end);
            }
        }
    }
}
