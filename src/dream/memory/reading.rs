//! Reads a memory folder from the disk.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};

use super::folder::{Memory, is_note_name};
use super::note::Note;
use crate::sys::error::Hint;
use crate::sys::paths;
use crate::sys::read::{self, Encoding, MIB};

/// A larger file is listed, but neither read nor changed.
pub const MAX_NOTE_BYTES: u64 = 2 * MIB;
const MAX_ENTRIES: usize = 50_000;
const MAX_TOTAL_MIB: usize = 32;
const MAX_TOTAL_LINES: usize = 500_000;

/// Counts the text that is held parsed, so that a repository cannot make us exhaust memory.
#[derive(Default)]
pub struct SizeBudget {
    bytes: usize,
    lines: usize,
}

impl SizeBudget {
    /// Adds a text, and tells whether the total is still within the limits.
    pub fn admits(&mut self, text: &str) -> bool {
        self.bytes += text.len();
        self.lines += text.lines().count().max(text.matches('\r').count());
        self.bytes <= MAX_TOTAL_MIB << 20 && self.lines <= MAX_TOTAL_LINES
    }
}

/// Reads the notes under `dir`. It and the `protected` files, which are never changed, are real paths.
pub fn read_folder(dir: &Path, project: &Path, protected: &[&Path]) -> Result<Memory> {
    let mut memory = Memory::empty(dir.to_owned(), project.to_owned());
    let mut budget = SizeBudget::default();
    for name in list_notes(dir)? {
        let path = dir.join(&name);
        let mut note = read_note(&path, &name);
        if !budget.admits(&note.text) {
            let limit = format!("{MAX_TOTAL_MIB} MiB or {MAX_TOTAL_LINES} lines");
            return Err(anyhow!("the notes in {} are over {limit}", paths::spell(dir))).hint(
                "Give --dir the folder that holds MEMORY.md, or move the largest notes out.",
            );
        }
        if path.is_symlink() {
            note.locked = Some("it is a link".into());
        } else if protected.contains(&path.as_path()) {
            note.locked = Some("it loads as an instruction file".into());
        }
        memory.put(note);
    }
    Ok(memory)
}

/// The names of the notes at any depth. Hidden and linked folders are not entered.
fn list_notes(dir: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    let mut prefixes = vec![String::new()];
    let mut entries_seen = 0;
    while let Some(prefix) = prefixes.pop() {
        let folder = dir.join(&prefix);
        let cannot_list = format!("cannot list {}", paths::spell(&folder));
        for entry in fs::read_dir(&folder).context(cannot_list.clone())? {
            let entry = entry.context(cannot_list.clone())?;
            entries_seen += 1;
            if entries_seen > MAX_ENTRIES {
                return Err(anyhow!("{} holds over {MAX_ENTRIES} files", paths::spell(dir)))
                    .hint("Give --dir the folder that holds MEMORY.md.");
            }
            let Ok(file_name) = entry.file_name().into_string() else { continue };
            let name = format!("{prefix}{file_name}");
            if entry.file_type()?.is_dir() && !file_name.starts_with('.') {
                prefixes.push(name + "/");
            } else if is_note_name(&name) && entry.path().exists() {
                notes.push(name);
            }
        }
    }
    Ok(notes)
}

/// A file that cannot be read becomes an empty, locked note, so that its index entry stays.
fn read_note(path: &Path, name: &str) -> Note {
    let metadata = fs::metadata(path).ok();
    let modified =
        metadata.as_ref().and_then(|metadata| metadata.modified().ok()).unwrap_or(UNIX_EPOCH);
    let text = match read::text(path, MAX_NOTE_BYTES) {
        Ok(text) if text.content.contains('\0') => Err("it is not text".to_owned()),
        other => other.map_err(|error| format!("it cannot be read: {error}")),
    };
    let text = match text {
        Ok(text) => text,
        Err(why) => {
            let mut note = Note::new(name, String::new(), Encoding::Utf8, modified);
            note.locked = Some(why);
            return note;
        }
    };
    let mut note = Note::new(name, text.content, text.encoding, modified);
    if metadata.is_some_and(|metadata| metadata.permissions().readonly()) {
        note.locked = Some("it is read-only".into());
    } else if note.text.matches('\r').count() > note.text.matches("\r\n").count() {
        // The client does not take these for line ends, so our lines would not be its lines.
        note.locked = Some("its lines end in a carriage return alone".into());
    }
    note
}
