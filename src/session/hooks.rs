//! What each hook event does to its session.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::budget::Budget;
use super::carry_over::FinishedRun;
use super::discovery::Survey;
use super::edits::{BlindEditDetector, changed_paths};
use super::paths::{in_project, real};
use super::store::{Health, Session};
use crate::changes;
use crate::client::payload::{self, HookEvent, Payload};
use crate::client::transcript::{self, ToolCall};
use crate::cost::tokens;
use crate::git::Checkout;
use crate::instructions::Kind;
use crate::instructions::sent::{self, ContextWindow, When};
use crate::lifecycle::{Event, Hash, Load, Observation, Witness, reason};
use crate::sys::{clock, log};

/// A hook may start this long after its tool has ended.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// With no transcript the hook's own start must do for the end of a command, so less is allowed.
const SHORT_HOOK_DELAY_MS: i64 = 250;
/// The client writes its rows about 100 ms late. A hook looks this often for a command's result.
const ROW_DELAY: Duration = Duration::from_millis(100);
const LOOKS_FOR_RESULT: usize = 4;

/// Records a hook's event, and catches up as far as that kind of hook can afford.
pub fn on_hook(payload: &Payload) {
    match &payload.event {
        HookEvent::Start { source } => {
            let start = Observation::Start { source: source.clone() };
            review(open_for_hook(payload, Duration::ZERO, Some(start)), payload, true);
        }
        HookEvent::Load(load) => {
            let mut load = measure(load, payload.cwd.as_deref());
            let mut session = open_for_hook(payload, Duration::ZERO, None);
            load.path = in_project(session.state(), load.path);
            session.record(Witness::Hook, [Observation::Load(load)]);
            // Until the walk is done, a Read of an import would not be recognised.
            if session.state().disk.is_surveyed {
                session.finish_with(Budget::BACKGROUND);
            } else {
                session.commit();
            }
        }
        HookEvent::Prompt { text } => {
            open_for_prompt(payload, text).finish_with(Budget::BLOCKING);
        }
        HookEvent::Compacted { trigger } => {
            let compaction = Observation::Compaction { trigger: trigger.clone(), kept: Vec::new() };
            open_for_hook(payload, Duration::ZERO, Some(compaction)).finish_with(Budget::BLOCKING);
        }
        HookEvent::AfterTools { calls, took_ms } => after_tools(payload, calls, *took_ms),
        HookEvent::Stop => review(open_for_hook(payload, Duration::ZERO, None), payload, false),
        HookEvent::SubagentStop => subagent_stopped(payload),
        HookEvent::End => {
            let end = Some(Observation::Plain(Event::Ended));
            let mut session = open_for_hook(payload, Budget::LAST.lock_timeout, end);
            if session.has_lock() && session.catch_up(Budget::LAST) {
                session.close_bill();
                session.commit();
            }
        }
        HookEvent::BeforeTool(_) | HookEvent::Other => {}
    }
}

/// Opens the context that a hook fired in, and appends the hook's own line first of all.
pub fn open_for_hook(
    payload: &Payload,
    lock_timeout: Duration,
    seen: Option<Observation>,
) -> Session {
    let mut session = Session::open(&payload.session_id, payload.agent.as_deref(), lock_timeout);
    let project = project(session.state().project(), payload);
    session.locate(Witness::Hook, project, payload.transcript_path.clone());
    if seen.is_some() {
        session.record(Witness::Hook, seen);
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

/// [`open_for_hook`] for a prompt. The end of a background task comes as one, and begins no turn.
pub fn open_for_prompt(payload: &Payload, text: &str) -> Session {
    let prompt = if transcript::is_notification(text) { None } else { Some(Observation::Prompt) };
    open_for_hook(payload, Duration::ZERO, prompt)
}

impl Session {
    /// Records the session's project, or a transcript that is not the known one.
    pub(super) fn locate(
        &mut self,
        source: Witness,
        project: Option<String>,
        transcript: Option<String>,
    ) {
        // The two transcripts' names are compared as paths, since Windows has two separators.
        let known = self.state().location.transcript.as_deref().map(Path::new);
        let has_moved = transcript.is_some() && transcript.as_deref().map(Path::new) != known;
        if project.is_some() || has_moved {
            self.record(source, [Observation::Location { project, transcript }]);
        }
    }

    /// When the tools that a hook reports were running.
    pub fn run_time(&self, took_ms: Option<u64>) -> RangeInclusive<Timestamp> {
        let now = clock::now();
        let took = SignedDuration::from_millis(took_ms.unwrap_or(0).min(u32::MAX.into()) as i64);
        let by_hook = now.saturating_sub(took + HOOK_DELAY).unwrap_or(now);
        match (took_ms, self.now.cursor.reader.running_since()) {
            (None, Some(by_transcript)) => by_transcript..=now,
            _ => by_hook..=now,
        }
    }

    /// Catches up and commits if this process has the lock, and says whether it did.
    fn finish_with(&mut self, budget: Budget) -> bool {
        let is_read = self.has_lock() && self.catch_up(budget);
        if is_read {
            self.commit();
        }
        is_read
    }
}

/// The session's project, if it is new or has moved. A hook's `cwd` follows every `cd`, so after
/// the launch it counts only when it has entered or left a worktree.
fn project(known: Option<&str>, payload: &Payload) -> Option<String> {
    let cwd = payload.cwd.as_deref();
    let HookEvent::Start { source } = &payload.event else {
        if known.is_some() {
            return None;
        }
        return payload::project_dir().as_deref().or(cwd).map(real);
    };
    let cwd = real(cwd?);
    if ![reason::COMPACT, reason::CLEAR].contains(&source.as_str()) {
        return Some(cwd);
    }
    let before = known.map(str::to_owned).or_else(|| payload::project_dir().as_deref().map(real));
    let old = before.as_deref().and_then(|folder| Checkout::find(Path::new(folder)));
    match (old, Checkout::find(Path::new(&cwd))) {
        (Some(old), Some(new)) if old.root != new.root && old.main_root() == new.main_root() => {
            Some(new.root.to_string_lossy().into_owned())
        }
        _ => before.or(Some(cwd)),
    }
}

/// The slow work of a start or of a turn's end: the walk, the subagents and the edits of scripts.
fn review(mut session: Session, payload: &Payload, is_start: bool) {
    // A session that began before inctx was installed has its walk at the end of its next turn.
    if is_start || !session.state().disk.is_surveyed {
        session = survey(session, payload);
    }
    let mut session = session.rederived_if_due();
    if !session.finish_with(Budget::BACKGROUND) {
        return;
    }
    // The rows may have moved the session to another folder.
    if !session.state().disk.is_surveyed {
        session = survey(session, payload);
    }
    if payload.agent.is_none() && session.has_lock() {
        session.catch_up_subagents(Budget::BACKGROUND);
    }
    session.scan_finished_runs();
}

/// Walks the project. The lock is let go for that.
fn survey(mut session: Session, payload: &Payload) -> Session {
    let Some(project) = session.state().project().map(PathBuf::from) else { return session };
    if session.health != Health::Recording {
        return session;
    }
    session.commit();
    drop(session);
    let survey = Survey::for_hook(&project);
    let mut session = open_for_hook(payload, Budget::LAST.lock_timeout, None);
    session.record_survey(survey);
    session
}

fn subagent_stopped(payload: &Payload) {
    // A compaction ends with this event too, from an agent that has no transcript.
    let (Some(main), Some(agent)) = (&payload.transcript_path, &payload.agent) else { return };
    if transcript::subagent_file(Path::new(main), agent).is_some_and(|file| file.exists()) {
        let mut session = open_for_hook(payload, Budget::LAST.lock_timeout, None);
        if session.finish_with(Budget::BACKGROUND) {
            session.scan_finished_runs();
        }
    }
}

fn after_tools(payload: &Payload, calls: &[ToolCall], took_ms: Option<u64>) {
    let mut session = open_for_hook(payload, Duration::ZERO, None);
    let during = session.run_time(took_ms);
    let changed: Vec<_> = calls.iter().flat_map(|call| changed_paths(call, &during)).collect();
    session.discover_governing(&changed);
    if !session.catch_up(if session.has_lock() { Budget::BACKGROUND } else { Budget::REDRAW }) {
        return;
    }
    let script = calls.iter().find_map(|call| match call {
        ToolCall::Shell { command, cwd } if changes::may_change_files(command) => {
            Some((command, cwd))
        }
        _ => None,
    });
    if let Some((command, _)) = script {
        let Some(later) = wait_for_result(session, payload, command) else { return };
        session = later;
    }
    if session.follows_transcript() {
        if let Some((command, _)) = script {
            narrow_run(&mut session, command, *during.start());
        }
        return session.scan_finished_runs();
    }
    // The transcript knows what was in context when the edit was made. This is for want of one.
    let mut detector = BlindEditDetector::default();
    for call in calls {
        let edits = detector.judge_call(&mut session, call, Some(&during), None);
        session.record(Witness::Hook, edits.into_iter().map(Observation::Plain));
    }
    session.commit();
    if let (Some((command, cwd)), Some(took_ms)) = (script, took_ms) {
        let ended_ms = during.end().as_millisecond();
        session.scan(&[FinishedRun {
            command: command.clone(),
            cwd: cwd.clone(),
            started_ms: ended_ms.saturating_sub_unsigned(took_ms) - SHORT_HOOK_DELAY_MS,
            ended_ms,
            asked: None,
            edited_before: None,
        }]);
    }
}

/// Waits briefly for a command's result, whose row says when it ran. A session's first command can
/// end before the transcript has any row, so an empty transcript is waited for too. If only the
/// result is still missing afterwards, the next hook looks for the command's edits.
///
/// The answer is `None` if the transcript could not be read to its end.
fn wait_for_result(mut session: Session, payload: &Payload, command: &str) -> Option<Session> {
    for _ in 0..LOOKS_FOR_RESULT {
        let is_yet_to_come = if session.follows_transcript() {
            session.now.cursor.reader.is_running(command)
        } else {
            payload.transcript_path.is_some()
        };
        if !is_yet_to_come {
            break;
        }
        session.commit();
        drop(session);
        std::thread::sleep(ROW_DELAY);
        session = open_for_hook(payload, Duration::ZERO, None);
        if !session.catch_up(Budget::REDRAW) {
            return None;
        }
    }
    Some(session)
}

/// Lets a command's run begin no sooner than its hook allows. The row of the call precedes the wait
/// for the user's permission, and the hook's time does not.
fn narrow_run(session: &mut Session, command: &str, earliest: Timestamp) {
    let earliest_ms = earliest.as_millisecond();
    let mut runs = session.now.cursor.carry_over.runs.iter_mut();
    if let Some(run) = runs.rfind(|run| run.command == command && run.ended_ms >= earliest_ms) {
        run.started_ms = run.started_ms.max(earliest_ms);
    }
}

fn measure(load: &payload::ReportedLoad, cwd: Option<&str>) -> Load {
    let absolute = |path: &String| real(&Path::new(cwd.unwrap_or("")).join(path).to_string_lossy());
    let kind = match Kind::by_name(Path::new(&load.path)) {
        _ if load.importer.is_some() || load.reason == reason::INCLUDE => Kind::Import,
        _ if load.is_rule => Kind::Rule,
        by_name => by_name.unwrap_or(Kind::ClaudeMd),
    };
    let path = absolute(&load.path);
    let when = if load.at_launch { When::Launch } else { When::OnDemand(ContextWindow::default()) };
    let (text, cut) = match sent::read(Path::new(&path), kind, when) {
        Ok(sent) => (sent.text, sent.cut),
        Err(error) => {
            log::error(&format_args!("cannot count the tokens of {path}: {error}"));
            (String::new(), false)
        }
    };
    Load {
        path,
        kind: Some(kind),
        reason: load.reason.clone(),
        trigger: load.trigger.as_ref().map(absolute),
        importer: load.importer.as_ref().map(absolute),
        tokens: tokens::count_cached(&text),
        hash: Hash(tokens::fingerprint(&text)),
        launch: load.at_launch,
        cut,
        ..Load::default()
    }
}
