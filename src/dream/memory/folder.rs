//! The files of a memory folder, and which names may be written in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::note::Note;
use crate::edit::{diff, linked_parent};
use crate::sys::paths;

/// The name of the file that the client loads at launch.
pub const INDEX: &str = "MEMORY.md";
const INSTRUCTION_NAMES: [&str; 3] = ["claude.md", "claude.local.md", "agents.md"];

/// The notes of one folder and their index. A clone is cheap, because it shares the notes.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The folder's real path.
    pub dir: PathBuf,
    /// The project that the notes speak of.
    pub project: PathBuf,
    files: BTreeMap<String, Rc<Note>>,
}

impl Memory {
    /// A folder with no files.
    pub fn empty(dir: PathBuf, project: PathBuf) -> Self {
        Self { dir, project, files: BTreeMap::new() }
    }

    /// The notes and the index, in the order of their names.
    pub fn files(&self) -> impl Iterator<Item = &Note> {
        self.files.values().map(Rc::as_ref)
    }

    /// The files other than the index.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.files().filter(|note| note.name != INDEX)
    }

    /// `MEMORY.md`, if the folder has one.
    pub fn index(&self) -> Option<&Note> {
        self.get(INDEX)
    }

    /// The file with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Note> {
        self.files.get(name).map(Rc::as_ref)
    }

    /// Adds a file, or replaces the one of its name.
    pub fn put(&mut self, note: Note) {
        self.files.insert(note.name.clone(), Rc::new(note));
    }

    /// Takes a file out of this copy of the folder.
    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    /// The lines of all files together.
    pub fn line_count(&self) -> usize {
        self.files().map(Note::line_count).sum()
    }

    /// The names of the files whose text differs in `other`, or that only one of the two has.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let changed = self.files.keys().filter(|name| self.text(name) != other.text(name));
        let added = other.files.keys().filter(|name| self.get(name).is_none());
        let mut names: Vec<_> = changed.chain(added).map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// The diffs of every file that differs in `after`.
    pub fn diff(&self, after: &Self) -> String {
        let names = self.differences(after).into_iter();
        names.map(|name| diff::of_file(name, self.text(name), after.text(name))).collect()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.get(name).map(|note| note.text.as_str())
    }

    /// Whether a link that names no note still leads somewhere: to a file of the project, or to a
    /// file here that is not read as a note.
    pub(super) fn exists_elsewhere(&self, name: &str) -> bool {
        let is_unread = !is_note_name(name) || linked_parent(&self.dir, name).is_some();
        if is_unread && self.dir.join(name).exists() {
            return true;
        }
        let in_project = self.project.join(name);
        !in_project.starts_with(&self.dir) && in_project.exists()
    }

    /// Why no note may be written under this name, if there is a reason.
    pub fn refusal(&self, name: &str) -> Option<String> {
        if !is_note_name(name) {
            return Some("it is not the relative path of a note inside the memory folder".into());
        }
        if let Some(parent) = linked_parent(&self.dir, name) {
            return Some(format!("{} is a link", paths::spell(&parent)));
        }
        if let Some(note) = self.get(name) {
            return note.locked.clone();
        }
        let is_taken = self.dir.join(name).symlink_metadata().is_ok();
        is_taken.then(|| "something that is not a note has that name".into())
    }
}

/// Whether this is a relative `.md` path that is not hidden and names no instruction file.
pub fn is_note_name(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default().to_lowercase();
    name.split('/').all(is_plain_segment)
        && file.ends_with(".md")
        && !INSTRUCTION_NAMES.contains(&file.as_str())
}

/// A leading dot rules out `..` as well as hidden files.
fn is_plain_segment(segment: &str) -> bool {
    let has_special_char =
        segment.contains(|c: char| c.is_control() || c == '\\' || cfg!(windows) && c == ':');
    !segment.is_empty() && !segment.starts_with('.') && !has_special_char
}
