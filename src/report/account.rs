//! One session's figures: what its history holds that is in the period and not counted elsewhere.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::figures::{Counts, Spend};
use super::inherited::{Counted, Turn};
use super::timeline::{Lane, Timeline};
use crate::cost::prices::Prices;
use crate::lifecycle::{Bill, Change, Charge, Entry, Event, LoadKind, Stage, Usage};
use crate::view::{EditView, History};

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

    /// Whether `what` happened to `path` at this entry in the period, and in no earlier session.
    fn counts(&mut self, what: &str, path: &str, entry: &Entry) -> bool {
        self.counted.is_new(what, path, entry) && self.covers(entry.time)
    }
}

#[derive(Default)]
pub struct Account {
    /// The time of the first thing that counts. `None` if nothing does.
    pub started: Option<Timestamp>,
    pub turns: u64,
    pub requests: u64,
    pub inherited_requests: u64,
    pub subagent_requests: u64,
    pub compactions: u64,
    pub blind_edits: Vec<EditView>,
    pub files: BTreeMap<String, FileAccount>,
    pub timeline: Timeline,
    /// The session's history, in which the items have paid only for the requests that count.
    pub history: History,
    contexts: HashMap<Option<String>, Context>,
    /// The number of the turn that is being read, from 1.
    turn: u64,
    /// The turns and the compactions that hooks reported, which stand in if there is no transcript.
    by_hooks: [u64; 2],
}

#[derive(Default)]
pub struct FileAccount {
    pub counts: Counts,
    pub lane: Lane,
    main: BTreeMap<Date, Usage>,
    subagents: BTreeMap<Date, Usage>,
    /// The last load. It is counted once the next comes or the session ends, since a later witness
    /// can still withdraw it, or confirm it with a row that a fork shares with its parent.
    last_load: Option<LastLoad>,
    last_turn_dropped: Option<u64>,
    /// The turns that began with the file dropped, which stand in if there is no transcript.
    turns_begun_dropped: u64,
}

struct LastLoad {
    kind: LoadKind,
    time: Timestamp,
    counts: bool,
    /// Its place on the timeline, if the transcript has shown it.
    place: Option<u64>,
}

/// The main conversation, or a subagent.
#[derive(Default)]
struct Context {
    turn: Turn,
    /// The time of its last row. A bill is dated by its start, since it can be closed days later.
    time: Option<Timestamp>,
    /// The time of the first row after its last bill.
    bill_start: Option<Timestamp>,
}

impl Account {
    pub fn of(entries: &[Entry], rules: &mut Rules) -> Self {
        let mut account = Self::default();
        for entry in entries {
            account.take(entry, rules);
        }
        let mut files = std::mem::take(&mut account.files);
        files.values_mut().for_each(|file| account.count_last_load(file));
        account.files = files;
        if account.history.main.state.position.last_row.is_none() {
            [account.turns, account.compactions] = account.by_hooks;
            for file in account.files.values_mut() {
                file.counts.turns_dropped = file.turns_begun_dropped;
            }
        }
        account
    }

    fn file(&mut self, path: &str) -> &mut FileAccount {
        if !self.files.contains_key(path) {
            self.files.insert(path.to_owned(), FileAccount::default());
        }
        self.files.get_mut(path).expect("it was just added")
    }

    fn begin(&mut self, time: Timestamp) {
        self.started = Some(self.started.map_or(time, |started| started.min(time)));
    }

    fn take(&mut self, entry: &Entry, rules: &mut Rules) {
        let mut history = std::mem::take(&mut self.history);
        let turns_before = history.main.state.turns.in_transcript;
        let moment = history.advance_counting(entry, |bill| self.bill(entry, bill, rules));
        let is_new_row_prompt = history.main.state.turns.in_transcript > turns_before;
        self.history = history;
        if entry.is_from_transcript() {
            self.follow_row(entry, is_new_row_prompt, rules);
        }
        if let Some(edit) = EditView::blind(entry, &moment) {
            self.blind_edit(edit, entry, rules);
        }
        for change in moment.in_main(entry) {
            self.main_change(change, entry, rules);
        }
        if entry.agent.is_some() && entry.is_from_transcript() {
            for change in &moment.changes {
                self.subagent_change(change, entry, rules);
            }
        }
    }

    fn follow_row(&mut self, entry: &Entry, is_new_prompt: bool, rules: &mut Rules) {
        let context = self.contexts.entry(entry.agent.clone()).or_default();
        if !matches!(entry.event, Event::Injected(_) | Event::Edited(_)) || context.time.is_none() {
            context.time = Some(entry.time);
        }
        if matches!(entry.event, Event::Prompted | Event::Compacted { .. } | Event::Rewound) {
            context.turn = Turn::default();
        }
        if entry.agent.is_some() {
            return;
        }
        let here = self.timeline.length;
        match entry.event {
            Event::Prompted if is_new_prompt => {
                self.turn += 1;
                self.turns += u64::from(rules.counts("prompt", "", entry));
            }
            Event::Compacted { .. } => {
                self.timeline.compactions.push(here);
                self.compactions += u64::from(rules.counts("compaction", "", entry));
            }
            Event::Rewound => self.timeline.rewinds.push(here),
            _ => {}
        }
    }

    fn main_change(&mut self, change: &Change, entry: &Entry, rules: &mut Rules) {
        let place = entry.is_from_transcript().then_some(self.timeline.length);
        let is_covered = rules.covers(entry.time);
        match change {
            Change::Loaded { path, kind } => {
                let mut file = std::mem::take(self.file(path));
                self.count_last_load(&mut file);
                let counts = rules.counts("load", path, entry);
                file.last_load = Some(LastLoad { kind: *kind, time: entry.time, counts, place });
                *self.file(path) = file;
            }
            Change::Confirmed { path } => {
                let counts = rules.counts("load", path, entry);
                if let Some(load) = &mut self.file(path).last_load {
                    *load = LastLoad { kind: load.kind, time: entry.time, counts, place };
                }
            }
            Change::Withdrawn { path } => self.file(path).last_load = None,
            Change::ChargedLate { bill, charge } => self.charge_late(bill, charge, rules),
            Change::TurnBegan(_) if is_covered && place.is_none() => {
                self.begin_turn_by_hook(entry.time)
            }
            Change::Compacted if is_covered && place.is_none() => self.by_hooks[1] += 1,
            _ => {}
        }
    }

    fn subagent_change(&mut self, change: &Change, entry: &Entry, rules: &mut Rules) {
        match change {
            Change::Loaded { path, .. } | Change::Confirmed { path } => {
                if rules.counts("load", path, entry) {
                    self.begin(entry.time);
                    self.file(path).counts.subagent_loads += 1;
                }
            }
            Change::Withdrawn { path }
                if matches!(entry.event, Event::Withdrawn { copy: Some(_), .. }) =>
            {
                let loads = &mut self.file(path).counts.subagent_loads;
                *loads = loads.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn begin_turn_by_hook(&mut self, time: Timestamp) {
        self.by_hooks[0] += 1;
        let state = &self.history.main.state;
        for (path, file) in &mut self.files {
            let is_dropped = state.file(path).is_some_and(|known| known.stage() == Stage::Dropped);
            file.turns_begun_dropped += u64::from(is_dropped);
        }
        if state.position.last_row.is_none() {
            self.begin(time);
        }
    }

    fn count_last_load(&mut self, file: &mut FileAccount) {
        let Some(load) = file.last_load.take() else { return };
        file.lane.loads.extend(load.place);
        if load.counts {
            file.counts.loads += 1;
            file.counts.rebills += u64::from(load.kind != LoadKind::First);
            file.counts.reloads += u64::from(load.kind == LoadKind::Reload);
        }
        // A launch with no prompt is no session, so a load alone begins one only in a transcript.
        if load.counts && load.place.is_some() {
            self.begin(load.time);
        }
    }

    fn blind_edit(&mut self, edit: EditView, entry: &Entry, rules: &mut Rules) {
        let counts = rules.counts("blind edit", &edit.path, entry);
        // The edit was asked for by the request before it.
        let place = if entry.agent.is_none() { self.timeline.length.checked_sub(1) } else { None };
        for path in &edit.missing {
            let file = self.file(path);
            file.counts.blind_edits += u64::from(counts);
            file.lane.blind_edits.extend(place);
        }
        if counts {
            self.begin(entry.time);
            self.blind_edits.push(edit);
        }
    }

    /// Charges the part of a bill that counts here, and gives the number of its requests.
    fn bill(&mut self, entry: &Entry, bill: &Bill, rules: &mut Rules) -> u64 {
        let context = self.contexts.entry(entry.agent.clone()).or_default();
        let start = context.time.unwrap_or(entry.time);
        context.bill_start = Some(start);
        let new = rules.counted.new_part(&mut context.turn, bill);
        let is_covered = rules.covers(start);
        let new_requests = new.as_ref().map_or(0, |new| new.requests);
        let counted = if is_covered { new_requests } else { 0 };
        if entry.agent.is_none() {
            if is_covered {
                self.inherited_requests =
                    self.inherited_requests.saturating_add(bill.requests - new_requests);
            }
            self.lay_out(bill, counted);
        }
        let Some(new) = new else { return 0 };
        if counted == 0 {
            return 0;
        }
        self.begin(start);
        let requests =
            if entry.agent.is_none() { &mut self.requests } else { &mut self.subagent_requests };
        *requests = requests.saturating_add(counted);
        let date = rules.zone.to_datetime(start).date();
        for charge in &new.files {
            let file = self.file(&charge.path);
            let days = if entry.agent.is_none() { &mut file.main } else { &mut file.subagents };
            days.entry(date).or_default().add(&new, charge);
        }
        counted
    }

    /// A launch file's hook came after this bill of the current turn, which therefore lacked it.
    fn charge_late(&mut self, bill: &Bill, charge: &Charge, rules: &Rules) {
        let start = self.contexts.get(&None).and_then(|context| context.bill_start);
        let Some(start) = start.filter(|start| rules.covers(*start)) else { return };
        let requests = self.requests;
        let days = &mut self.file(&charge.path).main;
        let carried =
            days.values().map(|usage| usage.requests).fold(bill.requests, u64::saturating_add);
        if carried <= requests {
            days.entry(rules.zone.to_datetime(start).date()).or_default().add(bill, charge);
        }
    }

    /// Puts a bill of the main conversation on the timeline. Its last `counted` requests count here.
    fn lay_out(&mut self, bill: &Bill, counted: u64) {
        let run = self.timeline.length..self.timeline.length.saturating_add(bill.requests);
        self.timeline.length = run.end;
        if self.requests == 0 {
            self.timeline.counted_from = run.end - counted;
        }
        for charge in &bill.files {
            self.file(&charge.path).lane.carry(run.clone());
        }
        if counted == 0 {
            return;
        }
        for file in self.files.values_mut() {
            let is_dropped = file.lane.carried.last().is_some_and(|last| last.end < run.end);
            if is_dropped && file.last_turn_dropped != Some(self.turn) {
                file.last_turn_dropped = Some(self.turn);
                file.counts.turns_dropped += 1;
            }
        }
    }
}

impl FileAccount {
    /// The main conversation's spend, by day.
    pub fn main(&self, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
        priced(&self.main, prices)
    }

    pub fn subagents(&self, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
        priced(&self.subagents, prices)
    }
}

fn priced(days: &BTreeMap<Date, Usage>, prices: &Prices) -> impl Iterator<Item = (Date, Spend)> {
    days.iter().map(|(date, usage)| (*date, Spend::of(usage, prices)))
}
