//! The client's transcript: JSON Lines in, facts about the conversation out.

mod attachment;
mod chain;
mod fact;
mod reader;
mod row;
mod tools;

use std::path::{Path, PathBuf};

use crate::sys::lines::{Lines, MAX_LINE};
use crate::sys::read;
pub use fact::{Arrival, CacheUse, Fact, Place, Request, SentFile};
pub use reader::{Reader, row_id};
pub use tools::ToolCall;

use super::version::Version;

/// Whether this client version is known to write its launch files to the transcript.
pub fn lists_launch_files(version: &str) -> bool {
    Version::parse(version).is_some_and(Version::lists_launch_files)
}

fn subagents_folder(main: &Path) -> PathBuf {
    main.with_extension("").join("subagents")
}

/// The transcript of a subagent of the conversation in `main`.
pub fn subagent_file(main: &Path, agent: &str) -> Option<PathBuf> {
    let is_a_name = !agent.contains(['/', '\\']);
    is_a_name.then(|| subagents_folder(main).join(format!("agent-{agent}.jsonl")))
}

/// The ids of the subagents that have a transcript, sorted.
pub fn subagents(main: &Path) -> Vec<String> {
    let entries = subagents_folder(main).read_dir().into_iter().flatten().flatten();
    let id = |name: &str| Some(name.strip_prefix("agent-")?.strip_suffix(".jsonl")?.to_owned());
    let mut ids: Vec<_> = entries.filter_map(|entry| id(entry.file_name().to_str()?)).collect();
    ids.sort();
    ids
}

/// The folder in which the conversation began.
pub fn first_cwd(transcript: &Path) -> Option<String> {
    let (file, metadata) = read::open_regular(transcript).ok()?;
    let mut lines = Lines::new(&file, 0, metadata.len().min(MAX_LINE as u64)).ok()?;
    loop {
        let line = lines.next_line().ok()??;
        if let Some(cwd) = line.bytes.and_then(row::Row::parse).and_then(|row| row.cwd.string()) {
            return Some(cwd);
        }
    }
}

/// Whether a transcript's file stem is a subagent's. Older clients keep those beside the sessions'.
pub fn is_subagent_name(stem: &str) -> bool {
    stem.starts_with("agent-")
}
