//! Whether hooks still reach us, and whether we still understand what the client writes.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::check::{Check, CheckMaker};
use super::phrases::ago;
use crate::client::version::ClientVersion;
use crate::cost::prices::Prices;
use crate::lifecycle::{State, Witness};
use crate::session::find::{self, FoundSession};
use crate::session::{Recording, Survey};
use crate::ui::term::plural;
use crate::view::{Overview, verification};

const EVENTS: CheckMaker = CheckMaker("events");
const DRIFT: CheckMaker = CheckMaker("drift");
const RECORDS: CheckMaker = CheckMaker("records");
const SESSIONS_READ: usize = 5;

/// One turn can run for hours without an event that a hook records.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_hours(24);

const NO_HOOKS: &str = "Restart Claude Code, and see whether /hooks lists inctx. No hook runs with \
                        --bare or --safe-mode, or before you trust the folder.";

const UPDATE: &str =
    "Update inctx. Until then its figures may be off for this Claude Code version.";

/// The latest few sessions on this machine, from which the checks of this file are made.
#[derive(Default)]
pub struct Recent {
    /// The latest session comes first.
    sessions: Vec<Overview>,
    errors: Vec<anyhow::Error>,
    /// When the client last wrote a transcript.
    client_active: Option<Timestamp>,
    /// When a hook last reported in those sessions.
    last_hook: Option<Timestamp>,
}

impl Recent {
    /// Reads the sessions. One that cannot be read becomes a warning of [`Self::drift`].
    pub fn read() -> Self {
        // The check of the state folder says why there is no list.
        let all = find::all().unwrap_or_default();
        let transcribed = all.iter().find(|target| target.transcript.is_some());
        let client_active = transcribed.and_then(|target| target.active.try_into().ok());
        let mut recent = Self { client_active, ..Self::default() };
        for target in all.iter().filter(|target| target.ledger.is_some()).take(SESSIONS_READ) {
            match recent.read_one(target) {
                Ok(overview) => recent.sessions.push(overview),
                Err(error) => recent.errors.push(error),
            }
        }
        recent
    }

    fn read_one(&mut self, target: &FoundSession) -> anyhow::Result<Overview> {
        let recording = Recording::read(target, &mut Survey::of)?;
        Overview::of(recording, &Prices::default(), |entry, _, _| {
            if entry.source == Witness::Hook {
                self.last_hook = self.last_hook.max(Some(entry.time));
            }
        })
    }

    /// How many of the recent sessions' requests the client's own record has borne out.
    pub fn records(&self) -> Option<Check> {
        let mut sum = State::default();
        sum.location.client = self.client().map(str::to_owned);
        for billing in self.sessions.iter().map(|session| &session.state().billing) {
            sum.billing.requests += billing.requests;
            sum.billing.verified += billing.verified;
            sum.billing.corrected += billing.corrected;
        }
        let told = verification(&sum)?;
        Some(if sum.billing.verified > 0 { RECORDS.ok(told) } else { RECORDS.info(told) })
    }

    /// The version of the client that wrote the latest of the sessions that name one.
    pub fn client(&self) -> Option<&str> {
        self.sessions.iter().find_map(|session| session.state().location.client.as_deref())
    }

    /// Says when a hook last ran, and warns if the client was in use long after that. `configured`
    /// is when the settings last changed, since a session before then proves nothing.
    pub fn last_event(&self, configured: Option<Timestamp>) -> Check {
        let last = self.last_hook;
        let told = last.map_or("no hook has reported yet".to_owned(), |time| {
            format!("the last hook event was {}", ago(time))
        });
        match (self.client_active, last.max(configured)) {
            (Some(active), Some(since)) if active.duration_since(since) > LONGEST_SILENCE => {
                let message = format!("{told}, but Claude Code was in use {}", ago(active));
                EVENTS.warn(message, NO_HOOKS)
            }
            _ if last.is_some() => EVENTS.ok(told),
            _ => EVENTS.info(format!("{told}; start Claude Code, or restart it")),
        }
    }

    /// Warns of each sign that the client writes something which we no longer understand.
    pub fn drift(&self) -> Vec<Check> {
        let unread = |error| DRIFT.warn(format!("{error:#}"), "That session cannot be shown.");
        let mut checks: Vec<_> = self.errors.iter().map(unread).collect();
        for session in &self.sessions {
            let about =
                |fault| DRIFT.warn(format!("session {}: {fault}", session.recording.id), UPDATE);
            checks.extend(faults(session).into_iter().map(about));
        }
        let compared =
            self.sessions.iter().filter(|session| session.recording.follows_transcript).count();
        if checks.is_empty() && compared > 0 {
            let sessions = plural(compared, "recent session");
            checks.push(DRIFT.ok(format!("hooks and transcript agree in {sessions}")));
        }
        if let Some(session) = self.sessions.iter().find(|session| was_never_saved(session)) {
            let id = &session.recording.id;
            let effect = "it shows no cost, and files restored by a compaction show as dropped";
            checks.push(
                DRIFT.info(format!("Claude Code saved no transcript of session {id}: {effect}")),
            );
        }
        checks
    }
}

/// Whether the client wrote no transcript, as with `--no-session-persistence`. A transcript that
/// has only been deleted since has left rows in the ledger.
fn was_never_saved(session: &Overview) -> bool {
    let state = session.state();
    let is_missing =
        state.location.transcript.as_ref().is_some_and(|path| !Path::new(path).exists());
    is_missing && state.position.last_row.is_none() && state.turns.count() > 1
}

fn faults(session: &Overview) -> Vec<String> {
    let state = session.state();
    let mut faults = Vec::new();
    if session.recording.unreadable_rows > 0 {
        let rows = plural(session.recording.unreadable_rows as usize, "transcript row");
        faults.push(format!("{rows} could not be understood"));
    }
    // A session that has just begun has written no message yet, so the first turn is exempt.
    let has_transcript =
        state.location.transcript.as_ref().is_some_and(|path| Path::new(path).is_file());
    if has_transcript && !session.recording.follows_transcript && state.turns.count() > 1 {
        faults.push("nothing in its transcript was understood".to_owned());
    }
    let version = state.location.client.as_deref().and_then(ClientVersion::parse);
    let may_be_a_subagents =
        !session.subagents.is_empty() && !version.is_some_and(ClientVersion::marks_subagent_loads);
    if state.expectations.withdrawn_loads > 0 && !may_be_a_subagents {
        let loads = plural(state.expectations.withdrawn_loads as usize, "load");
        faults.push(format!("hooks reported {loads} that the transcript never showed"));
    }
    faults
}
