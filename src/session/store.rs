//! Loads a context's state from its checkpoint and ledger, and records what is added to it.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::catch_up::Cursor;
use super::view::DiskCheck;
use crate::ledger::checkpoint::Checkpoint;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::{Event, Lifecycle, Observation, Origin, Source, State};
use crate::sys::lines::Mark;
use crate::sys::{clock, log};

/// How much a caller can afford.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// How long to wait for the lock.
    pub patience: Duration,
    /// How long to read the transcript.
    pub budget: Duration,
    pub may_tokenize: bool,
}

impl Effort {
    const fn new(patience_ms: u64, budget_ms: u64) -> Self {
        let (patience, budget) =
            (Duration::from_millis(patience_ms), Duration::from_millis(budget_ms));
        Self { patience, budget, may_tokenize: true }
    }

    /// A hook that the client waits for.
    pub const BLOCKING: Self = Self { may_tokenize: false, ..Self::new(0, 10) };
    /// The client waits for the guard too, but it cannot act on a state that is behind.
    pub const GUARD: Self = Self::new(0, 50);
    pub const REDRAW: Self = Self::new(0, 100);
    /// The session's last chance to record its bill.
    pub const LAST: Self = Self::new(100, 300);
    pub const BACKGROUND: Self = Self::new(0, 20_000);
    pub const COMMAND: Self = Self::new(1_000, u64::MAX);
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Recording,
    /// The time budget ended before the transcript did.
    CatchingUp,
    NotRecording(String),
    LaterFormat(PathBuf),
}

/// What a checkpoint holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Memory {
    ledger: Mark,
    pub lifecycle: Lifecycle,
    pub cursor: Cursor,
    pub disk: Vec<DiskCheck>,
}

/// One context of a session: the main conversation's, or a subagent's.
pub struct Session {
    pub id: String,
    pub health: Health,
    pub(super) memory: Memory,
    pub(super) ledger: Option<Ledger>,
    /// Events that are in the state and not in the ledger.
    pub(super) unsaved: Vec<Event>,
    pub(super) is_dirty: bool,
    checkpoint: Checkpoint,
    has_lock: bool,
}

impl Session {
    /// Never fails: a session that cannot be recorded is followed in memory, and its health says so.
    pub fn open(id: &str, agent: Option<&str>, patience: Duration) -> Self {
        let path = ledger::path_of(id);
        let opened = path.as_ref().map(|path| Ledger::open(path, true));
        let (ledger, health) = match (opened, &path) {
            (Ok(Ok(ledger)), _) => (Some(ledger), Health::Recording),
            (Ok(Err(error)), Ok(path)) => {
                (Ledger::open_to_read(path).ok(), Health::NotRecording(describe(&error)))
            }
            _ => (None, Health::NotRecording("HOME is not set".to_owned())),
        };
        Self::load(id, agent, ledger, health, patience)
    }

    pub(super) fn load(
        id: &str,
        agent: Option<&str>,
        ledger: Option<Ledger>,
        health: Health,
        patience: Duration,
    ) -> Self {
        let can_write = health == Health::Recording;
        let mut session = Self {
            id: id.to_owned(),
            has_lock: can_write && ledger.as_ref().is_some_and(|ledger| ledger.lock(patience)),
            health,
            memory: Memory::new(agent),
            ledger,
            unsaved: Vec::new(),
            is_dirty: false,
            checkpoint: Checkpoint::open(id, agent),
        };
        match session.recall() {
            Ok(memory) => session.memory = memory,
            Err(error) => session.give_up(error),
        }
        session
    }

    /// The checkpoint with the ledger's later events, or else the whole ledger.
    fn recall(&mut self) -> Result<Memory, ReadError> {
        let fresh = || Memory::new(self.memory.lifecycle.state.agent.as_deref());
        let Some(ledger) = &self.ledger else { return Ok(fresh()) };
        let mut memory: Memory = self.checkpoint.load().unwrap_or_else(fresh);
        let saved_at = memory.ledger;
        match memory.replay(ledger) {
            Err(ReadError::Replaced) => {
                memory = fresh();
                memory.replay(ledger)?;
            }
            other => other?,
        }
        self.is_dirty |= memory.ledger != saved_at;
        Ok(memory)
    }

    fn give_up(&mut self, error: ReadError) {
        self.has_lock = false;
        self.health = match (error, self.ledger.take()) {
            (ReadError::LaterFormat, Some(ledger)) => Health::LaterFormat(ledger.path),
            (ReadError::Io(error), _) => Health::NotRecording(describe(&error)),
            _ => Health::NotRecording("the ledger was replaced".to_owned()),
        };
    }

    pub(super) fn stop_recording(&mut self, why: &str) {
        (self.health, self.has_lock) = (Health::NotRecording(why.to_owned()), false);
    }

    /// Counts events that are not this context's to record. Nothing is saved after that.
    pub(super) fn assume(&mut self, events: &[Event]) {
        self.has_lock &= events.is_empty();
        events.iter().for_each(|event| self.memory.lifecycle.replay(event));
    }

    pub fn state(&self) -> &State {
        &self.memory.lifecycle.state
    }

    pub fn has_lock(&self) -> bool {
        self.has_lock
    }

    pub(super) fn observe(&mut self, observation: Observation, origin: &Origin) {
        self.memory.lifecycle.observe(observation, origin, &mut self.unsaved);
    }

    /// Appends what a hook, the guard or a look at the disk saw. That needs no lock.
    pub fn record(&mut self, source: Source, observations: impl IntoIterator<Item = Observation>) {
        let offset =
            self.transcript_path().and_then(|path| path.metadata().ok()).map(|file| file.len());
        let offset = offset.filter(|_| source != Source::Disk);
        let origin = Origin { source, time: clock::now(), row: None, offset };
        let first = if self.has_lock { 0 } else { self.unsaved.len() };
        observations.into_iter().for_each(|observation| self.observe(observation, &origin));
        self.append_from(first);
    }

    /// Records what the transcript said and saves the checkpoint, if this process has the lock.
    pub fn commit(&mut self) {
        if self.has_lock {
            self.append_from(0);
        }
        if self.has_lock && std::mem::take(&mut self.is_dirty) {
            self.checkpoint.save(&self.memory);
        }
    }

    fn append_from(&mut self, first: usize) {
        let can_write = matches!(self.health, Health::Recording | Health::CatchingUp);
        let Some(ledger) = self.ledger.as_ref().filter(|_| can_write && first < self.unsaved.len())
        else {
            return;
        };
        let events = &mut self.unsaved[first..];
        events.iter_mut().for_each(|event| event.session.clone_from(&self.id));
        match ledger.append(events, self.memory.ledger) {
            Ok(end) => {
                self.unsaved.truncate(first);
                self.is_dirty = true;
                match end {
                    Some(end) => self.memory.ledger = end,
                    None if self.has_lock => self.take_in_other_lines(),
                    None => {}
                }
            }
            Err(error) => {
                log::error(&format_args!("cannot append to {}: {error}", ledger.path.display()));
                self.stop_recording(&describe(&error));
            }
        }
    }

    /// A hook appended in between, and the state must follow the ledger's order.
    fn take_in_other_lines(&mut self) {
        match self.recall() {
            Ok(memory) => {
                self.memory.ledger = memory.ledger;
                self.memory.lifecycle.state = memory.lifecycle.state;
            }
            Err(error) => self.give_up(error),
        }
    }

    pub(super) fn transcript_path(&self) -> Option<PathBuf> {
        let main = PathBuf::from(self.state().transcript.as_ref()?);
        match &self.state().agent {
            Some(agent) => crate::client::transcript::subagent_file(&main, agent),
            None => Some(main),
        }
    }
}

impl Memory {
    fn new(agent: Option<&str>) -> Self {
        Self {
            ledger: Mark::default(),
            lifecycle: Lifecycle::new(agent.map(str::to_owned)),
            cursor: Cursor::new(agent.is_some()),
            disk: Vec::new(),
        }
    }

    fn replay(&mut self, ledger: &Ledger) -> Result<(), ReadError> {
        self.ledger = ledger.read(self.ledger, |event| self.lifecycle.replay(&event))?;
        Ok(())
    }
}

/// A cause short enough for the statusline.
pub(super) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".to_owned(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "the state folder is read-only".to_owned()
        }
        _ => format!("cannot use the state folder ({})", error.kind()),
    }
}
