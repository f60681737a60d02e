//! Observations in, events out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::file::OnDisk;
use super::fold::once_per_row;
use super::{Bill, Copy, Event, FORMAT, Source, State, What, reason};
use crate::client::transcript::Request;
use crate::instructions::Kind;

/// Who saw something, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub source: Source,
    pub time: Timestamp,
    pub row: Option<String>,
    /// Of that row. For a hook, the transcript's length, if there is a transcript.
    pub offset: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub path: String,
    /// A guess, which a walk of the project overrules.
    pub kind: Kind,
    pub reason: String,
    pub trigger: Option<String>,
    pub importer: Option<String>,
    pub launch: bool,
    pub tokens: u64,
    pub hash: u64,
    pub cut: bool,
}

/// An instruction file on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub path: String,
    pub kind: Kind,
    pub importer: Option<String>,
    pub on_disk: OnDisk,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    Location {
        project: Option<String>,
        transcript: Option<String>,
    },
    Start {
        source: String,
    },
    End,
    Client(String),
    /// Some files that are on disk.
    Found(Vec<Found>),
    /// All that are, unless the walk was capped.
    Survey {
        files: Vec<Found>,
        capped: bool,
    },
    Prompt,
    Request(Request),
    TurnEnd,
    Load(Load),
    /// All the launch files that are being sent.
    Launch(Vec<Load>),
    /// `kept` names the rows that stay, which only the transcript knows.
    Compaction {
        trigger: Option<String>,
        kept: Vec<String>,
    },
    /// The conversation went back: these confirmed copies are all that it holds.
    Rewind(Vec<(String, Copy)>),
    /// The same, because the transcript was replaced.
    Resync(Vec<(String, Copy)>),
    BlindEdit {
        path: String,
        missing: Vec<String>,
        by_shell: bool,
    },
    Deferred {
        path: String,
        trigger: Option<String>,
    },
    Requested {
        path: String,
    },
    Skipped {
        path: String,
        why: &'static str,
    },
    Held {
        path: String,
        missing: Vec<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    pub state: State,
    /// The requests since the last event of the transcript, which no event holds yet.
    pub(super) open_bill: Option<Bill>,
}

impl Lifecycle {
    pub fn new(agent: Option<String>) -> Self {
        Self { state: State::new(agent), open_bill: None }
    }

    /// Adds the events that follow from an observation to `events`, and applies them.
    pub fn observe(&mut self, observation: Observation, origin: &Origin, events: &mut Vec<Event>) {
        let from_transcript = origin.source == Source::Transcript;
        let read_through = self.state.read_through.as_ref().map(|place| place.offset);
        let is_known = from_transcript && origin.offset < read_through;
        if is_known && !matches!(observation, Observation::Resync(_)) {
            return;
        }
        let mut step = Step { lifecycle: self, origin, events };
        match observation {
            Observation::Location { project, transcript } => step.locate(project, transcript),
            Observation::Start { source } => step.start(&source),
            Observation::End => step.emit(Event::of(What::Ended)),
            Observation::Client(version) if step.state().client.as_ref() == Some(&version) => {}
            Observation::Client(version) => {
                step.emit(Event { version: Some(version), ..Event::of(What::Client) });
            }
            Observation::Found(files) => step.find(files),
            Observation::Survey { files, capped } => step.survey(files, capped),
            Observation::Prompt => step.prompt(),
            Observation::Request(request) => step.request(&request),
            Observation::TurnEnd => step.close_bill(),
            Observation::Load(load) if from_transcript => step.confirm(load),
            Observation::Load(load) => step.announce(load),
            Observation::Launch(loads) => step.launch(loads),
            Observation::Compaction { trigger, kept } if from_transcript => {
                step.compact(trigger, &kept)
            }
            Observation::Compaction { trigger, .. } => step.expect_compaction(trigger),
            Observation::Rewind(copies) => step.go_back(What::Rewound, copies),
            Observation::Resync(copies) => step.go_back(What::Resynced, copies),
            Observation::BlindEdit { path, .. }
                if from_transcript
                    && origin.offset == read_through
                    && step.state().blind_in_row.contains(&path) => {}
            Observation::BlindEdit { path, missing, by_shell } => {
                let event = Event { missing, ..Event::about(What::BlindEdit, &path) };
                step.emit(event.because(if by_shell { reason::SHELL } else { reason::EDIT }));
            }
            Observation::Deferred { path, trigger } => {
                step.emit(Event { trigger, ..Event::about(What::Deferred, &path) })
            }
            Observation::Requested { path } => step.emit(Event::about(What::Requested, &path)),
            Observation::Skipped { path, why } => {
                step.emit(Event::about(What::Skipped, &path).because(why))
            }
            Observation::Held { path, missing } => {
                step.emit(Event { missing, ..Event::about(What::Held, &path) });
            }
        }
    }

    /// Applies an event that another process recorded.
    pub fn replay(&mut self, event: &Event) {
        self.state.apply(event);
        let billed_through = self.state.billed_through;
        let is_resync = event.event == What::Resynced && event.agent == self.state.agent;
        self.open_bill.take_if(|bill| is_resync || billed_through >= Some(bill.last_offset));
    }

    /// Records the open bill now, because no more rows will come.
    pub fn close(&mut self, time: Timestamp, events: &mut Vec<Event>) {
        if let Some(bill) = &self.open_bill {
            let (row, offset) = (Some(bill.last_row.clone()), Some(bill.last_offset));
            let origin = Origin { source: Source::Transcript, time, row, offset };
            self.observe(Observation::TurnEnd, &origin, events);
        }
    }

    /// Forgets the open bill, because its requests are going to be read again.
    pub fn reopen(&mut self) {
        self.open_bill = None;
    }

    /// The state with the open bill paid.
    pub fn into_state(mut self) -> State {
        if let Some(bill) = self.itemised_bill() {
            self.state.pay(&bill);
        }
        self.state
    }

    fn itemised_bill(&mut self) -> Option<Bill> {
        let bill = self.open_bill.take()?;
        let files = self.state.files.iter();
        let files = files.filter_map(|file| bill.charge(&file.path, file.billable()));
        Some(Bill { files: files.collect(), ..bill })
    }
}

/// One observation being turned into events.
pub(super) struct Step<'a> {
    pub lifecycle: &'a mut Lifecycle,
    pub origin: &'a Origin,
    events: &'a mut Vec<Event>,
}

impl Step<'_> {
    pub fn state(&self) -> &State {
        &self.lifecycle.state
    }

    /// A transcript's event first closes the bill, so that every request before it is in the ledger
    /// and reading can go on from there with no cache.
    pub fn emit(&mut self, event: Event) {
        if self.origin.source == Source::Transcript {
            let seen = once_per_row(event.event).map(|slot| self.state().seen[slot]);
            if seen == Some(self.origin.offset) {
                return;
            }
            self.close_bill();
        }
        self.record(event);
    }

    pub fn close_bill(&mut self) {
        if let Some(bill) = self.lifecycle.itemised_bill() {
            self.record(Event { bill: Some(Box::new(bill)), ..Event::of(What::Billed) });
        }
    }

    fn record(&mut self, event: Event) {
        let Origin { source, time, row, offset } = self.origin.clone();
        let agent = self.state().agent.clone().filter(|_| source != Source::Disk);
        let event = Event { v: FORMAT, time, source, row, offset, agent, ..event };
        self.lifecycle.state.apply(&event);
        self.events.push(event);
    }

    /// A prompt makes the files that were loaded before it resident.
    fn prompt(&mut self) {
        let fresh = |state: &State| -> Vec<String> {
            let files = state.files.iter().filter(|f| f.fresh.is_some() && f.is_in_context());
            files.map(|file| file.path.clone()).collect()
        };
        // The launch files are sent with the first prompt, so they are not old yet.
        let is_first = self.state().transcript_turns == 0 && self.state().transcript.is_some();
        let mut before = fresh(self.state());
        before.retain(|path| {
            !is_first
                || self
                    .state()
                    .file(path)
                    .is_some_and(|file| file.in_context().all(|copy| !copy.launch))
        });
        self.emit(Event::of(What::Prompted));
        let after = fresh(self.state());
        for path in before.iter().filter(|path| !after.contains(path)) {
            self.emit(Event::about(What::Resident, path));
        }
    }
}

impl Load {
    pub(super) fn into_event(self, what: What) -> Event {
        let Self { path, kind, reason, trigger, importer, launch, tokens, hash, cut } = self;
        let event =
            Event { kind: Some(kind), trigger, importer, launch, cut, ..Event::about(what, &path) };
        event.because(&reason).with_text(tokens, hash)
    }
}
