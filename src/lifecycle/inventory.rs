//! The instruction files that a session's project has on disk.
//!
//! A project can have thousands, so the state keeps only a [`DiskIndex`] of them. Whoever needs
//! their paths and scopes folds the same events into an [`Inventory`].

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::event::{Event, FoundFile};
use super::hash::Hash;
use crate::instructions::Kind;

/// The instruction files that the session's walks have found on disk, by their paths.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    files: BTreeMap<String, FoundFile>,
    revision: u64,
}

impl Inventory {
    /// An inventory as it was saved.
    pub fn from_files(files: impl Iterator<Item = FoundFile>, revision: u64) -> Self {
        Self { files: files.map(|file| (file.path.clone(), file)).collect(), revision }
    }

    /// Equals [`DiskIndex::revision`] once both have seen the same events.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Adds the file that an event discovered, or removes the one that vanished.
    pub fn apply(&mut self, event: &Event) {
        self.revision = next_revision(self.revision, event);
        match event {
            Event::Discovered(file) => {
                self.files.insert(file.path.clone(), file.clone());
            }
            Event::Vanished { path } => {
                self.files.remove(path);
            }
            _ => {}
        }
    }

    /// What the last walk found of the file at this path.
    pub fn get(&self, path: &str) -> Option<&FoundFile> {
        self.files.get(path)
    }

    /// The files, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &FoundFile> {
        self.files.values()
    }

    /// The events for those of some files on disk that are new or have changed.
    pub fn news_of(&self, found: Vec<FoundFile>) -> Vec<Event> {
        let news = found.into_iter().filter(|file| self.get(&file.path) != Some(file));
        news.map(Event::Discovered).collect()
    }

    /// The events for the files that a whole walk no longer found.
    pub fn losses_of(&self, found: &[FoundFile]) -> Vec<Event> {
        let found: HashSet<_> = found.iter().map(|file| &file.path).collect();
        let lost = self.files.keys().filter(|path| !found.contains(path));
        lost.map(|path| Event::Vanished { path: path.clone() }).collect()
    }
}

/// The hash of each file's path, with its kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiskIndex {
    /// The files are sorted by hash.
    files: Vec<(Hash, Kind)>,
    pub revision: u64,
    pub is_surveyed: bool,
    /// The walk stopped at its limit.
    pub is_capped: bool,
}

impl DiskIndex {
    /// Adds the file that an event discovered, removes one that vanished, or notes the end of a
    /// walk.
    pub(super) fn apply(&mut self, event: &Event) {
        self.revision = next_revision(self.revision, event);
        match event {
            Event::Discovered(FoundFile { path, kind, .. }) => match self.position(path) {
                Ok(index) => self.files[index].1 = *kind,
                Err(index) => self.files.insert(index, (hash_of(path), *kind)),
            },
            Event::Vanished { path } => {
                if let Ok(index) = self.position(path) {
                    self.files.remove(index);
                }
            }
            Event::Surveyed { cut } => {
                self.is_surveyed = true;
                self.is_capped = *cut;
            }
            _ => {}
        }
    }

    /// The kind of the file at this path, if a walk has found one there.
    pub fn kind_of(&self, path: &str) -> Option<Kind> {
        self.position(path).ok().map(|index| self.files[index].1)
    }

    /// How many files of this kind are on disk.
    pub fn count(&self, kind: Kind) -> usize {
        self.files.iter().filter(|(_, known)| *known == kind).count()
    }

    /// The number of files that are known.
    pub fn len(&self) -> usize {
        self.files.len()
    }

    /// Whether no file is known to be on disk.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by_key(&hash_of(path), |(hash, _)| *hash)
    }
}

fn hash_of(path: &str) -> Hash {
    Hash(xxh3_64(path.as_bytes()))
}

fn next_revision(revision: u64, event: &Event) -> u64 {
    match event {
        Event::Discovered(file) => {
            let scope = file.folder.iter().chain(&file.globs).chain(&file.importer);
            let seed = revision ^ file.hash.0;
            scope
                .chain([&file.path])
                .fold(seed, |sum, text| xxh3_64_with_seed(text.as_bytes(), sum))
        }
        Event::Vanished { path } => xxh3_64_with_seed(path.as_bytes(), revision),
        _ => revision,
    }
}
