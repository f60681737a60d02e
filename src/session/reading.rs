//! The two ways to read a session: a redraw gets its current state, and a command its whole recording.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::budget::Budget;
use super::discovery::Survey;
use super::find::FoundSession;
use super::paths::real;
use super::store::{Health, Session, describe};
use crate::client::transcript;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::{Entry, State, Witness};
use crate::sys::lines::Mark;
use crate::sys::{dirs, paths, write};

/// What the statusline's input says of its session.
#[derive(Clone, Copy, Debug)]
pub struct Redraw<'a> {
    pub session_id: Option<&'a str>,
    pub transcript_path: Option<&'a Path>,
    /// The folder in which the client was started.
    pub cwd: &'a Path,
}

/// The main conversation as it is now.
pub struct CurrentState {
    /// The open bill is paid in it.
    pub state: State,
    pub health: Health,
    pub changed_on_disk: Vec<String>,
}

/// Catches up within a redraw's budget. With no ledger and no transcript it has the launch files.
pub fn current_state(redraw: &Redraw) -> CurrentState {
    let mut session = open_for_redraw(redraw);
    let transcript = redraw.transcript_path.map(|path| path.to_string_lossy().into_owned());
    let is_new = session.state().project().is_none();
    session.locate(Witness::Disk, is_new.then(|| real(&redraw.cwd.to_string_lossy())), transcript);
    // A redraw can come before the walk that the session's first hook makes.
    let state = session.state();
    if is_new || (!state.disk.is_surveyed && state.disk.is_empty() && state.billing.requests == 0) {
        session.record_launch_files();
    }
    if !session.catch_up(Budget::REDRAW) {
        session.stop_recording("cannot read the transcript");
    }
    let changed_on_disk = session.changed_on_disk();
    session.commit();
    if session.ledger.as_ref().is_some_and(|ledger| ledger.is_on_full_disk()) {
        session.stop_recording(&describe(&ErrorKind::StorageFull.into()));
    }
    CurrentState {
        state: session.now.lifecycle.into_state(),
        health: session.health,
        changed_on_disk,
    }
}

/// A ledger is begun only for a conversation that has begun.
fn open_for_redraw(redraw: &Redraw) -> Session {
    let Some(id) = redraw.session_id else {
        return Session::unrecorded("", None, Health::Recording);
    };
    let has_begun = || redraw.transcript_path.is_some_and(Path::exists);
    match ledger::path_of(id).map(|path| Ledger::open(&path, false)) {
        Ok(Ok(ledger)) => Session::load(id, None, ledger, Health::Recording, Duration::ZERO),
        Ok(Err(error)) if error.kind() == ErrorKind::NotFound && !has_begun() => {
            let health = match dirs::sessions().map(|folder| write::probe(&folder)) {
                Ok(Err(error)) => Health::NotRecording(describe(&error)),
                _ => Health::Recording,
            };
            Session::unrecorded("", None, health)
        }
        _ => Session::open(id, None, Duration::ZERO),
    }
}

/// A session whose transcripts have been read to their ends.
pub struct Recording {
    pub id: String,
    pub health: Health,
    /// If not, hooks alone drive the lifecycle, or the transcript has been deleted.
    pub follows_transcript: bool,
    /// The rows of the main transcript that could not be understood.
    pub unreadable_rows: u32,
    pub changed_on_disk: Vec<String>,
    pub ledger: Option<PathBuf>,
    /// The entries that could not be added to the ledger.
    pub unrecorded: Vec<Entry>,
    /// The bill of a turn that has not ended, which the ledger does not hold yet.
    pub open_bill: Option<Entry>,
    /// The ledger's length when it was read. What was added since is for the next reader.
    ledger_length: u64,
}

impl Recording {
    /// Reads a session, after a walk of its project if it has had none. `survey` makes that walk,
    /// so that a caller can share one between sessions.
    pub fn read(target: &FoundSession, survey: &mut dyn FnMut(&Path) -> Survey) -> Result<Self> {
        let mut session = Session::open(&target.id, None, Budget::COMMAND.lock_timeout);
        if let Health::LaterFormat(path) = &session.health {
            return Err(ReadError::LaterFormat.explain(path));
        }
        if let Some(path) = &target.transcript {
            let mut project = None;
            if session.state().project().is_none() {
                project = transcript::first_cwd(path).as_deref().map(real);
            }
            session.locate(Witness::Disk, project, Some(path.to_string_lossy().into_owned()));
        }
        let mut session = session.rederived_if_due();
        session.survey_if_due(survey);
        let path = session.transcript_path().unwrap_or_default();
        ensure!(session.catch_up(Budget::COMMAND), "cannot read {}", paths::spell(&path));
        // The rows may have moved the session to another folder.
        session.survey_if_due(survey);
        let changed_on_disk = session.changed_on_disk();
        session.commit();
        let is_whole = session.catch_up_subagents(Budget::COMMAND);
        ensure!(is_whole, "cannot read a subagent's transcript beside {}", paths::spell(&path));
        session.commit();
        let unrecorded = std::mem::take(&mut session.unsaved);
        session.close_bill();
        Ok(Self {
            follows_transcript: session.follows_transcript(),
            unreadable_rows: session.now.cursor.reader.unreadable_rows,
            changed_on_disk,
            ledger: session.ledger.as_ref().map(|ledger| ledger.path.clone()),
            ledger_length: session.ledger_length(),
            unrecorded,
            open_bill: session.unsaved.pop(),
            id: session.id,
            health: session.health,
        })
    }

    /// A recording of these entries, with no files behind it.
    #[cfg(any(test, fuzzing))]
    pub fn in_memory(id: &str, entries: Vec<Entry>) -> Self {
        Self {
            id: id.to_owned(),
            health: Health::Recording,
            follows_transcript: true,
            unreadable_rows: 0,
            changed_on_disk: Vec::new(),
            ledger: None,
            unrecorded: entries,
            open_bill: None,
            ledger_length: 0,
        }
    }

    /// Calls `each` with the entries in order, and with the open bill last.
    pub fn for_each_entry(&self, mut each: impl FnMut(Entry)) -> Result<()> {
        if let Some(path) = &self.ledger {
            let read = Ledger::open_to_read(path).map_err(ReadError::Io).and_then(|ledger| {
                ledger.read_through(Mark::default(), self.ledger_length, &mut each)
            });
            read.map_err(|error| error.explain(path))?;
        }
        self.unrecorded.iter().chain(&self.open_bill).cloned().for_each(each);
        Ok(())
    }
}

impl Session {
    fn survey_if_due(&mut self, survey: &mut dyn FnMut(&Path) -> Survey) {
        let state = self.state();
        let Some(project) = state.project() else { return };
        if state.disk.is_surveyed {
            return;
        }
        let mut found = survey(Path::new(project));
        let transcript =
            state.location.transcript.as_ref().and_then(|path| Path::new(path).metadata().ok());
        if let Some(end) = transcript.and_then(|file| file.modified().ok()) {
            found = found.older_than(end);
        }
        self.record_survey(found);
    }

    /// Without the lock our own lines can follow another's, so the mark can be behind.
    fn ledger_length(&self) -> u64 {
        match &self.ledger {
            Some(ledger) if !self.has_lock => ledger.length().unwrap_or(self.now.ledger.offset),
            _ => self.now.ledger.offset,
        }
    }
}
