//! Finds sessions, by their ledgers and by the client's transcripts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};

use crate::client::{folders, transcript};
use crate::git::Checkout;
use crate::ledger::{self, Entry};
use crate::lifecycle::Event;
use crate::sys::error::Hint;
use crate::sys::lines::Lines;
use crate::sys::{paths, read};

/// A ledger names its project in one of its first lines.
const HEAD_BYTES: u64 = 64 << 10;

/// A session that has a ledger, a transcript or both.
#[derive(Clone, Debug)]
pub struct Target {
    pub id: String,
    /// The transcript, if one was found in the client's folder.
    pub transcript: Option<PathBuf>,
    pub ledger: Option<PathBuf>,
    /// When the conversation was last active.
    pub active: SystemTime,
}

impl Target {
    /// The folder in which the session began.
    pub fn project(&self) -> Option<PathBuf> {
        let from_transcript = || transcript::first_cwd(self.transcript.as_ref()?);
        let project =
            self.ledger.as_deref().and_then(project_of_ledger).or_else(from_transcript)?;
        Some(paths::real(Path::new(&project)))
    }
}

/// The sessions that have a ledger, the most recently written first, without their transcripts.
pub fn with_ledgers() -> Result<Vec<Target>> {
    let target = |Entry { id, path, modified }| Target {
        id,
        transcript: None,
        ledger: Some(path),
        active: modified,
    };
    Ok(ledger::list()?.into_iter().map(target).collect())
}

/// Every session on this machine, the most recently active first.
pub fn all() -> Result<Vec<Target>> {
    let recorded = with_ledgers()?.into_iter().map(|target| (target.id.clone(), target));
    let mut sessions: HashMap<_, _> = recorded.collect();
    for Entry { id, path, modified } in transcripts() {
        let new = Target { id: id.clone(), transcript: None, ledger: None, active: modified };
        let target = sessions.entry(id).or_insert(new);
        // A ledger's own time says when it was last read, which can be long after.
        if target.transcript.is_none() || modified > target.active {
            (target.transcript, target.active) = (Some(path), modified);
        }
    }
    let mut sessions: Vec<_> = sessions.into_values().collect();
    let now = SystemTime::now();
    sessions
        .sort_by_cached_key(|own| Reverse((believed(own.active, now), own.active, own.id.clone())));
    Ok(sessions)
}

/// A file's time in the future was written before the clock was set back. Such a session counts as
/// a day old: older than any of today, and newer than those that it had followed.
fn believed(active: SystemTime, now: SystemTime) -> SystemTime {
    const CLOCK_SKEW: Duration = Duration::from_secs(60);
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    if active > now + CLOCK_SKEW { now - DAY } else { active }
}

/// The sessions of one project.
pub struct Project {
    pub root: PathBuf,
    /// The most recently active first.
    pub sessions: Vec<Target>,
    /// Transcripts that are filed under the project and name no folder: empty or unreadable ones.
    pub unplaced: Vec<Target>,
}

/// The project that holds `folder`, with the sessions that began in its checkout or below it, or,
/// outside any checkout, in the nearest folder above that has one.
pub fn project(folder: &Path) -> Result<Project> {
    let folder = paths::real(folder);
    let (mut placed, mut unplaced) = (Vec::new(), Vec::new());
    for target in all()? {
        match target.project() {
            Some(project) => placed.push((project, target)),
            None => unplaced.push(target),
        }
    }
    let began_in = |above: &&Path| placed.iter().any(|(project, _)| project == above);
    let (root, with_below) = match Checkout::find(&folder) {
        Some(checkout) => (checkout.root, true),
        None => folder
            .ancestors()
            .find(began_in)
            .map_or((folder.clone(), true), |own| (own.into(), false)),
    };
    placed.retain(|(project, _)| *project == root || (with_below && project.starts_with(&root)));
    let sessions: Vec<_> = placed.into_iter().map(|(_, target)| target).collect();
    let shelf = |target: &Target| Some(target.transcript.as_ref()?.parent()?.to_owned());
    let own_shelf = folders::project_dir(&root);
    let shelves: HashSet<_> = sessions.iter().filter_map(shelf).chain(own_shelf).collect();
    unplaced.retain(|target| shelf(target).is_some_and(|own| shelves.contains(&own)));
    Ok(Project { root, sessions, unplaced })
}

/// The sessions of the [`project`] that holds `folder`, the most recently active first.
pub fn of_project(folder: &Path) -> Result<Vec<Target>> {
    Ok(project(folder)?.sessions)
}

/// The session with this id or unique start of an id, or else the latest of this project.
pub fn one(id: Option<&str>, folder: &Path) -> Result<Target> {
    let Some(id) = id else {
        let none = || anyhow!("no session has been seen in {}", folder.display());
        let hint = "Start Claude Code there after `inctx install`, or name one with --session ID. \
                    `inctx explain` shows what would load.";
        return of_project(folder)?.into_iter().next().ok_or_else(none).hint(hint);
    };
    // Without a state folder there can still be a transcript.
    let ledger = ledger::path_of(id).ok().and_then(|path| Entry::at(&path));
    let transcript = transcripts_named(id).max_by_key(|entry| entry.modified);
    if let Some(active) = transcript.as_ref().or(ledger.as_ref()).map(|entry| entry.modified) {
        let (transcript, ledger) = (transcript.map(|own| own.path), ledger.map(|own| own.path));
        return Ok(Target { id: id.to_owned(), transcript, ledger, active });
    }
    let mut matches: Vec<_> =
        all()?.into_iter().filter(|target| target.id.starts_with(id)).collect();
    match matches.len() {
        1 => Ok(matches.remove(0)),
        0 => Err(anyhow!("there is no ledger and no transcript of the session {id:?}"))
            .hint("Leave out --session for the latest one of this project."),
        count => Err(anyhow!("{count} sessions start with {id:?}")).hint("Give more of the id."),
    }
}

fn project_folders() -> impl Iterator<Item = PathBuf> {
    let entries = folders::projects_dir().and_then(|folder| folder.read_dir().ok());
    entries.into_iter().flatten().flatten().map(|entry| entry.path())
}

fn transcripts() -> impl Iterator<Item = Entry> {
    let entries = project_folders().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let sessions = entries.filter_map(|entry| Entry::at(&entry.path()));
    sessions.filter(|entry| !transcript::is_subagent_name(&entry.id))
}

fn transcripts_named(id: &str) -> impl Iterator<Item = Entry> {
    let named = move |folder: PathBuf| Entry::at(&folder.join(format!("{id}.jsonl")));
    project_folders().filter_map(named).filter(move |entry| entry.id == id)
}

fn project_of_ledger(path: &Path) -> Option<String> {
    opening(path, |event| event.project.is_some())?.project
}

/// The first of a ledger's opening events that is wanted.
pub(super) fn opening(ledger: &Path, is_wanted: impl Fn(&Event) -> bool) -> Option<Event> {
    let (file, metadata) = read::open_regular(ledger).ok()?;
    let mut lines = Lines::new(&file, 0, metadata.len().min(HEAD_BYTES)).ok()?;
    loop {
        let event = ledger::parse_line(lines.next_line().ok()??.bytes?).ok()?;
        if let Some(event) = event.filter(&is_wanted) {
            return Some(event);
        }
    }
}
