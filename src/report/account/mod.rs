//! One session's figures: what its ledger holds that is in the period and not counted elsewhere.

mod unconfirmed;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::figures::{Counts, Spend};
use super::inherited::{Counted, Turn};
use super::timeline::{Lane, Timeline};
use crate::cost::prices::Prices;
use crate::lifecycle::{Bill, Event, Source, Usage, What};
use crate::session::Details;

/// What decides whether an event counts, and on which day.
pub struct Rules {
    pub since: Option<Timestamp>,
    pub zone: TimeZone,
    pub counted: Counted,
}

impl Rules {
    fn covers(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    fn counts(&mut self, what: &str, event: &Event) -> bool {
        self.counted.is_new(what, event) && self.covers(event.time)
    }
}

#[derive(Default)]
pub struct Account<'d> {
    /// The time of the first thing that counts. `None` if nothing does.
    pub started: Option<Timestamp>,
    pub turns: u64,
    pub requests: u64,
    pub inherited_requests: u64,
    pub subagent_requests: u64,
    pub compactions: u64,
    pub blind_edits: Vec<&'d Event>,
    pub files: BTreeMap<&'d str, FileAccount>,
    pub timeline: Timeline,
    contexts: HashMap<Option<&'d str>, Context>,
    /// The number of the turn that is being read, from 1.
    turn: u64,
}

#[derive(Default)]
pub struct FileAccount {
    pub counts: Counts,
    pub lane: Lane,
    main: BTreeMap<Date, Usage>,
    subagents: BTreeMap<Date, Usage>,
    /// A launch file's requests that no bill names, as [`Account::add_late_bills`] finds them.
    late: Option<(Date, Spend)>,
    /// The rest is of the whole transcript, whether it counts here or not.
    billed: Usage,
    loads: u64,
    reloads: u64,
    copies: u64,
    last_turn_dropped: Option<u64>,
}

/// The main conversation, or a subagent.
#[derive(Default)]
struct Context {
    turn: Turn,
    /// Of its last event. A bill is dated by its start, since it can be closed days later.
    time: Option<Timestamp>,
}

impl<'d> Account<'d> {
    pub fn of(details: &'d Details, rules: &mut Rules, prices: &Prices) -> Self {
        let mut account = Self::default();
        for event in details.events.iter().chain(&details.open_bill).chain(&details.unrecorded) {
            match event.event {
                What::BlindEdit => account.blind_edit(event, rules),
                _ if event.source == Source::Transcript => account.take(event, rules),
                _ => {}
            }
        }
        if details.state.read_through.is_none() {
            account.follow_hooks(&details.events, rules);
        }
        if let Some(started) = account.started {
            account.add_unconfirmed_loads(details, rules);
            account.add_late_bills(&details.state, rules.zone.to_datetime(started).date(), prices);
        }
        account
    }

    fn file(&mut self, path: &'d str) -> &mut FileAccount {
        self.files.entry(path).or_default()
    }

    fn begin(&mut self, time: Timestamp) {
        self.started = Some(self.started.map_or(time, |started| started.min(time)));
    }

    fn take(&mut self, event: &'d Event, rules: &mut Rules) {
        let context = self.contexts.entry(event.agent.as_deref()).or_default();
        let start = context.time.replace(event.time).unwrap_or(event.time);
        if matches!(event.event, What::Prompted | What::Compacted | What::Rewound) {
            context.turn = Turn::default();
        }
        let here = self.timeline.length;
        match (event.event, event.path.as_deref(), &event.bill) {
            (What::Billed, _, Some(bill)) => self.bill(event, bill, start, rules),
            (What::Loaded | What::Reloaded | What::Returned | What::Confirmed, Some(path), _) => {
                self.load(event, path, rules);
            }
            _ if event.agent.is_some() => {}
            (What::Prompted, ..) => {
                self.turn += 1;
                self.turns += u64::from(rules.counts("prompt", event));
            }
            (What::Compacted, ..) => {
                self.timeline.compactions.push(here);
                self.compactions += u64::from(rules.counts("compaction", event));
            }
            (What::Rewound, ..) => self.timeline.rewinds.push(here),
            (What::Recovered, Some(path), _) => self.file(path).copies += 1,
            (What::Dropped | What::Kept, Some(path), _) if event.copy.is_some() => {
                let file = self.file(path);
                file.copies = file.copies.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn load(&mut self, event: &Event, path: &'d str, rules: &mut Rules) {
        let (counts, here) = (rules.counts("load", event), self.timeline.length);
        if counts {
            self.begin(event.time);
        }
        let file = self.file(path);
        if event.agent.is_some() {
            return file.counts.subagent_loads += u64::from(counts);
        }
        let is_reload = file.loads > 0 && file.copies == 0 && !event.launch;
        if counts {
            file.counts.loads += 1;
            file.counts.rebills += u64::from(file.loads > 0);
            file.counts.reloads += u64::from(is_reload);
        }
        file.loads += 1;
        file.reloads += u64::from(is_reload);
        file.copies += 1;
        file.lane.loads.push(here);
    }

    fn blind_edit(&mut self, event: &'d Event, rules: &mut Rules) {
        let counts = rules.counts("blind edit", event);
        // The edit was asked for by the request before it.
        let place = self.timeline.length.checked_sub(1).filter(|_| event.agent.is_none());
        for path in &event.missing {
            let file = self.file(path);
            file.counts.blind_edits += u64::from(counts);
            file.lane.blind_edits.extend(place);
        }
        if counts {
            self.begin(event.time);
            self.blind_edits.push(event);
        }
    }

    fn bill(&mut self, event: &'d Event, bill: &'d Bill, start: Timestamp, rules: &mut Rules) {
        let turn = &mut self.contexts.entry(event.agent.as_deref()).or_default().turn;
        let (new, is_main) = (rules.counted.new_part(turn, bill), event.agent.is_none());
        let is_covered = rules.covers(start);
        if is_main {
            let new_requests = new.as_ref().map_or(0, |new| new.requests);
            if is_covered {
                self.inherited_requests =
                    self.inherited_requests.saturating_add(bill.requests - new_requests);
            }
            self.lay_out(bill, if is_covered { new_requests } else { 0 });
        }
        let Some(new) = new.filter(|_| is_covered) else { return };
        self.begin(start);
        let requests = if is_main { &mut self.requests } else { &mut self.subagent_requests };
        *requests = requests.saturating_add(new.requests);
        let date = rules.zone.to_datetime(start).date();
        for (charge, whole) in new.files.iter().zip(&bill.files) {
            let file = self.file(&whole.path);
            let days = if is_main { &mut file.main } else { &mut file.subagents };
            days.entry(date).or_default().add(&new, charge);
        }
    }

    /// Puts a bill of the main conversation on the timeline. Its last `counted` requests count here.
    fn lay_out(&mut self, bill: &'d Bill, counted: u64) {
        let run = self.timeline.length..self.timeline.length.saturating_add(bill.requests);
        self.timeline.length = run.end;
        if self.requests == 0 {
            self.timeline.counted_from = run.end - counted;
        }
        for charge in &bill.files {
            let file = self.file(&charge.path);
            file.lane.carry(run.clone());
            file.billed.add(bill, charge);
        }
        for file in self.files.values_mut().filter(|_| counted > 0) {
            let is_dropped = file.lane.carried.last().is_some_and(|last| last.end < run.end);
            if is_dropped && file.last_turn_dropped.replace(self.turn) != Some(self.turn) {
                file.counts.turns_dropped += 1;
            }
        }
    }
}

impl FileAccount {
    /// The main conversation's spend, by day.
    pub fn main(&self, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
        priced(&self.main, prices).chain(self.late)
    }

    pub fn subagents(&self, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
        priced(&self.subagents, prices)
    }
}

fn priced(days: &BTreeMap<Date, Usage>, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
    days.iter().map(|(date, usage)| (*date, Spend::of(usage, prices)))
}
