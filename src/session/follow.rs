//! Waits for sessions to change, at no cost while they do not, and tells which one to show.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::budget::Budget;
use super::find::{self, FoundSession};
use super::store::Session;
use crate::client::transcript;
use crate::ledger;
use crate::lifecycle::{Entry, Event, reason};
use crate::sys::lines::Lines;
use crate::sys::stamp::Stamp;
use crate::sys::{dirs, paths, read, write};

/// A turn's rows come in a burst, which is read once.
pub const SETTLE: Duration = Duration::from_millis(50);

/// `/clear` ends one session and starts the next within this time.
const CLEAR_TAKES: SignedDuration = SignedDuration::from_secs(10);
/// A ledger's `ended` line is followed by no more than its last bills.
const ENDING_BYTES: u64 = 256 << 10;

/// Calls back when any ledger, or a chosen transcript, is written.
pub struct WriteWatcher {
    watcher: RecommendedWatcher,
    transcripts: Vec<PathBuf>,
}

impl WriteWatcher {
    /// Starts to watch the ledgers' folder, and calls `changed` on another thread at each write.
    pub fn new(mut changed: impl FnMut() + Send + 'static) -> Result<Self> {
        let folder = dirs::sessions()?;
        let cannot = || format!("cannot watch {}", paths::spell(&folder));
        write::create_private_dir(&folder).with_context(cannot)?;
        // Opening a ledger is an event too, and must not wake its reader.
        let writes = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher =
            RecommendedWatcher::new(move |_| changed(), writes).with_context(cannot)?;
        watcher.watch(&folder, RecursiveMode::NonRecursive).with_context(cannot)?;
        Ok(Self { watcher, transcripts: Vec::new() })
    }

    /// Watches a transcript and its subagents', in place of the last ones. They may be yet to come,
    /// and so may their folders, for which the nearest one above stands in.
    pub fn watch_transcript(&mut self, main: Option<&Path>) {
        let subagent = main.and_then(|main| transcript::subagent_file(main, ""));
        let folders = || -> Vec<_> {
            let files = main.into_iter().chain(subagent.as_deref());
            files.filter_map(|file| file.ancestors().find(|above| above.is_dir())).collect()
        };
        // A folder can be made just before the one above it is watched.
        let mut watched = None;
        while watched != Some(folders()) {
            self.watch_only(watched.insert(folders()));
        }
    }

    fn watch_only(&mut self, folders: &[&Path]) {
        for old in self.transcripts.extract_if(.., |old| !folders.contains(&old.as_path())) {
            let _ = self.watcher.unwatch(&old);
        }
        for &folder in folders {
            // Hooks still wake us if this fails, and the next call tries again.
            if !self.transcripts.iter().any(|known| known == folder)
                && self.watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.transcripts.push(folder.to_owned());
            }
        }
    }
}

/// Records what a session's transcript has gained, and gives the transcript's path.
pub fn refresh(id: &str) -> Option<PathBuf> {
    let mut session = Session::open(id, None, Budget::LAST.lock_timeout);
    if session.has_lock() && session.catch_up(Budget::COMMAND) {
        session.commit();
    }
    session.transcript_path()
}

/// Moves from one session to the next, as the client starts them.
pub struct Follower {
    folder: PathBuf,
    /// The user named the session, so only its own `/clear` leads away from it.
    is_pinned: bool,
    /// How far each ledger has been looked through for a start.
    seen: HashMap<String, u64>,
    /// The sessions that `/clear` has just started. The old one's end may be recorded later.
    cleared: Vec<(FoundSession, Timestamp)>,
}

impl Follower {
    /// Only sessions that start from now on are moved to.
    pub fn new(folder: &Path, is_pinned: bool) -> Result<Self> {
        let length = |entry: ledger::SessionFile| (entry.id, Stamp::of(&entry.path).len);
        let seen = ledger::list()?.into_iter().map(length).collect();
        Ok(Self { folder: folder.to_owned(), is_pinned, seen, cleared: Vec::new() })
    }

    /// The session to show in place of `current`, if there is one now.
    pub fn next(&mut self, current: Option<&FoundSession>) -> Result<Option<FoundSession>> {
        let starts = self.new_starts()?;
        let Some(current) = current else {
            return Ok(find::of_project(&self.folder)?.into_iter().next());
        };
        let others = starts.into_iter().filter(|(target, _)| target.id != current.id);
        if !self.is_pinned {
            let started: Vec<_> = others.map(|(target, _)| target.id).collect();
            let here =
                if started.is_empty() { Vec::new() } else { find::of_project(&self.folder)? };
            return Ok(here.into_iter().find(|target| started.contains(&target.id)));
        }
        for (target, start) in others.filter(|(_, start)| starts_by(start, reason::CLEAR)) {
            self.cleared.retain(|(_, time)| start.time.duration_since(*time) <= CLEAR_TAKES);
            self.cleared.push((target, start.time));
        }
        Ok(self.take_heir_of(current))
    }

    fn take_heir_of(&mut self, current: &FoundSession) -> Option<FoundSession> {
        let ledger = ledger::path_of(&current.id).ok().filter(|_| !self.cleared.is_empty())?;
        let ending = Stamp::of(&ledger).len.saturating_sub(ENDING_BYTES);
        let ended = last_entry(&ledger, ending, |entry| entry.event == Event::Ended)?.0?.time;
        let heir = self.cleared.iter().position(|(target, started)| {
            started.duration_since(ended).abs() <= CLEAR_TAKES
                && target.project() == current.project()
        })?;
        Some(self.cleared.remove(heir).0)
    }

    /// The sessions that have been launched, resumed, forked or cleared into since the last look.
    fn new_starts(&mut self) -> Result<Vec<(FoundSession, Entry)>> {
        let is_start = |entry: &Entry| {
            matches!(entry.event, Event::Started { .. }) && !starts_by(entry, reason::COMPACT)
        };
        let mut starts = Vec::new();
        for target in find::with_ledgers()? {
            let seen = self.seen.entry(target.id.clone()).or_default();
            let grown = target.ledger.as_deref().filter(|path| Stamp::of(path).len != *seen);
            if let Some((start, end)) = grown.and_then(|path| last_entry(path, *seen, is_start)) {
                *seen = end;
                starts.extend(start.map(|start| (target, start)));
            }
        }
        Ok(starts)
    }
}

fn starts_by(entry: &Entry, why: &str) -> bool {
    matches!(&entry.event, Event::Started { reason } if reason == why)
}

/// The last wanted entry after an offset, and the end of the last whole line.
fn last_entry(
    ledger: &Path,
    from: u64,
    is_wanted: impl Fn(&Entry) -> bool,
) -> Option<(Option<Entry>, u64)> {
    let (file, metadata) = read::open_regular(ledger).ok()?;
    let (mut lines, mut last) = (Lines::new(&file, from, metadata.len()).ok()?, None);
    while let Some(line) = lines.next_line().ok()? {
        let entry = line.bytes.and_then(|line| ledger::parse_line(line).ok()?);
        last = entry.filter(&is_wanted).or(last);
    }
    Some((last, lines.mark().offset))
}
