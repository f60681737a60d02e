//! Keeps the [`Inventory`] beside a session's checkpoint, since most runs do not need it.
//!
//! Judging an edit needs only the files of the folders above it. So a large inventory is also kept
//! in parts, by folder, and a redraw reads a few of them however many files the project has.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::store::{LAYOUT, Session};
use crate::instructions::Kind;
use crate::ledger::checkpoint::CheckpointFile;
use crate::lifecycle::{FoundFile, Hash, Inventory};

const WHOLE: &str = "inventory";
const PARTS: usize = 64;
/// Up to this many files, reading them all is as quick as opening some parts.
const MOST_FILES_WITHOUT_PARTS: usize = 100;

/// A [`FoundFile`] as a checkpoint holds it. Postcard cannot leave fields out, as the ledger does.
type CachedFile = (String, Kind, Option<String>, u64, Hash, bool, Option<String>, Vec<String>);

impl Session {
    /// The files on disk that the ledger knows.
    pub(super) fn inventory(&mut self) -> Rc<Inventory> {
        let revision = self.state().disk.revision;
        self.inventory.take_if(|inventory| inventory.revision() != revision);
        if self.inventory.is_none() {
            let inventory = match self.load_files(WHOLE) {
                Some(files) => Inventory::from_files(files.into_iter(), revision),
                None => {
                    let mut inventory = Inventory::default();
                    self.for_each_entry(|entry| inventory.apply(&entry.event));
                    self.save_inventory(&inventory);
                    inventory
                }
            };
            self.inventory = Some(Rc::new(inventory));
        }
        self.inventory.clone().unwrap_or_default()
    }

    /// An inventory that has at least the files which govern a folder above one of these paths.
    pub(super) fn inventory_above(&mut self, paths: &[String]) -> Rc<Inventory> {
        let disk = &self.state().disk;
        if self.inventory.is_some() || disk.len() <= MOST_FILES_WITHOUT_PARTS {
            return self.inventory();
        }
        let folders = paths.iter().flat_map(|path| Path::new(path).ancestors());
        let parts: BTreeSet<_> = folders.map(part_of).collect();
        let mut files = Vec::new();
        for part in parts {
            match self.load_files(&name_of(part)) {
                Some(of_part) => files.extend(of_part),
                None => return self.inventory(),
            }
        }
        Rc::new(Inventory::from_files(files.into_iter(), disk.revision))
    }

    /// Writes the inventory to its own cache file.
    pub(super) fn save_inventory(&self, inventory: &Inventory) {
        let files: Vec<_> = inventory.files().collect();
        self.save_files(WHOLE, inventory.revision(), &files);
        if files.len() <= MOST_FILES_WITHOUT_PARTS {
            return;
        }
        let mut parts = vec![Vec::new(); PARTS];
        for file in files {
            if let Some(folder) = &file.folder {
                parts[part_of(Path::new(folder))].push(file);
            }
        }
        for (part, files) in parts.iter().enumerate() {
            self.save_files(&name_of(part), inventory.revision(), files);
        }
    }

    /// The files saved under this name, or `None` if there are none or the inventory has changed since.
    fn load_files(&self, name: &str) -> Option<Vec<FoundFile>> {
        let revision = self.state().disk.revision;
        if revision == 0 {
            return Some(Vec::new());
        }
        let (saved_revision, files): (u64, Vec<CachedFile>) = self.cache_file(name).load(LAYOUT)?;
        (saved_revision == revision).then(|| files.into_iter().map(restored).collect())
    }

    fn save_files(&self, name: &str, revision: u64, files: &[&FoundFile]) {
        let files: Vec<_> = files.iter().copied().map(saved).collect();
        self.cache_file(name).save(&(revision, files), LAYOUT);
    }

    fn cache_file(&self, name: &str) -> CheckpointFile {
        if self.has_checkpoints {
            CheckpointFile::named(&self.id, name)
        } else {
            CheckpointFile::default()
        }
    }
}

/// Only the folder's own name counts, so that two spellings of the path to it give one part.
fn part_of(folder: &Path) -> usize {
    let name = folder.file_name().unwrap_or_default();
    xxh3_64(name.as_encoded_bytes()) as usize % PARTS
}

fn name_of(part: usize) -> String {
    format!("{WHOLE}-{part}")
}

fn saved(file: &FoundFile) -> CachedFile {
    let FoundFile { path, kind, importer, tokens, hash, cut, folder, globs, .. } = file.clone();
    (path, kind, importer, tokens, hash, cut, folder, globs)
}

fn restored((path, kind, importer, tokens, hash, cut, folder, globs): CachedFile) -> FoundFile {
    FoundFile { path, kind, importer, tokens, hash, launch: folder.is_none(), cut, folder, globs }
}
