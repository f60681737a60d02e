//! Waits for sessions to change, at no cost while they do not.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::find::{self, Target};
use super::{Effort, Session};
use crate::lifecycle::{Event, What, reason};
use crate::sys::{dirs, write};

/// A turn's rows come in a burst, which is read once.
pub const SETTLE: Duration = Duration::from_millis(50);

/// A session that has just begun is among the ledgers that were written last.
const RECENT_LEDGERS: usize = 8;

/// Calls back when any ledger, or the chosen transcript, is written.
pub struct Changes {
    watcher: RecommendedWatcher,
    transcripts: Option<PathBuf>,
}

impl Changes {
    pub fn new(mut changed: impl FnMut() + Send + 'static) -> Result<Self> {
        let folder = dirs::sessions()?;
        let cannot = || format!("cannot watch {}", folder.display());
        write::create_private_dir(&folder).with_context(cannot)?;
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                // Reading a ledger is an event too, and must not wake its reader.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    changed();
                }
            })
            .with_context(cannot)?;
        watcher.watch(&folder, RecursiveMode::NonRecursive).with_context(cannot)?;
        Ok(Self { watcher, transcripts: None })
    }

    /// Watches the transcript's folder, since the file itself may be yet to come.
    pub fn watch_transcript(&mut self, transcript: Option<&str>) {
        let folder = transcript.and_then(|path| Path::new(path).parent());
        if folder != self.transcripts.as_deref() {
            if let Some(old) = self.transcripts.take() {
                let _ = self.watcher.unwatch(&old);
            }
            // Hooks still wake us if this fails, and the next call tries again.
            let is_watched =
                |folder: &&Path| self.watcher.watch(folder, RecursiveMode::NonRecursive).is_ok();
            self.transcripts = folder.filter(is_watched).map(Path::to_owned);
        }
    }
}

/// Records what a session's transcript has gained, and gives the transcript's path.
pub fn refresh(id: &str) -> Option<String> {
    let mut session = Session::open(id, None, Effort::LAST.patience);
    if session.has_lock() && session.catch_up(Effort::COMMAND) {
        session.commit();
    }
    session.state().transcript.clone()
}

/// The session that took this one's place, other than those `seen`: `/clear` starts a new one in the
/// same project. If `any_start`, so does a new launch or a fork.
pub fn successor(current: &Target, any_start: bool, seen: &[String]) -> Option<Target> {
    let ledger = crate::ledger::path_of(&current.id).ok()?;
    let first = find::opening(&ledger, |event| event.project.is_some())?;
    let follows = |other: &Target| {
        let opening =
            |is_wanted: fn(&Event) -> bool| find::opening(other.ledger.as_ref()?, is_wanted);
        let is_next = |start: Event| {
            let source = start.reason.as_deref().unwrap_or("");
            start.time >= first.time
                && (source == reason::CLEAR || (any_start && source != reason::COMPACT))
        };
        !seen.contains(&other.id)
            && opening(|event| event.project.is_some())
                .is_some_and(|own| own.project == first.project)
            && opening(|event| event.event == What::Started).is_some_and(is_next)
    };
    find::with_ledgers().ok()?.into_iter().take(RECENT_LEDGERS).find(follows)
}
