//! The two ways to look at a session: a redraw's glance, and a command's full look.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::facts::real;
use super::find::Target;
use super::store::describe;
use super::survey::{Survey, launch_files};
use super::{Effort, Health, Session, View};
use crate::client::transcript;
use crate::cost::prices::Prices;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::{self, Event, Found, Observation, State};
use crate::sys::{dirs, write};

/// What the statusline's input says of its session.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub session_id: Option<&'a str>,
    pub transcript_path: Option<&'a Path>,
    /// The folder in which the client was started.
    pub cwd: &'a Path,
}

#[derive(Clone, Debug, Default)]
pub struct Glance {
    pub view: View,
    pub health: Health,
}

/// Catches up within a redraw's budget. With no ledger and no transcript it shows the launch files.
pub fn glance(source: &Source, model: Option<&str>, prices: &Prices) -> Glance {
    let mut session = open_for_redraw(source);
    let transcript = source.transcript_path.map(|path| path.to_string_lossy().into_owned());
    let project = session.state().project.is_none().then(|| real(&source.cwd.to_string_lossy()));
    session.locate(project.clone(), transcript);
    if let Some(project) = project {
        session.record(lifecycle::Source::Disk, [launch_files(Path::new(&project))]);
    }
    if !session.catch_up(Effort::REDRAW) {
        session.stop_recording("cannot read the transcript");
    }
    session.commit();
    if session.ledger.as_ref().is_some_and(Ledger::is_on_full_disk) {
        session.stop_recording(&describe(&ErrorKind::StorageFull.into()));
    }
    let health = session.health.clone();
    Glance { view: session.into_view(model, prices).0, health }
}

/// A ledger is begun only for a conversation that has begun.
fn open_for_redraw(source: &Source) -> Session {
    let unrecorded = |health| Session::load("", None, None, health, Duration::ZERO);
    let Some(id) = source.session_id else { return unrecorded(Health::Recording) };
    match ledger::path_of(id).map(|path| Ledger::open(&path, false)) {
        Ok(Ok(ledger)) => Session::load(id, None, Some(ledger), Health::Recording, Duration::ZERO),
        Ok(Err(error))
            if error.kind() == ErrorKind::NotFound
                && !source.transcript_path.is_some_and(Path::exists) =>
        {
            let probe = dirs::sessions().ok().and_then(|folder| write::probe(&folder).err());
            unrecorded(
                probe.map_or(Health::Recording, |error| Health::NotRecording(describe(&error))),
            )
        }
        _ => Session::open(id, None, Duration::ZERO),
    }
}

/// All that is known of a session.
pub struct Details {
    pub id: String,
    pub view: View,
    pub state: State,
    pub health: Health,
    /// Otherwise hooks alone drive the lifecycle, or the transcript has been deleted.
    pub follows_transcript: bool,
    /// Transcript rows that could not be understood.
    pub unreadable_rows: u32,
    pub subagents: Vec<Subagent>,
    /// The whole ledger.
    pub events: Vec<Event>,
    /// The requests of a turn that has not ended, which the ledger does not hold yet.
    pub open_bill: Option<Event>,
    /// The subagents' events that the ledger does not hold, such as the bill of one that was stopped.
    pub unrecorded: Vec<Event>,
    pub ledger: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Subagent {
    pub id: String,
    #[serde(flatten)]
    pub view: View,
}

/// Reads the session's transcripts to their ends, after a walk of its project if it has had none.
pub fn inspect(target: &Target, prices: &Prices) -> Result<Details> {
    inspect_with(target, prices, &mut Survey::of)
}

/// [`inspect`], with the walks shared between sessions by `survey`.
pub fn inspect_with(
    target: &Target,
    prices: &Prices,
    survey: &mut dyn FnMut(&Path) -> Survey,
) -> Result<Details> {
    let mut main = prepare(target, survey)?;
    let agents =
        main.transcript_path().map(|path| transcript::subagents(&path)).unwrap_or_default();
    let (mut subagents, mut unrecorded) = (Vec::new(), Vec::new());
    if !agents.is_empty() {
        // One lock serves the whole ledger, so the contexts take turns.
        let patience = if main.has_lock() { Effort::COMMAND.patience } else { Duration::ZERO };
        let (project, transcript) = (main.state().project.clone(), main.state().transcript.clone());
        let mut locate = |session: &mut Session| {
            // With no ledger, nothing carries over from one context to the next.
            if session.state().transcript.is_none() {
                session.locate(project.clone(), transcript.clone());
                session.discover(survey);
            }
        };
        main.commit();
        drop(main);
        for id in agents {
            let mut session = Session::open(&target.id, Some(&id), patience);
            locate(&mut session);
            session.read_to_end()?;
            session.commit();
            let is_own = |event: &&Event| event.agent.is_some();
            unrecorded.extend(session.unsaved.iter().filter(is_own).cloned());
            unrecorded.extend(session.open_bill());
            subagents.push(Subagent { id, view: session.into_view(None, prices).0 });
        }
        main = Session::open(&target.id, None, patience);
        locate(&mut main);
        main.locate(
            None,
            target.transcript.as_ref().map(|path| path.to_string_lossy().into_owned()),
        );
    }
    main.read_to_end()?;
    main.commit();
    let mut events = Vec::new();
    main.for_each_event(|event| events.push(event.clone()));
    let open_bill = main.open_bill();
    let (health, follows_transcript) = (main.health.clone(), main.follows_transcript());
    let unreadable_rows = main.memory.cursor.reader.unreadable_rows;
    let ledger = main.ledger.as_ref().map(|ledger| ledger.path.clone());
    main.assume(&unrecorded);
    let (view, state) = main.into_view(None, prices);
    let id = target.id.clone();
    Ok(Details {
        id,
        view,
        state,
        health,
        follows_transcript,
        unreadable_rows,
        subagents,
        events,
        open_bill,
        unrecorded,
        ledger,
    })
}

fn prepare(target: &Target, survey: &mut dyn FnMut(&Path) -> Survey) -> Result<Session> {
    let mut session = Session::open(&target.id, None, Effort::COMMAND.patience);
    if let Health::LaterFormat(path) = &session.health {
        return Err(ReadError::LaterFormat.explain(path));
    }
    if let Some(path) = &target.transcript {
        let project = session.state().project.is_none().then(|| transcript::first_cwd(path));
        session.locate(
            project.flatten().as_deref().map(real),
            Some(path.to_string_lossy().into_owned()),
        );
    }
    session.discover(survey);
    Ok(session)
}

/// One walk for each project, which threads can share.
#[derive(Default)]
pub struct Surveys(Mutex<HashMap<PathBuf, Arc<OnceLock<Survey>>>>);

impl Surveys {
    pub fn of(&self, project: &Path) -> Survey {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = Arc::clone(all.entry(project.to_owned()).or_default());
        drop(all);
        own.get_or_init(|| Survey::of(project)).clone()
    }

    /// The instruction files that the project has today.
    pub fn files(&self, project: &Path) -> Vec<Found> {
        match self.of(project).into_observation() {
            Observation::Survey { files, .. } => files,
            _ => Vec::new(),
        }
    }
}

impl Session {
    fn discover(&mut self, survey: &mut dyn FnMut(&Path) -> Survey) {
        let state = self.state();
        let Some(project) = state.project.as_ref().filter(|_| !state.is_surveyed) else { return };
        let mut found = survey(Path::new(project));
        let modified = |path: &String| Path::new(path).metadata().ok()?.modified().ok();
        if let Some(end) = state.transcript.as_ref().and_then(modified) {
            found = found.older_than(end);
        }
        self.record(lifecycle::Source::Disk, [found.into_observation()]);
    }

    fn open_bill(&self) -> Option<Event> {
        let time = Timestamp::from_millisecond(self.state().last_event_ms).unwrap_or_default();
        let mut events = Vec::new();
        self.memory.lifecycle.clone().close(time, &mut events);
        events.pop()
    }

    fn read_to_end(&mut self) -> Result<()> {
        let path = self.transcript_path().unwrap_or_default();
        anyhow::ensure!(self.catch_up(Effort::COMMAND), "cannot read {}", path.display());
        Ok(())
    }
}
