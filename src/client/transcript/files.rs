//! Where a session's transcripts lie.
//!
//! Each subagent writes a transcript of its own, without `toolUseResult`, in `SESSION/subagents/`.
//! A workflow's agents write `subagents/workflows/wf_*/agent-*.jsonl`. Clients before 2.1 keep
//! subagents' rows in the main file or beside it, and those are not counted.
//!
//! A forked subagent carries its parent's whole context. Its transcript begins with
//! `fork-context-ref` and a copy of the reply that spawned it. The Explore agent gets no project
//! `CLAUDE.md`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::row::{Row, rows_of};
use crate::sys::lines::{Lines, MAX_LINE, read_at};
use crate::sys::read;

/// The folders that can hold the transcripts of a conversation's subagents. The agents of each
/// workflow have a folder of their own.
fn subagent_folders(main: &Path) -> impl Iterator<Item = PathBuf> {
    let folder = main.with_extension("").join("subagents");
    let workflows = folder.join("workflows").read_dir().into_iter().flatten().flatten();
    [folder].into_iter().chain(workflows.map(|entry| entry.path()))
}

/// The transcript of a subagent of the conversation in `main`, or the place where it would be.
pub fn subagent_file(main: &Path, agent: &str) -> Option<PathBuf> {
    if agent.contains(['/', '\\']) {
        return None;
    }
    let name = format!("agent-{agent}.jsonl");
    let usual = main.with_extension("").join("subagents").join(&name);
    if usual.exists() {
        return Some(usual);
    }
    let mut places = subagent_folders(main).map(|folder| folder.join(&name));
    Some(places.find(|place| place.exists()).unwrap_or(usual))
}

/// The id and the transcript of each subagent that has one, sorted by id.
pub fn subagents(main: &Path) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    for entry in subagent_folders(main).flat_map(|folder| folder.read_dir()).flatten().flatten() {
        let name = entry.file_name();
        let id = name.to_str().and_then(|name| name.strip_prefix("agent-")?.strip_suffix(".jsonl"));
        found.extend(id.map(|id| (id.to_owned(), entry.path())));
    }
    found.sort();
    found.dedup_by(|a, b| a.0 == b.0);
    found
}

/// The folder in which the conversation began.
pub fn first_cwd(transcript: &Path) -> Option<String> {
    let (file, metadata) = read::open_regular(transcript).ok()?;
    let mut lines = Lines::new(&file, 0, metadata.len().min(MAX_LINE as u64)).ok()?;
    loop {
        let line = lines.next_line().ok()??;
        if let Some(cwd) = line.bytes.and_then(Row::parse).and_then(|row| row.cwd.string()) {
            return Some(cwd);
        }
    }
}

/// Whether a transcript's file stem is a subagent's. Older clients keep those beside the sessions'.
pub fn is_subagent_name(stem: &str) -> bool {
    stem.starts_with("agent-")
}

/// Whether a subagent's transcript is that of a fork.
pub fn is_forked(transcript: &Path) -> bool {
    let Ok((file, _)) = read::open_regular(transcript) else { return false };
    let mut start = [0; 256];
    read_at(&file, &mut start, 0).is_ok()
        && memchr::memmem::find(&start, b"fork-context-ref").is_some()
}

/// Whether the row with this id begins at this offset of a transcript that is `end` bytes long.
pub fn has_row(file: &File, end: u64, offset: u64, id: &str) -> io::Result<bool> {
    let mut lines = Lines::from_anywhere(file, offset, end)?;
    let Some(bytes) = lines.next_line()?.and_then(|line| line.bytes) else { return Ok(false) };
    let first = rows_of(bytes).into_iter().next().filter(|row| row.start == 0);
    let row = Row::parse(first.map_or(bytes, |row| &bytes[row]));
    Ok(row.and_then(|row| row.id.text()).is_some_and(|found| found == id))
}
