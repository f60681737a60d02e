//! Loads a context's state from its checkpoint and ledger, and records what is added to it.

use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::carry_over::CarryOver;
use super::disk_check::DiskCheck;
use super::past::PastContexts;
use super::records::Catalog;
use crate::client::transcript::{self, Reader};
use crate::ledger::checkpoint::CheckpointFile;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::{Entry, Inventory, Lifecycle, Observation, Origin, State, Witness};
use crate::sys::lines::Mark;
use crate::sys::{clock, log, paths};

/// Postcard does not describe its fields, so any change to a type that a checkpoint holds must
/// change this number. A test notices if it does not.
pub(super) const LAYOUT: u64 = 2;

/// Whether a session's figures are current and are being recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Recording,
    /// The time budget ended before the transcript did.
    CatchingUp,
    NotRecording(String),
    LaterFormat(PathBuf),
}

/// All that one run hands to the next, so that the next reads only new bytes.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// The end of the ledger's lines that the state has seen.
    pub ledger: Mark,
    pub lifecycle: Lifecycle,
    pub cursor: Cursor,
    pub disk_checks: Vec<DiskCheck>,
}

/// A place in the transcript, with what the rows before it have left for those that follow.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub mark: Mark,
    pub reader: Reader,
    pub carry_over: CarryOver,
    pub catalog: Catalog,
}

impl Cursor {
    /// The place before the first row of a transcript.
    pub fn at_start(is_subagent: bool) -> Self {
        Self { reader: Reader::new(is_subagent, 0), ..Self::default() }
    }
}

impl Checkpoint {
    /// The checkpoint of a state that has seen the ledger up to `ledger`, and no row yet.
    pub fn of(state: State, ledger: Mark) -> Self {
        let cursor = Cursor::at_start(state.agent.is_some());
        Self { ledger, lifecycle: Lifecycle::new(state), cursor, disk_checks: Vec::new() }
    }
}

/// One context of a session: the main conversation's, or a subagent's.
pub struct Session {
    pub id: String,
    pub health: Health,
    pub(super) now: Checkpoint,
    pub(super) ledger: Option<Rc<Ledger>>,
    /// Entries that are in the state and not in the ledger.
    pub(super) unsaved: Vec<Entry>,
    /// The checkpoint's file is out of date.
    pub(super) is_dirty: bool,
    /// Whether the checkpoints of this ledger are read and written.
    pub(super) has_checkpoints: bool,
    pub(super) has_lock: bool,
    /// These two are slow to make and seldom needed, so they are made on first use.
    pub(super) inventory: Option<Rc<Inventory>>,
    pub(super) past: Option<PastContexts>,
    /// The main conversation's past, if a subagent has been handed it.
    pub(super) parent_past: Option<PastContexts>,
    pub(super) file: CheckpointFile,
}

impl Session {
    /// Never fails: a session that cannot be recorded is followed in memory, and its health says so.
    pub fn open(id: &str, agent: Option<&str>, lock_timeout: Duration) -> Self {
        let Ok(path) = ledger::path_of(id) else {
            return Self::unrecorded(id, agent, Health::NotRecording("HOME is not set".to_owned()));
        };
        match Ledger::open(&path, true) {
            Ok(ledger) => Self::load(id, agent, ledger, Health::Recording, lock_timeout),
            Err(error) => {
                let health = Health::NotRecording(describe(&error));
                match Ledger::open_to_read(&path) {
                    Ok(ledger) => Self::load(id, agent, ledger, health, lock_timeout),
                    Err(_) => Self::unrecorded(id, agent, health),
                }
            }
        }
    }

    /// A session that has no ledger.
    pub(super) fn unrecorded(id: &str, agent: Option<&str>, health: Health) -> Self {
        Self {
            id: id.to_owned(),
            health,
            now: Checkpoint::of(State::new(agent.map(str::to_owned)), Mark::default()),
            ledger: None,
            unsaved: Vec::new(),
            is_dirty: false,
            has_checkpoints: false,
            has_lock: false,
            inventory: None,
            past: None,
            parent_past: None,
            file: CheckpointFile::default(),
        }
    }

    /// Opens one context of a session from its ledger, with the lock if that can be had in time.
    pub(super) fn load(
        id: &str,
        agent: Option<&str>,
        ledger: Ledger,
        health: Health,
        lock_timeout: Duration,
    ) -> Self {
        let mut session = Self::unrecorded(id, agent, health);
        session.has_lock = session.health == Health::Recording && ledger.lock(lock_timeout);
        session.ledger = Some(Rc::new(ledger));
        session.has_checkpoints = true;
        session.file = CheckpointFile::of_context(id, agent);
        if let Some(agent) = agent
            && !session.file.exists()
            && let Some(subagent) = session.recalled_sibling(None).subagent_without_replay(agent)
        {
            return subagent;
        }
        session.recall();
        session
    }

    /// Another context of the same session, with no state yet. It shares the ledger and its lock.
    pub(super) fn sibling(&self, agent: Option<&str>) -> Self {
        let mut sibling = Self::unrecorded(&self.id, agent, self.health.clone());
        sibling.ledger.clone_from(&self.ledger);
        sibling.inventory.clone_from(&self.inventory);
        sibling.has_lock = self.has_lock;
        sibling.has_checkpoints = self.has_checkpoints;
        if self.has_checkpoints {
            sibling.file = CheckpointFile::of_context(&self.id, agent);
        }
        sibling
    }

    /// Another context of the same session, with its state recalled.
    pub(super) fn recalled_sibling(&self, agent: Option<&str>) -> Self {
        let mut sibling = self.sibling(agent);
        sibling.recall();
        sibling
    }

    /// Takes the checkpoint with the ledger's later entries, or else the whole ledger.
    fn recall(&mut self) {
        if let Some(saved) = self.file.load(LAYOUT) {
            self.now = saved;
        }
        self.follow_ledger();
    }

    /// Applies the lines that others have added to the ledger.
    pub(super) fn follow_ledger(&mut self) {
        let Some(ledger) = self.ledger.clone() else { return };
        let mut read = ledger.read(self.now.ledger, |entry| self.replay(&entry));
        if matches!(read, Err(ReadError::Replaced)) {
            self.now = Checkpoint::of(State::new(self.state().agent.clone()), Mark::default());
            read = ledger.read(Mark::default(), |entry| self.replay(&entry));
        }
        match read {
            Ok(end) => {
                self.is_dirty |= end != self.now.ledger;
                self.now.ledger = end;
            }
            Err(error) => self.give_up(error),
        }
    }

    /// Applies an entry that the ledger has already.
    pub(super) fn replay(&mut self, entry: &Entry) {
        self.now.lifecycle.replay(entry);
        if let Some(past) = &mut self.past {
            past.apply(entry);
        }
    }

    fn give_up(&mut self, error: ReadError) {
        self.has_lock = false;
        self.now = Checkpoint::of(State::new(self.state().agent.clone()), Mark::default());
        self.health = match (error, self.ledger.take()) {
            (ReadError::LaterFormat, Some(ledger)) => Health::LaterFormat(ledger.path.clone()),
            (ReadError::Io(error), _) => Health::NotRecording(describe(&error)),
            _ => Health::NotRecording("the ledger was replaced".to_owned()),
        };
    }

    /// Goes on in memory alone, and keeps the cause for the statusline to show.
    pub(super) fn stop_recording(&mut self, why: &str) {
        self.health = Health::NotRecording(why.to_owned());
        self.has_lock = false;
    }

    /// The context's state after all the events so far, saved or not.
    pub fn state(&self) -> &State {
        &self.now.lifecycle.state
    }

    /// Whether this process holds the ledger's lock, and so may record the transcript.
    pub fn has_lock(&self) -> bool {
        self.has_lock
    }

    /// Applies the events that follow from an observation, and keeps them to be saved later.
    pub(super) fn observe(&mut self, observation: Observation, origin: &Origin) {
        let first = self.unsaved.len();
        self.now.lifecycle.observe(observation, origin, &mut self.unsaved);
        if let Some(past) = &mut self.past {
            self.unsaved[first..].iter().for_each(|entry| past.apply(entry));
        }
    }

    /// Records the open bill, because no more rows will come.
    pub(super) fn close_bill(&mut self) {
        let last_event = jiff::Timestamp::from_millisecond(self.state().turns.last_event_ms);
        self.now.lifecycle.close(last_event.unwrap_or_default(), &mut self.unsaved);
    }

    /// Appends what a hook, the guard or a look at the disk saw just now. That needs no lock.
    pub fn record(&mut self, source: Witness, observations: impl IntoIterator<Item = Observation>) {
        let mut origin = Origin { source, time: clock::now(), row: None, offset: None };
        if source != Witness::Disk {
            let transcript = self.transcript_path().and_then(|path| path.metadata().ok());
            origin.offset = transcript.map(|file| file.len());
        }
        self.record_from(&origin, observations);
    }

    /// Applies observations, and appends their events to the ledger at once.
    pub(super) fn record_from(
        &mut self,
        origin: &Origin,
        observations: impl IntoIterator<Item = Observation>,
    ) {
        let first = if self.has_lock { 0 } else { self.unsaved.len() };
        observations.into_iter().for_each(|observation| self.observe(observation, origin));
        self.append_from(first);
    }

    /// Records what the transcript said and saves the checkpoint, if this process has the lock.
    pub fn commit(&mut self) {
        if self.has_lock {
            self.append_from(0);
        }
        if self.has_lock && self.is_dirty {
            self.is_dirty = false;
            self.file.save(&self.now, LAYOUT);
        }
    }

    fn append_from(&mut self, first: usize) {
        let can_write = matches!(self.health, Health::Recording | Health::CatchingUp);
        let Some(ledger) = self.ledger.clone() else { return };
        if !can_write || first >= self.unsaved.len() {
            return;
        }
        let entries = &mut self.unsaved[first..];
        entries.iter_mut().for_each(|entry| entry.session.clone_from(&self.id));
        match ledger.append(entries, self.now.ledger) {
            Ok(end) => {
                self.unsaved.truncate(first);
                self.is_dirty = true;
                match end {
                    Some(end) => self.now.ledger = end,
                    None if self.has_lock => self.take_in_other_lines(),
                    None => {}
                }
            }
            Err(error) => {
                log::error(&format_args!(
                    "cannot append to {}: {error}",
                    paths::spell(&ledger.path)
                ));
                self.stop_recording(&describe(&error));
            }
        }
    }

    /// A hook appended in between, and the state must follow the ledger's order.
    fn take_in_other_lines(&mut self) {
        let recalled = self.recalled_sibling(self.state().agent.as_deref());
        if recalled.ledger.is_none() {
            self.health = recalled.health;
            self.has_lock = false;
            self.ledger = None;
            return;
        }
        self.now.ledger = recalled.now.ledger;
        self.now.lifecycle.state = recalled.now.lifecycle.state;
    }

    /// Calls `each` with every entry of the session so far, its subagents' included.
    pub fn for_each_entry(&self, mut each: impl FnMut(&Entry)) {
        if let Some(ledger) = &self.ledger {
            // It was read a moment ago, and what cannot be read now has no better source.
            let _ = ledger.read(Mark::default(), |entry| each(&entry));
        }
        self.unsaved.iter().for_each(each);
    }

    /// The transcript of this context, which for a subagent is its own file.
    pub(super) fn transcript_path(&self) -> Option<PathBuf> {
        let main = PathBuf::from(self.state().location.transcript.as_ref()?);
        match &self.state().agent {
            Some(agent) => transcript::subagent_file(&main, agent),
            None => Some(main),
        }
    }

    /// Whether the transcript drives the lifecycle. Otherwise hooks do, or it has been deleted.
    pub fn follows_transcript(&self) -> bool {
        self.state().position.last_row.is_some()
            && self.transcript_path().is_some_and(|path| path.is_file())
    }
}

/// A cause that is short enough for the statusline.
pub(super) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".to_owned(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "the state folder is read-only".to_owned()
        }
        _ => format!("cannot use the state folder ({})", error.kind()),
    }
}
