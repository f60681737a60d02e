//! Decides which events follow from what a witness saw.

mod from_hooks;
mod from_record;
mod from_rows;
mod requests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bill::Bill;
use super::change::Change;
use super::entry::{Entry, Origin, READER, Witness};
use super::event::{Event, Load};
use super::item::{Bundle, Item};
use super::state::{HeldCopies, State};
use crate::client::transcript::Request;
pub use from_record::{Carried, CarriedText, InjectedContent, Verification};

/// Something that a witness saw. The lifecycle decides which events follow from it, if any.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// An event that needs no decision, such as a choice of the guard's.
    Plain(Event),
    Location {
        project: Option<String>,
        transcript: Option<String>,
    },
    Start {
        source: String,
    },
    Client(String),
    Prompt,
    /// What the next request carried, by the client's record of it.
    Record(Carried),
    Request {
        request: Request,
        /// `None` if the request has no record.
        verification: Option<Verification>,
    },
    /// A later row of the last reply has the usage that its first row lacked.
    LateUsage(Request),
    /// A reply called the tool, or the type of agent, of this name.
    Call(String),
    TurnEnd,
    Load(Load),
    /// These are all the launch files that are being sent.
    Launch(Vec<Load>),
    /// A row brought these bundles. Their items can be left out if the ledger has listed them.
    Bundles {
        bundles: Vec<(Bundle, Vec<Item>)>,
        reason: Option<&'static str>,
    },
    /// `kept` names the rows that stay, which only the transcript knows.
    Compaction {
        trigger: Option<String>,
        kept: Vec<String>,
    },
    /// The client cleared the tool results in these rows.
    Cleared(Vec<String>),
    /// The conversation went back, and this is all that it holds.
    Rewind(HeldCopies),
    /// The transcript was replaced, and this is all that the conversation holds.
    Resync(HeldCopies),
    /// A forked subagent begins with its parent's context.
    Fork(HeldCopies),
}

/// A context's state, with the requests that no event holds yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    pub state: State,
    unbilled: Unbilled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Unbilled {
    bill: Option<Bill>,
    calls: BTreeMap<String, u32>,
    last_call: u64,
    /// The tokens of the items that were injected since the last request.
    new_tokens: u64,
    /// [`Verification::sent_before`] of the open bill's first request.
    sent_before: Vec<(u64, u64)>,
}

impl Lifecycle {
    /// A lifecycle that goes on from this state, with no request waiting to be billed.
    pub fn new(state: State) -> Self {
        Self { state, unbilled: Unbilled::default() }
    }

    /// Adds the entries that follow from an observation to `entries`, and applies them.
    pub fn observe(&mut self, observation: Observation, origin: &Origin, entries: &mut Vec<Entry>) {
        let is_from_transcript = origin.source == Witness::Transcript;
        let is_read_again = is_from_transcript && self.has_read_past(origin.offset.unwrap_or(0));
        let mut step = Observing { lifecycle: self, origin, entries, is_read_again };
        match observation {
            Observation::Request { request, verification } => step.request(&request, verification),
            Observation::LateUsage(request) => step.meter_last_request(&request),
            Observation::Call(name) => step.call(name),
            Observation::Resync(context) => step.go_back(Event::Resynced, context),
            // The ledger has all other events of such a row.
            _ if is_read_again => {}
            Observation::Plain(event) => drop(step.emit(event)),
            Observation::Location { project, transcript } => step.locate(project, transcript),
            Observation::Start { source } => step.start(source),
            Observation::Client(version) => step.client(version),
            Observation::Prompt => step.prompt(),
            Observation::Record(carried) => step.reconcile(carried),
            Observation::TurnEnd => step.close_bill(),
            Observation::Load(load) if is_from_transcript => step.confirm(load),
            Observation::Load(load) => step.announce(load),
            Observation::Launch(loads) => step.launch(loads),
            Observation::Bundles { bundles, reason } => step.inject_all(bundles, reason),
            Observation::Compaction { trigger, kept } if is_from_transcript => {
                step.compact(trigger, &kept);
            }
            Observation::Compaction { trigger, .. } => step.expect_compaction(trigger),
            Observation::Cleared(rows) => step.clear(&rows),
            Observation::Rewind(context) => step.go_back(Event::Rewound, context),
            Observation::Fork(context) => step.inherit(context),
        }
    }

    /// Whether the ledger has events of a later row than the one at this offset.
    pub fn has_read_past(&self, offset: u64) -> bool {
        offset < self.state.position.offset()
    }

    /// Applies an entry that is in the ledger already, and says what it changed.
    pub fn replay(&mut self, entry: &Entry) -> Vec<Change> {
        let changes = self.state.apply(entry);
        let is_own = entry.agent == self.state.agent;
        if is_own && (changes.contains(&Change::Billed) || entry.event == Event::Resynced) {
            self.forget_unbilled();
        }
        changes
    }

    /// Records the open bill now, because no more rows will come.
    pub fn close(&mut self, time: jiff::Timestamp, entries: &mut Vec<Entry>) {
        let Some(bill) = &self.unbilled.bill else { return };
        let (row, offset) = match &self.state.position.last_row {
            Some(last) if last.offset > bill.last_offset => (last.row.clone(), last.offset),
            _ => (bill.last_row.clone(), bill.last_offset),
        };
        let origin =
            Origin { source: Witness::Transcript, time, row: Some(row), offset: Some(offset) };
        self.observe(Observation::TurnEnd, &origin, entries);
    }

    /// Forgets the open bill, because its requests are going to be read again.
    pub fn forget_unbilled(&mut self) {
        self.unbilled = Unbilled::default();
    }

    /// The state with the open bill paid.
    pub fn into_state(mut self) -> State {
        if let Some(bill) = self.take_bill() {
            self.state.pay(&bill, &mut Vec::new());
        }
        self.state
    }

    /// The open bill, with a charge for each file in context.
    fn take_bill(&mut self) -> Option<Bill> {
        let mut bill = self.unbilled.bill.take()?;
        bill.calls = std::mem::take(&mut self.unbilled.calls);
        bill.last_call = std::mem::take(&mut self.unbilled.last_call);
        let mut unclaimed = bill.cache.map_or(0, |cache| cache.written);
        let sent_before = std::mem::take(&mut self.unbilled.sent_before);
        for file in &self.state.files {
            let copies = file.billable().map(|copy| {
                let digest = from_record::file_digest(&file.path, copy.hash);
                let earlier =
                    sent_before.iter().find(|(sent, _)| *sent == digest && file.copies.len() == 1);
                (copy.tokens, copy.cached_within.or(earlier.map(|(_, end)| *end)))
            });
            let charge = bill.charge(&file.path, copies, &mut unclaimed);
            bill.files.extend(charge);
        }
        Some(bill)
    }
}

/// One observation on its way to becoming events.
struct Observing<'a> {
    lifecycle: &'a mut Lifecycle,
    origin: &'a Origin,
    entries: &'a mut Vec<Entry>,
    /// The ledger has events of a later row, so only the open bill can gain from this one.
    is_read_again: bool,
}

impl Observing<'_> {
    fn state(&self) -> &State {
        &self.lifecycle.state
    }

    fn offset(&self) -> u64 {
        self.origin.offset.unwrap_or(0)
    }

    fn row(&self) -> &str {
        self.origin.row.as_deref().unwrap_or("")
    }

    /// Records an event. Most events of the transcript close the bill first, so that a bill's
    /// requests all carried the same files. Items and edits come too often for that.
    fn emit(&mut self, event: Event) -> Vec<Change> {
        if self.origin.source == Witness::Transcript {
            if self.state().position.has_seen(&event, self.offset()) {
                return Vec::new();
            }
            if !matches!(event, Event::Injected(_) | Event::Edited(_)) {
                self.close_bill();
            }
        }
        self.record(event)
    }

    fn emit_all(&mut self, events: Vec<Event>) {
        for event in events {
            self.emit(event);
        }
    }

    fn close_bill(&mut self) {
        if let Some(bill) = self.lifecycle.take_bill() {
            self.record(Event::Billed { bill: Box::new(bill) });
        }
    }

    fn record(&mut self, event: Event) -> Vec<Change> {
        let agent = if event.is_shared() { None } else { self.state().agent.clone() };
        let mut entry = Entry::new(event, self.origin, agent);
        if entry.is_from_transcript() && self.state().position.last_row.is_none() {
            entry.reader = Some(READER);
        }
        let changes = self.lifecycle.state.apply(&entry);
        self.entries.push(entry);
        changes
    }

    fn client(&mut self, version: String) {
        if self.state().location.client.as_ref() != Some(&version) {
            self.emit(Event::Client { version });
        }
    }

    /// A prompt makes the files that were loaded before it resident.
    fn prompt(&mut self) {
        // The launch files are sent with the first prompt, so they are not old yet.
        let state = self.state();
        let is_first = state.turns.in_transcript == 0 && state.location.transcript.is_some();
        for change in self.emit(Event::Prompted) {
            let Change::BecameResident { path } = change else { continue };
            let file = self.state().file(&path);
            let is_launch = file.is_some_and(|file| file.in_context().any(|copy| copy.launch));
            if !(is_first && is_launch) {
                self.emit(Event::Resident { path });
            }
        }
    }
}
