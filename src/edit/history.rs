//! Changes the files of one folder under a lock, after a snapshot, and in a way that can be undone.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;

use super::disk::{self, FileState};
use super::snapshot::{RunPhase, SavedFile, Transition, UndoSnapshot};
use super::tool::Tool;
use crate::sys::error::Hint;
use crate::sys::{draft, paths, write};

/// What is to become of one file. `None` stands for no file, so this also creates and deletes.
pub struct FileChange {
    /// The path from the history's root, with `/`.
    pub name: String,
    /// The bytes that the change was planned on. If the file holds others, nothing is changed.
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
    /// The modification time that the new file gets.
    pub modified: SystemTime,
}

/// The changes that one tool has made under one folder, as a row of numbered snapshots.
pub struct SnapshotHistory {
    pub(super) tool: &'static Tool,
    pub(super) root: PathBuf,
    snapshot_dir: PathBuf,
}

/// A history that no other run can use. The system frees the lock however the process ends.
pub struct LockedHistory<'a> {
    history: &'a SnapshotHistory,
    _lock: File,
}

/// The result of putting a snapshot back.
pub struct Restored {
    pub snapshot: UndoSnapshot,
    /// The files that somebody changed meanwhile, and that therefore stay as they are.
    pub left: Vec<String>,
}

impl SnapshotHistory {
    /// The history of `root`, which is a real path. Nothing is created yet.
    pub fn open(tool: &'static Tool, root: &Path) -> Result<Self> {
        Ok(Self::kept_in(&(tool.state_folder)()?, tool, root))
    }

    /// Like [`Self::open`], but the snapshots go under `state_folder`.
    pub fn kept_in(state_folder: &Path, tool: &'static Tool, root: &Path) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        Self { tool, root: root.to_owned(), snapshot_dir: state_folder.join(format!("{key:016x}")) }
    }

    /// Whether the snapshots would lie among the very files that they are to protect.
    pub fn lies_inside_its_root(&self) -> bool {
        paths::real(&self.snapshot_dir).starts_with(&self.root)
    }

    /// The newest snapshot that has not been undone.
    pub fn latest(&self) -> Result<Option<UndoSnapshot>> {
        UndoSnapshot::latest(&self.snapshot_dir, self.tool)
    }

    /// Whether an apply or an undo was started and has not finished.
    pub fn is_interrupted(&self) -> bool {
        matches!(self.latest(), Ok(Some(snapshot)) if snapshot.stage != RunPhase::Applied)
    }

    /// Keeps other runs out. It fails at once if one is under way.
    pub fn lock(&self) -> Result<LockedHistory<'_>> {
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(false);
        let lock = write::open_private(&self.snapshot_dir.join("lock"), &mut options, true)
            .with_context(|| {
                format!("cannot keep snapshots in {}", paths::spell(&self.snapshot_dir))
            })
            .hint("Nothing was changed. Set INCTX_STATE_DIR to a folder that you can write to.")?;
        match lock.try_lock() {
            Ok(()) => Ok(LockedHistory { history: self, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(anyhow!(
                "another `{}` is changing {}",
                self.tool.command,
                paths::spell(&self.root)
            ))
            .hint("Nothing was changed by this run. Try again when the other has ended."),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the snapshots"),
        }
    }

    /// Fails if undoing a finished run would overwrite what somebody has written since.
    pub(super) fn check_undoable(&self, snapshot: &UndoSnapshot) -> Result<()> {
        let newer = self.newer_files(snapshot);
        if snapshot.stage != RunPhase::Applied || newer.is_empty() {
            return Ok(());
        }
        let Tool { files_noun, run_noun, .. } = self.tool;
        let names = newer.join(", ");
        Err(anyhow!("undoing would overwrite newer {files_noun}: {names} changed after the {run_noun}"))
            .hint(format!(
                "Nothing was changed. Move them out of the folder and undo again, or copy what you need from {}.",
                paths::spell(&snapshot.copies())
            ))
    }

    /// The files that hold neither what the run found nor what it wrote.
    fn newer_files(&self, snapshot: &UndoSnapshot) -> Vec<String> {
        let mut newer = Vec::new();
        for file in &snapshot.files {
            if !self.read(&file.name).is_ok_and(|found| self.may_overwrite(file, found.as_ref())) {
                newer.push(file.name.clone());
            }
        }
        newer
    }

    /// Whether an undo loses nothing by writing over `found`. A missing file has nothing to lose.
    fn may_overwrite(&self, file: &SavedFile, found: Option<&FileState>) -> bool {
        self.tool.stamp == Some(&file.name) || found.is_none_or(|found| file.recognises(found))
    }

    /// The path of a file, unless the way to it leads through a link.
    fn path_of(&self, name: &str) -> Result<PathBuf> {
        if let Some(link) = disk::linked_parent(&self.root, name) {
            bail!("{} is a link", paths::spell(&link));
        }
        Ok(self.root.join(name))
    }

    fn read(&self, name: &str) -> Result<Option<FileState>> {
        let path = self.path_of(name)?;
        disk::read(&path).with_context(|| format!("cannot read {}", paths::spell(&path)))
    }

    fn put(
        &self,
        name: &str,
        content: Option<&FileState>,
        is_expected: impl Fn(Option<&FileState>) -> bool,
    ) -> Result<bool> {
        let path = self.path_of(name)?;
        disk::put(&path, content, is_expected)
            .with_context(|| format!("cannot write {}", paths::spell(&path)))
    }

    /// Compares a change with the disk, and adds what only the disk knows.
    fn transition(&self, change: FileChange) -> Result<Transition> {
        let FileChange { name, old, new, modified } = change;
        ensure!(self.tool.may_write(&name), "`{}` never writes {name}", self.tool.command);
        let before = self.read(&name)?;
        let is_as_planned = before.as_ref().map(|found| &found.bytes) == old.as_ref();
        ensure!(is_as_planned, "{name} has changed since the plan");
        let mode = before.as_ref().and_then(|found| found.mode);
        Ok(Transition { name, before, after: new.map(|bytes| FileState { bytes, modified, mode }) })
    }
}

impl LockedHistory<'_> {
    /// Makes all of the changes, in their order, or none. It returns the folder of the snapshot.
    ///
    /// A kill can stop it between any two, so put text in its new place before it leaves the old.
    pub fn apply(&self, changes: Vec<FileChange>, now: Timestamp) -> Result<PathBuf> {
        const AGAIN: &str =
            "Nothing was changed. Run the command again, for a plan that includes the change.";
        let history = self.history;
        if history.latest()?.is_some_and(|latest| latest.stage != RunPhase::Applied) {
            let command = history.tool.command;
            return Err(anyhow!("another `{command}` was interrupted meanwhile")).hint(AGAIN);
        }
        let transitions = changes.into_iter().map(|change| history.transition(change));
        let transitions = transitions.collect::<Result<Vec<_>>>().hint(AGAIN)?;
        let mut snapshot =
            UndoSnapshot::take(&history.snapshot_dir, &history.root, &transitions, now)
                .with_context(|| {
                    format!("cannot take a snapshot in {}", paths::spell(&history.snapshot_dir))
                })
                .hint("Nothing was changed.")?;

        if let Err(error) = self.write_all(&transitions) {
            let outcome = match self.restore(snapshot) {
                Ok(_) => "What had been written was rolled back.".to_owned(),
                Err(_) => {
                    format!("Run `{}` to roll back what was written.", history.tool.undo_command)
                }
            };
            return Err(error).hint(outcome);
        }
        for folder in self.folders_of(&snapshot) {
            disk::sync_folder(&folder);
        }
        snapshot.mark(RunPhase::Applied)?;
        Ok(snapshot.path)
    }

    fn write_all(&self, transitions: &[Transition]) -> Result<()> {
        for Transition { name, before, after } in transitions {
            let old_bytes = before.as_ref().map(|old| &old.bytes);
            let is_written = self
                .history
                .put(name, after.as_ref(), |found| found.map(|found| &found.bytes) == old_bytes)?;
            ensure!(is_written, "{name} has changed since the plan");
        }
        Ok(())
    }

    /// Rolls back an apply that was killed, or completes an undo that was.
    pub(super) fn recover(&self) -> Result<Option<Restored>> {
        match self.history.latest()? {
            Some(snapshot) if snapshot.stage != RunPhase::Applied => {
                self.restore(snapshot).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Takes back the run whose snapshot is the folder `shown`, if that is still the latest.
    pub fn undo(&self, shown: &Path) -> Result<Restored> {
        let Some(snapshot) = self.history.latest()?.filter(|latest| latest.path == shown) else {
            return Err(anyhow!("another `{}` has run meanwhile", self.history.tool.command))
                .hint("Nothing was changed. Run the command again.");
        };
        self.history.check_undoable(&snapshot)?;
        self.restore(snapshot)
    }

    fn restore(&self, mut snapshot: UndoSnapshot) -> Result<Restored> {
        let history = self.history;
        // Every copy is read first, so that a damaged one stops the undo before it has begun.
        let old_contents = snapshot.files.iter().map(|file| snapshot.old_content(file));
        let old_contents = old_contents.collect::<Result<Vec<_>>>()?;
        snapshot.mark(RunPhase::Undoing)?;

        let mut left = BTreeSet::from_iter(history.newer_files(&snapshot));
        for (file, old) in snapshot.files.iter().zip(&old_contents).rev() {
            // A file that stays as it is may link to the files that the run created.
            let may_be_needed =
                old.is_none() && !left.is_empty() && history.tool.stamp != Some(&file.name);
            if may_be_needed || left.contains(&file.name) {
                continue;
            }
            let is_untouched = history.read(&file.name).is_ok_and(|found| found == *old);
            if !is_untouched
                && !history
                    .put(&file.name, old.as_ref(), |found| history.may_overwrite(file, found))?
            {
                left.insert(file.name.clone());
            }
        }
        let folders = self.folders_of(&snapshot);
        for folder in &folders {
            draft::remove_abandoned(folder);
        }
        for folder in snapshot.new_folders.iter().rev() {
            // Removing fails, as it should, if the folder has come to hold anything else.
            if let Ok(path) = history.path_of(folder) {
                let _ = fs::remove_dir(path);
            }
        }
        for folder in &folders {
            disk::sync_folder(folder);
        }
        snapshot.mark(RunPhase::Undone)?;
        Ok(Restored { snapshot, left: left.into_iter().collect() })
    }

    /// The folders that hold the snapshot's files.
    fn folders_of(&self, snapshot: &UndoSnapshot) -> BTreeSet<PathBuf> {
        let files = snapshot.files.iter().filter_map(|file| self.history.path_of(&file.name).ok());
        files.map(|path| paths::folder_of(&path).to_owned()).collect()
    }
}
