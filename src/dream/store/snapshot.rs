//! Snapshots: the old bytes of every file that an apply touches, and how far it got.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::disk::{self, Content};
use super::{Change, STAMP};
use crate::dream::memory::is_note_name;
use crate::sys::error::Hint;
use crate::sys::{read, write};

const VERSION: u64 = 1;
const MANIFEST: &str = "snapshot.json";
/// Where a snapshot is put together. It gets its number only when it is whole.
const PARTIAL: &str = "partial";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Applying,
    Applied,
    Undoing,
    Undone,
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    version: u64,
    dir: PathBuf,
    pub taken: Timestamp,
    pub state: State,
    /// In the order in which the apply writes them.
    pub files: Vec<Record>,
    /// Subfolders that the apply makes, outermost first.
    pub new_folders: Vec<String>,
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// None for a file that the apply creates.
    pub before: Option<Before>,
    /// The hash of what the apply writes; none for a file that it deletes.
    pub after: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Before {
    pub hash: String,
    modified: Timestamp,
    mode: Option<u32>,
}

impl Snapshot {
    /// Stores the files in `shelf` and returns only when they are safely on the disk.
    pub fn take(shelf: &Path, dir: &Path, changes: &[Change], now: Timestamp) -> Result<Self> {
        let partial = shelf.join(PARTIAL);
        if partial.exists() {
            fs::remove_dir_all(&partial)?;
        }
        write::create_private_dir(&partial)?;
        let (mut files, mut new_folders) = (Vec::new(), Vec::new());
        let mut folders = std::collections::BTreeSet::from([partial.clone()]);
        for Change { name, before, after } in changes {
            if let Some(old) = before {
                let copy = partial.join("files").join(name);
                let folder = copy.parent().unwrap_or(&partial);
                write::create_private_dir(folder)?;
                folders.insert(folder.to_owned());
                disk::create(&copy, &Content { mode: Some(0o600), ..old.clone() })?;
            }
            for folder in name.match_indices('/').map(|(at, _)| name[..at].to_owned()) {
                if !dir.join(&folder).exists() && !new_folders.contains(&folder) {
                    new_folders.push(folder);
                }
            }
            let record = |old: &Content| -> Result<_> {
                Ok(Before { hash: old.hash(), modified: old.modified.try_into()?, mode: old.mode })
            };
            let before = before.as_ref().map(record).transpose()?;
            files.push(Record {
                name: name.clone(),
                before,
                after: after.as_ref().map(Content::hash),
            });
        }
        let (state, dir) = (State::Applying, dir.to_string_lossy().as_ref().into());
        let mut snapshot =
            Self { version: VERSION, dir, taken: now, state, files, new_folders, path: partial };
        snapshot.mark(State::Applying)?;
        folders.iter().for_each(|folder| disk::sync_folder(folder));

        let number = numbers(shelf).last().map_or(1, |last| last + 1);
        let path = numbered(shelf, number);
        fs::rename(&snapshot.path, &path)?;
        disk::sync_folder(shelf);
        snapshot.path = path;
        Ok(snapshot)
    }

    /// The newest snapshot that has not been undone.
    pub fn latest(shelf: &Path) -> Result<Option<Self>> {
        for number in numbers(shelf).into_iter().rev() {
            let path = numbered(shelf, number);
            let snapshot = Self::read(&path)
                .with_context(|| format!("cannot use the snapshot {}", path.display()))
                .hint(
                    "Nothing was changed. Use the inctx that wrote it, or move that folder away.",
                )?;
            if snapshot.state != State::Undone {
                return Ok(Some(snapshot));
            }
        }
        Ok(None)
    }

    fn read(path: &Path) -> Result<Self> {
        let value: serde_json::Value =
            serde_json::from_slice(&read::bytes(&path.join(MANIFEST), 64 * read::MIB)?)?;
        let version = &value["version"];
        ensure!(
            *version == VERSION,
            "it has format version {version}, and this inctx reads version {VERSION}"
        );
        let snapshot = Self { path: path.to_owned(), ..serde_json::from_value(value)? };
        let files =
            snapshot.files.iter().map(|record| record.name.clone()).filter(|name| name != STAMP);
        let mut names =
            files.chain(snapshot.new_folders.iter().map(|folder| format!("{folder}/note.md")));
        match names.find(|name| !is_note_name(name)) {
            Some(name) => Err(anyhow!("it names {name}, which is no note in the memory folder")),
            None => Ok(snapshot),
        }
    }

    pub fn mark(&mut self, state: State) -> Result<()> {
        self.state = state;
        disk::step();
        let manifest = self.path.join(MANIFEST);
        write::replace(&manifest, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", manifest.display()))?;
        disk::step();
        Ok(())
    }

    /// What a file held before the apply.
    pub fn content(&self, record: &Record) -> Result<Option<Content>> {
        let Some(before) = &record.before else { return Ok(None) };
        let path = self.path.join("files").join(&record.name);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let content =
            Content { bytes, modified: SystemTime::try_from(before.modified)?, mode: before.mode };
        ensure!(content.hash() == before.hash, "the snapshot's copy {} is damaged", path.display());
        Ok(Some(content))
    }
}

fn numbered(shelf: &Path, number: u64) -> PathBuf {
    shelf.join(format!("{number:06}"))
}

fn numbers(shelf: &Path) -> Vec<u64> {
    let entries = fs::read_dir(shelf).into_iter().flatten().flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}
