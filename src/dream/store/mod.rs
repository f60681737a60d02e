//! The only code that changes a memory folder: under a lock, after a snapshot, and reversibly.

mod disk;
mod snapshot;

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{SignedDuration, Timestamp};

use super::memory::{INDEX, Memory, Note};
use crate::sys::error::Hint;
use crate::sys::{paths, read, write};
use disk::Content;
use snapshot::Record;
pub use snapshot::{Snapshot, State};

/// Holds the time of the last apply, in UTC.
pub const STAMP: &str = ".last-dream";

pub struct Change {
    name: String,
    before: Option<Content>,
    after: Option<Content>,
}

/// The snapshots of one memory folder.
pub struct Store {
    dir: PathBuf,
    shelf: PathBuf,
}

/// A store that no other run can use. The system frees it when the process ends, however it ends.
pub struct Locked<'a> {
    store: &'a Store,
    _lock: File,
}

/// What putting a snapshot back did.
pub struct Restored {
    pub snapshot: Snapshot,
    /// Files that somebody changed meanwhile, and that stay as they are.
    pub left: Vec<String>,
}

pub fn last_dream(dir: &Path) -> Option<Timestamp> {
    read::text(&dir.join(STAMP), read::MIB).ok()?.content.trim().parse().ok()
}

pub fn is_stamp_current(dir: &Path, now: Timestamp) -> bool {
    last_dream(dir)
        .is_some_and(|last| now.duration_since(last).abs() < SignedDuration::from_hours(24))
}

impl Store {
    /// `dreams` holds a shelf of snapshots for each memory folder. Nothing is created yet.
    pub fn new(dreams: &Path, dir: &Path) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64(dir.as_os_str().as_encoded_bytes());
        Self { dir: dir.to_owned(), shelf: dreams.join(format!("{key:016x}")) }
    }

    pub fn latest(&self) -> Result<Option<Snapshot>> {
        Snapshot::latest(&self.shelf)
    }

    /// Whether an apply or an undo was started and not finished.
    pub fn is_interrupted(&self) -> bool {
        self.latest().ok().flatten().is_some_and(|snapshot| snapshot.state != State::Applied)
    }

    pub fn lock(&self) -> Result<Locked<'_>> {
        if paths::real(&self.shelf).starts_with(&self.dir) {
            return Err(anyhow!("snapshots would lie inside {}", self.dir.display()))
                .hint("Nothing was changed. Set INCTX_STATE_DIR to a folder outside it.");
        }
        let open = || {
            write::create_private_dir(&self.shelf)
                .and_then(|()| disk::open_lock(&self.shelf.join("lock")))
        };
        let lock = open()
            .with_context(|| format!("cannot keep snapshots in {}", self.shelf.display()))
            .hint("Nothing was changed. Set INCTX_STATE_DIR to a folder that you can write to.")?;
        match lock.try_lock() {
            Ok(()) => Ok(Locked { store: self, _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(anyhow!("another `inctx dream` is changing {}", self.dir.display()))
                    .hint("Nothing was changed by this run. Try again when the other has ended.")
            }
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the snapshots"),
        }
    }

    pub fn refuse_newer(&self, snapshot: &Snapshot) -> Result<()> {
        let newer = self.newer(snapshot);
        if newer.is_empty() {
            return Ok(());
        }
        let old = snapshot.path.join("files");
        Err(anyhow!("undoing would overwrite newer notes: {} changed after the dream", newer.join(", ")))
            .hint(format!("Nothing was changed. Move them out of the folder and undo again, or copy what you need from {}.", old.display()))
    }

    /// The files that hold neither what the apply found nor what it wrote. A missing one is none:
    /// bringing it back overwrites nothing.
    fn newer(&self, snapshot: &Snapshot) -> Vec<String> {
        let is_newer = |record: &&Record| match disk::read(&self.dir, &record.name) {
            Ok(found) => !record.knows(found.map(|found| found.hash()).as_deref()),
            Err(_) => true,
        };
        snapshot.files.iter().filter(is_newer).map(|record| record.name.clone()).collect()
    }
}

impl Record {
    fn knows(&self, hash: Option<&str>) -> bool {
        hash.is_none()
            || self.name == STAMP
            || hash == self.after.as_deref()
            || hash == self.before.as_ref().map(|before| before.hash.as_str())
    }
}

impl Locked<'_> {
    /// Rolls back an apply that was killed, or completes an undo that was.
    pub fn recover(&self) -> Result<Option<Restored>> {
        let unfinished = self.store.latest()?.filter(|snapshot| snapshot.state != State::Applied);
        unfinished.map(|snapshot| self.restore(snapshot)).transpose()
    }

    /// Turns the folder from `before` into `after` and stamps it, or leaves it as it was.
    pub fn apply(&self, before: &Memory, after: &Memory, now: Timestamp) -> Result<Snapshot> {
        const AGAIN: &str =
            "Nothing was changed. Run the command again, for a plan that includes the change.";
        let Store { dir, shelf } = self.store;
        if self.store.latest()?.is_some_and(|latest| latest.state != State::Applied) {
            return Err(anyhow!("another `inctx dream` was interrupted meanwhile")).hint(AGAIN);
        }
        let changes = changes(before, after, now).hint(AGAIN)?;
        let mut snapshot = Snapshot::take(shelf, dir, &changes, now)
            .with_context(|| format!("cannot take a snapshot in {}", shelf.display()))
            .hint("Nothing was changed.")?;
        let write = |change: &Change| {
            let found = change.before.as_ref().map(Content::hash);
            let is_written = disk::put(dir, &change.name, change.after.as_ref(), |hash| {
                hash == found.as_deref()
            })?;
            ensure!(is_written, "{} has changed since the plan", change.name);
            Ok(())
        };
        if let Err(error) = changes.iter().try_for_each(write) {
            let outcome = match self.restore(snapshot) {
                Ok(_) => "What had been written was rolled back.",
                Err(_) => "Run `inctx dream undo` to roll back what was written.",
            };
            return Err(error).hint(outcome);
        }
        self.sync(&snapshot);
        snapshot.mark(State::Applied)?;
        Ok(snapshot)
    }

    /// Takes back an apply, unless that would overwrite newer notes.
    pub fn undo(&self, shown: &Snapshot) -> Result<Restored> {
        let latest = self.store.latest()?.filter(|latest| latest.path == shown.path);
        let snapshot = latest
            .context("another `inctx dream` has run meanwhile")
            .hint("Nothing was changed. Run the command again.")?;
        if snapshot.state == State::Applied {
            self.store.refuse_newer(&snapshot)?;
        }
        self.restore(snapshot)
    }

    fn restore(&self, mut snapshot: Snapshot) -> Result<Restored> {
        let dir = &self.store.dir;
        let contents: Vec<_> =
            snapshot.files.iter().map(|record| snapshot.content(record)).collect::<Result<_>>()?;
        snapshot.mark(State::Undoing)?;
        let mut left: BTreeSet<_> = self.store.newer(&snapshot).into_iter().collect();
        for (record, content) in snapshot.files.iter().zip(&contents).rev() {
            disk::clear_temporary(dir, &record.name);
            // A file that stays as it is may rely on the notes that the apply made.
            let is_needed = content.is_none() && !left.is_empty() && record.name != STAMP;
            let is_untouched =
                || disk::read(dir, &record.name).is_ok_and(|found| found == *content);
            if is_needed || left.contains(&record.name) || is_untouched() {
                continue;
            }
            if !disk::put(dir, &record.name, content.as_ref(), |hash| record.knows(hash))? {
                left.insert(record.name.clone());
            }
        }
        for folder in snapshot.new_folders.iter().rev() {
            // It stays if it has come to hold anything else.
            let _ = fs::remove_dir(dir.join(folder));
        }
        self.sync(&snapshot);
        snapshot.mark(State::Undone)?;
        Ok(Restored { snapshot, left: left.into_iter().collect() })
    }

    fn sync(&self, snapshot: &Snapshot) {
        let folder = |record: &Record| Some(self.store.dir.join(&record.name).parent()?.to_owned());
        let folders: BTreeSet<_> = snapshot.files.iter().filter_map(folder).collect();
        folders.iter().for_each(|folder| disk::sync_folder(folder));
    }
}

/// The writes that lead from one folder to the other, ordered so that text arrives in its new
/// place before it leaves the old one: new notes, grown notes, shrunk ones, the index, deletions.
fn changes(before: &Memory, after: &Memory, now: Timestamp) -> Result<Vec<Change>> {
    let mut names = before.differences(after);
    names.sort_by_key(|name| match (before.get(name), after.get(name)) {
        _ if *name == INDEX => 3,
        (None, _) => 0,
        (Some(old), Some(new)) => 1 + u8::from(new.text.len() < old.text.len()),
        (_, None) => 4,
    });
    let mut changes = Vec::new();
    for name in names {
        if let Some(refusal) = before.refusal(name) {
            bail!("{name} cannot be changed: {refusal}");
        }
        let found = disk::read(&before.dir, name)?;
        let is_as_planned =
            found.as_ref().map(|found| &found.bytes) == before.get(name).map(Note::bytes).as_ref();
        ensure!(is_as_planned, "{name} has changed since the plan");
        let mode = found.as_ref().and_then(|found| found.mode);
        let content = |note: &Note| Content { bytes: note.bytes(), modified: note.modified, mode };
        changes.push(Change {
            name: name.to_owned(),
            before: found,
            after: after.get(name).map(content),
        });
    }
    // A stamp that is a link is left alone, and fails its check.
    if let Ok(found) = disk::read(&before.dir, STAMP) {
        let bytes = format!("{}\n", now.strftime("%Y-%m-%dT%H:%M:%SZ")).into_bytes();
        let stamp = Content {
            bytes,
            modified: now.try_into()?,
            mode: found.as_ref().and_then(|found| found.mode),
        };
        changes.push(Change { name: STAMP.into(), before: found, after: Some(stamp) });
    }
    Ok(changes)
}
