//! What each hook event does to its session.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::edits::{Judge, changed_paths};
use super::facts::real;
use super::survey::{Survey, describe};
use super::{Effort, Health, Session};
use crate::client::payload::{self, HookEvent, Payload};
use crate::client::transcript::{self, ToolCall};
use crate::cost::tokens;
use crate::git::Checkout;
use crate::instructions::sent::{self, When, Window};
use crate::instructions::{Kind, Loader};
use crate::lifecycle::{Load, Observation, Source, reason};
use crate::sys::{clock, log};

/// How long after a tool has ended its hook may start.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(2);

/// Records a hook's event, and catches up as far as that kind of hook can afford.
pub fn on_hook(payload: &Payload) {
    match &payload.event {
        HookEvent::Start { source } => {
            let start = Observation::Start { source: source.clone() };
            let mut session = open_for_hook(payload, Duration::ZERO, Some(start));
            if source == reason::COMPACT {
                report_compaction(&mut session, None);
            }
            survey_and_catch_up(session, payload, true);
        }
        HookEvent::Load(load) => {
            let load = Observation::Load(measure(load, payload.cwd.as_deref()));
            let session = open_for_hook(payload, Duration::ZERO, Some(load));
            // Until the walk is done, a Read of an import would not be recognised.
            let can_read = session.state().is_surveyed;
            finish(session, can_read.then_some(Effort::BACKGROUND));
        }
        HookEvent::Prompt { .. } => {
            finish(
                open_for_hook(payload, Duration::ZERO, Some(Observation::Prompt)),
                Some(Effort::BLOCKING),
            );
        }
        HookEvent::Compacted { trigger } => {
            let mut session = open_for_hook(payload, Duration::ZERO, None);
            report_compaction(&mut session, trigger.clone());
            finish(session, Some(Effort::BLOCKING));
        }
        HookEvent::AfterTools { calls, took_ms } => after_tools(payload, calls, *took_ms),
        HookEvent::Stop => {
            survey_and_catch_up(open_for_hook(payload, Duration::ZERO, None), payload, false)
        }
        HookEvent::SubagentStop => {
            // A compaction ends with this event too, from an agent that has no transcript.
            let agent = payload.transcript_path.as_ref().zip(payload.agent.as_ref());
            let file = agent.and_then(|(main, id)| transcript::subagent_file(Path::new(main), id));
            if file.is_some_and(|file| file.exists()) {
                finish(
                    open_for_hook(payload, Effort::LAST.patience, None),
                    Some(Effort::BACKGROUND),
                );
            }
        }
        HookEvent::End => {
            let mut session = open_for_hook(payload, Effort::LAST.patience, Some(Observation::End));
            if session.has_lock() && session.catch_up(Effort::LAST) {
                session.memory.lifecycle.close(clock::now(), &mut session.unsaved);
                session.commit();
            }
        }
        HookEvent::BeforeTool(_) | HookEvent::Other => {}
    }
}

/// Opens the context that a hook fired in, and appends the hook's own line first of all.
pub fn open_for_hook(payload: &Payload, patience: Duration, seen: Option<Observation>) -> Session {
    let mut session = Session::open(&payload.session_id, payload.agent.as_deref(), patience);
    let project = project(session.state().project.as_deref(), payload);
    session.locate(project, payload.transcript_path.clone());
    if seen.is_some() {
        session.record(Source::Hook, seen);
    }
    match &session.health {
        Health::NotRecording(why) => log::error(&format_args!("not recording: {why}")),
        Health::LaterFormat(path) => {
            log::error(&crate::ledger::ReadError::LaterFormat.explain(path))
        }
        Health::Recording | Health::CatchingUp => {}
    }
    session
}

impl Session {
    pub(super) fn locate(&mut self, project: Option<String>, transcript: Option<String>) {
        if project.is_some() || (transcript.is_some() && transcript != self.state().transcript) {
            self.record(Source::Hook, [Observation::Location { project, transcript }]);
        }
    }

    /// When the tools that a hook reports were running.
    pub fn run_time(&self, took_ms: Option<u64>) -> RangeInclusive<Timestamp> {
        let now = clock::now();
        let took = SignedDuration::from_millis(took_ms.unwrap_or(0).min(u32::MAX.into()) as i64);
        let by_hook = now.saturating_sub(took + HOOK_DELAY).unwrap_or(now);
        let by_transcript = self.memory.cursor.reader.running_since().filter(|_| took_ms.is_none());
        by_transcript.unwrap_or(by_hook)..=now
    }

    pub fn follows_transcript(&self) -> bool {
        self.state().read_through.is_some()
            && self.transcript_path().is_some_and(|path| path.is_file())
    }
}

/// The session's project, if it is new or has moved. A hook's `cwd` follows every `cd`, so after
/// the launch it counts only when it has entered or left a worktree.
fn project(known: Option<&str>, payload: &Payload) -> Option<String> {
    let cwd = payload.cwd.as_deref();
    let HookEvent::Start { source } = &payload.event else {
        return if known.is_some() {
            None
        } else {
            payload::project_dir().as_deref().or(cwd).map(real)
        };
    };
    let cwd = real(cwd?);
    if ![reason::COMPACT, reason::CLEAR].contains(&source.as_str()) {
        return Some(cwd);
    }
    let before = known.map(str::to_owned).or_else(|| payload::project_dir().as_deref().map(real));
    let checkout = |folder: &str| Checkout::find(Path::new(folder));
    match (before.as_deref().and_then(checkout), checkout(&cwd)) {
        (Some(old), Some(new)) if old.root != new.root && old.main_root() == new.main_root() => {
            Some(new.root.to_string_lossy().into_owned())
        }
        _ => before.or(Some(cwd)),
    }
}

/// `SessionStart` reports each compaction, and with the guard on so does `PostCompact`. A second
/// report at the same moment, with nothing more to drop, is of the same compaction.
fn report_compaction(session: &mut Session, trigger: Option<String>) {
    let state = session.state();
    let is_just_reported = state.pending_compaction.is_some_and(|pending| {
        clock::now().as_millisecond() - pending.time_ms <= HOOK_DELAY.as_millis() as i64
    });
    let has_more_to_drop = state.files.iter().any(|file| file.in_context().any(|own| !own.launch));
    if !is_just_reported || has_more_to_drop {
        session.record(Source::Hook, [Observation::Compaction { trigger, kept: Vec::new() }]);
    }
}

fn finish(mut session: Session, effort: Option<Effort>) {
    if session.has_lock() && effort.is_none_or(|effort| session.catch_up(effort)) {
        session.commit();
    }
}

/// A session that began before inctx was installed has its walk at the end of its next turn.
fn survey_and_catch_up(mut session: Session, payload: &Payload, always: bool) {
    let is_due = session.health == Health::Recording && (always || !session.state().is_surveyed);
    if let Some(project) = session.state().project.clone().filter(|_| is_due) {
        // The lock is let go for the walk.
        finish(session, None);
        let survey = Survey::of(Path::new(&project));
        session = open_for_hook(payload, Effort::LAST.patience, None);
        session.record(Source::Disk, [survey.into_observation()]);
    }
    let main = session.transcript_path().filter(|_| session.has_lock() && payload.agent.is_none());
    finish(session, Some(Effort::BACKGROUND));
    for agent in main.iter().flat_map(|main| transcript::subagents(main)) {
        finish(
            Session::open(&payload.session_id, Some(&agent), Duration::ZERO),
            Some(Effort::BACKGROUND),
        );
    }
}

fn after_tools(payload: &Payload, calls: &[ToolCall], took_ms: Option<u64>) {
    let mut session = open_for_hook(payload, Duration::ZERO, None);
    let during = session.run_time(took_ms);
    let changed: Vec<PathBuf> =
        calls.iter().flat_map(|call| changed_paths(call, &during)).collect();
    if let Some(project) = session.state().project.as_ref().filter(|_| !changed.is_empty()) {
        // The walk misses ignored folders and files made since.
        let governing = Loader::new(Path::new(project)).touch(&changed).files;
        let new = governing.iter().filter(|file| {
            let known = session.state().file(&file.path.to_string_lossy());
            known.is_none_or(|known| known.on_disk.is_none())
        });
        session.record(Source::Disk, [Observation::Found(new.map(describe).collect())]);
    }
    if !session.catch_up(if session.has_lock() { Effort::BACKGROUND } else { Effort::REDRAW }) {
        return;
    }
    // The transcript knows what was in context when the edit was made. This is for want of one.
    if !changed.is_empty() && !session.follows_transcript() {
        let mut judge = Judge::default();
        let blind = |call| judge.blind_edits(&session, call, Some(during.clone()), None);
        let edits: Vec<_> = calls.iter().flat_map(blind).collect();
        session.record(Source::Hook, edits);
    }
    session.commit();
}

fn measure(load: &payload::Load, cwd: Option<&str>) -> Load {
    let absolute = |path: &String| real(&Path::new(cwd.unwrap_or("")).join(path).to_string_lossy());
    let kind = match Kind::by_name(Path::new(&load.path)) {
        _ if load.importer.is_some() || load.reason == reason::INCLUDE => Kind::Import,
        _ if load.is_rule => Kind::Rule,
        by_name => by_name.unwrap_or(Kind::ClaudeMd),
    };
    let path = absolute(&load.path);
    let when = if load.at_launch { When::Launch } else { When::OnDemand(Window::default()) };
    let (text, cut) = match sent::read(Path::new(&path), kind, when) {
        Ok(sent) => (sent.text, sent.cut),
        Err(error) => {
            log::error(&format_args!("cannot count the tokens of {path}: {error}"));
            (String::new(), false)
        }
    };
    Load {
        path,
        kind,
        reason: load.reason.clone(),
        trigger: load.trigger.as_ref().map(absolute),
        importer: load.importer.as_ref().map(absolute),
        launch: load.at_launch,
        tokens: tokens::count_cached(&text),
        hash: tokens::fingerprint(&text),
        cut,
    }
}
