//! Reads the folder from the disk, and decides what counts as a note.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};

use super::{Memory, Note};
use crate::sys::error::Hint;
use crate::sys::read::{self, Encoding, MIB};

pub const MAX_NOTE_BYTES: u64 = 2 * MIB;
const MAX_ENTRIES: usize = 50_000;
/// A repository can hold a memory folder, so its size must not decide how much memory we take.
const MAX_FOLDER_BYTES: usize = 32 << 20;
const MAX_FOLDER_LINES: usize = 500_000;
const INSTRUCTION_NAMES: &[&str] = &["claude.md", "claude.local.md", "agents.md"];

impl Memory {
    /// `dir` is a real path. The `instructions` are real paths too, and are never changed.
    pub fn read(dir: &Path, project: &Path, instructions: &[&Path]) -> Result<Self> {
        let mut memory = Self::empty(dir.to_owned(), project.to_owned());
        let (mut folders, mut seen) = (vec![String::new()], 0);
        let mut bytes = 0;
        let mut lines = 0;
        while let Some(prefix) = folders.pop() {
            let folder = dir.join(&prefix);
            let cannot_list = || format!("cannot list {}", folder.display());
            for entry in fs::read_dir(&folder).with_context(cannot_list)? {
                let entry = entry.with_context(cannot_list)?;
                seen += 1;
                if seen > MAX_ENTRIES {
                    return Err(anyhow!("{} holds over {MAX_ENTRIES} files", dir.display()))
                        .hint("Give --dir the folder that holds MEMORY.md.");
                }
                let Ok(file_name) = entry.file_name().into_string() else { continue };
                let (name, kind) = (format!("{prefix}{file_name}"), entry.file_type()?);
                if kind.is_dir() && !file_name.starts_with('.') {
                    folders.push(name + "/");
                } else if is_note_name(&name) && (!kind.is_symlink() || entry.path().exists()) {
                    let mut note = read_note(&entry.path(), &name);
                    if kind.is_symlink() {
                        note.locked = Some("it is a link".into());
                    } else if instructions.contains(&entry.path().as_path()) {
                        note.locked = Some("it loads as an instruction file".into());
                    }
                    bytes += note.text.len();
                    lines += note.line_count();
                    if bytes > MAX_FOLDER_BYTES || lines > MAX_FOLDER_LINES {
                        let limit =
                            format!("{} MiB or {MAX_FOLDER_LINES} lines", MAX_FOLDER_BYTES >> 20);
                        return Err(anyhow!("the notes in {} are over {limit}", dir.display()))
                            .hint("Give --dir the folder that holds MEMORY.md, or move the largest notes out.");
                    }
                    memory.put(note);
                }
            }
        }
        Ok(memory)
    }
}

/// A file that cannot be read is an empty, locked note, so that its index entry stays.
fn read_note(path: &Path, name: &str) -> Note {
    let metadata = fs::metadata(path).ok();
    let modified = metadata.as_ref().and_then(|m| m.modified().ok()).unwrap_or(UNIX_EPOCH);
    let unread = |why: String| Note {
        locked: Some(why),
        ..Note::new(name, String::new(), Encoding::Utf8, modified)
    };
    match read::text(path, MAX_NOTE_BYTES) {
        Err(error) => unread(format!("it cannot be read: {error}")),
        Ok(text) if text.content.contains('\0') => unread("it is not text".into()),
        Ok(text) => {
            let mut note = Note::new(name, text.content, text.encoding, modified);
            if metadata.is_some_and(|metadata| metadata.permissions().readonly()) {
                note.locked = Some("it is read-only".into());
            } else if note.text.matches('\r').count() > 2 * note.text.matches('\n').count() {
                note.locked = Some("its lines end in a carriage return alone".into());
            }
            note
        }
    }
}

/// A relative `.md` path that stays inside its folder, is not hidden and is no instruction file.
pub fn is_note_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        let is_special = |c: char| c.is_control() || c == '\\' || cfg!(windows) && c == ':';
        !part.is_empty() && !part.starts_with('.') && !part.contains(is_special)
    };
    let file = name.rsplit('/').next().unwrap_or_default().to_lowercase();
    name.split('/').all(is_plain)
        && file.ends_with(".md")
        && !INSTRUCTION_NAMES.contains(&file.as_str())
}

/// A folder on the way from `dir` to `name` that is a link, and so may lead anywhere.
pub fn linked_parent(dir: &Path, name: &str) -> Option<PathBuf> {
    let mut parents = name.match_indices('/').map(|(at, _)| dir.join(&name[..at]));
    parents.find(|parent| parent.is_symlink())
}
