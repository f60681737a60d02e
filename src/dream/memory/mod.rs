//! The memory folder as a value. Plans are worked out on copies of it, away from the disk.

pub mod index;
pub mod links;
pub mod note;
pub mod outline;
mod read;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use note::Note;
pub use read::{MAX_NOTE_BYTES, is_note_name, linked_parent};

pub const INDEX: &str = "MEMORY.md";

#[derive(Clone, Debug)]
pub struct Memory {
    /// The folder's real path.
    pub dir: PathBuf,
    /// The repository that the notes speak of.
    pub project: PathBuf,
    files: BTreeMap<String, Rc<Note>>,
}

impl Memory {
    pub fn empty(dir: PathBuf, project: PathBuf) -> Self {
        Self { dir, project, files: BTreeMap::new() }
    }

    /// The notes and the index, by name.
    pub fn files(&self) -> impl Iterator<Item = &Note> {
        self.files.values().map(Rc::as_ref)
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.files().filter(|note| note.name != INDEX)
    }

    pub fn index(&self) -> Option<&Note> {
        self.get(INDEX)
    }

    pub fn get(&self, name: &str) -> Option<&Note> {
        self.files.get(name).map(Rc::as_ref)
    }

    pub fn put(&mut self, note: Note) {
        self.files.insert(note.name.clone(), Rc::new(note));
    }

    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    pub fn line_count(&self) -> usize {
        self.files().map(Note::line_count).sum()
    }

    /// The names of the files whose text differs in `other`, or that only one of the two has.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let text = |memory: &'a Self, name: &str| memory.get(name).map(|note| &note.text);
        let added = other.files.keys().filter(|name| self.get(name).is_none());
        let names = self.files.keys().filter(|name| text(self, name) != text(other, name));
        let mut names: Vec<_> = names.chain(added).map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// Whether a link that names no note still leads somewhere: to a file of the repository,
    /// or to one here that is not read as a note.
    fn exists_elsewhere(&self, name: &str) -> bool {
        let here = self.dir.join(name);
        let is_hidden = !is_note_name(name) || read::linked_parent(&self.dir, name).is_some();
        let there = self.project.join(name);
        is_hidden && here.exists() || !there.starts_with(&self.dir) && there.exists()
    }

    /// Why no note may be written under this name.
    pub fn refusal(&self, name: &str) -> Option<String> {
        if !is_note_name(name) {
            return Some("it is not the relative path of a note inside the memory folder".into());
        }
        if let Some(parent) = read::linked_parent(&self.dir, name) {
            return Some(format!("{} is a link", parent.display()));
        }
        match self.get(name) {
            Some(note) => note.locked.clone(),
            None => {
                let is_taken = self.dir.join(name).symlink_metadata().is_ok();
                is_taken.then(|| "something that is not a note has that name".into())
            }
        }
    }
}
