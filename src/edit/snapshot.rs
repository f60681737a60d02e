//! A snapshot holds the old bytes of every file that one run changes, and how far that run got.
//!
//! [`UndoSnapshot`] is the format of `snapshot.json`, which later releases must read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::disk::{self, FileState};
use super::tool::{Tool, stays_inside};
use crate::sys::error::Hint;
use crate::sys::{draft, paths, read, write};

const VERSION: u64 = 1;
const MANIFEST: &str = "snapshot.json";
/// A snapshot is put together under this name, and gets its number only when it is whole.
const PARTIAL: &str = "partial";

/// One file as it is on the disk and as it is to be. `None` stands for no file.
pub struct Transition {
    pub name: String,
    pub before: Option<FileState>,
    pub after: Option<FileState>,
}

/// How far a run has got. One that is `Applying` or `Undoing` and holds no lock was killed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunPhase {
    Applying,
    Applied,
    Undoing,
    Undone,
}

/// The manifest of a snapshot, which lies beside the copies of the files.
#[derive(Serialize, Deserialize)]
pub struct UndoSnapshot {
    version: u64,
    /// The folder that was changed. It is there for people who look through old snapshots.
    dir: PathBuf,
    pub taken: Timestamp,
    #[serde(rename = "state")]
    pub stage: RunPhase,
    /// The files, in the order in which the run writes them.
    pub files: Vec<SavedFile>,
    /// The folders that the run makes, the outermost first.
    pub new_folders: Vec<String>,
    /// The snapshot's own folder.
    #[serde(skip)]
    pub path: PathBuf,
}

/// What a snapshot knows of one file.
#[derive(Serialize, Deserialize)]
pub struct SavedFile {
    pub name: String,
    /// This is `None` for a file that the run creates.
    pub before: Option<OldVersion>,
    /// The hash of what the run writes, or `None` for a file that it deletes.
    after: Option<String>,
}

/// Describes the copy of a file as it was before the run.
#[derive(Serialize, Deserialize)]
pub struct OldVersion {
    hash: String,
    modified: Timestamp,
    mode: Option<u32>,
}

impl SavedFile {
    fn of(transition: &Transition) -> Result<Self> {
        let before = match &transition.before {
            Some(old) => Some(OldVersion {
                hash: old.hash(),
                modified: old.modified.try_into()?,
                mode: old.mode,
            }),
            None => None,
        };
        let after = transition.after.as_ref().map(FileState::hash);
        Ok(Self { name: transition.name.clone(), before, after })
    }

    /// Whether this is what the run found or what it wrote.
    pub fn recognises(&self, content: &FileState) -> bool {
        let hash = content.hash();
        self.after.as_ref() == Some(&hash)
            || self.before.as_ref().is_some_and(|old| old.hash == hash)
    }
}

impl UndoSnapshot {
    /// Adds a snapshot to `snapshot_dir`, and returns only when it is safely on the disk.
    pub fn take(
        snapshot_dir: &Path,
        root: &Path,
        transitions: &[Transition],
        now: Timestamp,
    ) -> Result<Self> {
        let partial = snapshot_dir.join(PARTIAL);
        if partial.exists() {
            fs::remove_dir_all(&partial)?;
        }
        write::create_private_dir(&partial)?;
        let mut snapshot = Self {
            version: VERSION,
            dir: root.to_string_lossy().as_ref().into(),
            taken: now,
            stage: RunPhase::Applying,
            files: transitions.iter().map(SavedFile::of).collect::<Result<_>>()?,
            new_folders: missing_folders(root, transitions),
            path: partial,
        };
        snapshot.keep_copies(transitions)?;
        snapshot.mark(RunPhase::Applying)?;

        let number = numbers(snapshot_dir).last().map_or(1, |last| last + 1);
        let path = numbered(snapshot_dir, number);
        fs::rename(&snapshot.path, &path)?;
        disk::sync_folder(snapshot_dir);
        snapshot.path = path;
        Ok(snapshot)
    }

    fn keep_copies(&self, transitions: &[Transition]) -> Result<()> {
        let mut folders = BTreeSet::new();
        for Transition { name, before, .. } in transitions {
            let Some(old) = before else { continue };
            let copy = self.copies().join(name);
            let folder = paths::folder_of(&copy).to_owned();
            write::create_private_dir(&folder)?;
            disk::create(&copy, &FileState { mode: Some(draft::PRIVATE), ..old.clone() })?;
            folders.insert(folder);
        }
        for folder in folders {
            disk::sync_folder(&folder);
        }
        Ok(())
    }

    /// The newest snapshot in `snapshot_dir` that has not been undone.
    pub fn latest(snapshot_dir: &Path, tool: &Tool) -> Result<Option<Self>> {
        for number in numbers(snapshot_dir).into_iter().rev() {
            let path = numbered(snapshot_dir, number);
            let snapshot = Self::read(&path, tool)
                .with_context(|| format!("cannot use the snapshot {}", paths::spell(&path)))
                .hint(
                    "Nothing was changed. Use the inctx that wrote it, or move that folder away.",
                )?;
            if snapshot.stage != RunPhase::Undone {
                return Ok(Some(snapshot));
            }
        }
        Ok(None)
    }

    fn read(path: &Path, tool: &Tool) -> Result<Self> {
        let bytes = read::bytes(&path.join(MANIFEST), 64 * read::MIB)?;
        let value: serde_json::Value = serde_json::from_slice(&bytes)?;
        let version = &value["version"];
        ensure!(
            *version == VERSION,
            "it has format version {version}, and this inctx reads version {VERSION}"
        );
        let snapshot = Self { path: path.to_owned(), ..serde_json::from_value(value)? };
        for SavedFile { name, .. } in &snapshot.files {
            ensure!(tool.may_write(name), "it names {name}, which `{}` never writes", tool.command);
        }
        for folder in &snapshot.new_folders {
            ensure!(stays_inside(folder), "it names {folder}, which lies outside its folder");
        }
        Ok(snapshot)
    }

    /// Records on the disk that the run has reached this stage.
    pub fn mark(&mut self, stage: RunPhase) -> Result<()> {
        self.stage = stage;
        disk::kill_point();
        let manifest = self.path.join(MANIFEST);
        write::replace(&manifest, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", paths::spell(&manifest)))?;
        disk::kill_point();
        Ok(())
    }

    /// The folder that holds the copies of the old files.
    pub fn copies(&self) -> PathBuf {
        self.path.join("files")
    }

    /// What a file held before the run, or `None` if the run created it.
    pub fn old_content(&self, file: &SavedFile) -> Result<Option<FileState>> {
        let Some(old) = &file.before else { return Ok(None) };
        let path = self.copies().join(&file.name);
        let bytes =
            fs::read(&path).with_context(|| format!("cannot read {}", paths::spell(&path)))?;
        let content =
            FileState { bytes, modified: SystemTime::try_from(old.modified)?, mode: old.mode };
        ensure!(
            content.hash() == old.hash,
            "the snapshot's copy {} is damaged",
            paths::spell(&path)
        );
        Ok(Some(content))
    }
}

/// The folders under `root` that writing these files would make, the outermost first.
fn missing_folders(root: &Path, transitions: &[Transition]) -> Vec<String> {
    let mut missing = BTreeSet::new();
    for Transition { name, .. } in transitions {
        let parents = name.match_indices('/').map(|(at, _)| &name[..at]);
        missing.extend(parents.filter(|parent| !root.join(parent).exists()));
    }
    missing.into_iter().map(str::to_owned).collect()
}

fn numbered(snapshot_dir: &Path, number: u64) -> PathBuf {
    snapshot_dir.join(format!("{number:06}"))
}

/// The numbers of the snapshots, the oldest first.
fn numbers(snapshot_dir: &Path) -> Vec<u64> {
    let Ok(entries) = fs::read_dir(snapshot_dir) else { return Vec::new() };
    let names = entries.flatten().map(|entry| entry.file_name());
    let mut numbers: Vec<_> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}
