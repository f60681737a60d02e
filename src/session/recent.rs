//! The files that a conversation has used lately. Reads are no events, so this looks at the
//! transcript again, which the guard needs only once after a compaction.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::Session;
use crate::client::transcript::{Fact, Reader, ToolCall};
use crate::instructions::Kind;
use crate::lifecycle::{File, What};
use crate::sys::lines::Lines;
use crate::sys::read::{self, MIB};
use crate::text::shell;

const MAX_BYTES: u64 = 64 * MIB;
const MAX_PATHS: usize = 1000;

impl Session {
    /// The paths touched in the last `turns` turns: the edited ones first, and then the latest first.
    pub fn recent_touches(&self, turns: u32) -> Vec<PathBuf> {
        let state = self.state();
        let is_recent =
            |file: &&File| file.touch.as_ref().is_some_and(|own| state.turns() - own.turn <= turns);
        let mut loaded: Vec<_> = state.files.iter().filter(is_recent).collect();
        loaded.sort_by_key(|file| file.touch.as_ref().map(|own| own.order));
        let mut touches: Vec<_> = loaded.into_iter().filter_map(stand_in).collect();
        touches.extend(self.touches_in_transcript(turns).unwrap_or_default());
        let mut seen = HashSet::new();
        touches.into_iter().rev().filter(|path| seen.insert(path.clone())).take(MAX_PATHS).collect()
    }

    fn touches_in_transcript(&self, turns: u32) -> io::Result<Vec<PathBuf>> {
        let (file, metadata) = read::open_regular(&self.transcript_path().unwrap_or_default())?;
        let mut prompts = Vec::new();
        self.for_each_event(|event| {
            prompts.extend(
                event.offset.filter(|_| event.event == What::Prompted && self.is_own_row(event)),
            );
        });
        let end = metadata.len();
        let first = prompts
            .len()
            .checked_sub(turns as usize)
            .map_or(0, |at| *prompts.get(at).unwrap_or(&end));
        let start = first.max(end.saturating_sub(MAX_BYTES));
        let mut reader = Reader::new(self.state().agent.is_some(), start);
        let (mut lines, mut facts, mut touches) =
            (Lines::new(&file, start, end)?, Vec::new(), Vec::new());
        let mut edits = Vec::new();
        while let Some(line) = lines.next_line()? {
            reader.read(&line, &file, &|_| false, &mut facts)?;
            for fact in facts.drain(..) {
                match fact {
                    Fact::Call(ToolCall::Shell { command, cwd }) => {
                        let cwd = Path::new(&cwd);
                        let named = shell::arguments(&command, cwd, &[]).into_iter();
                        touches.extend(named.filter(|path| path.is_file()));
                        let written = shell::writable_paths(&command, cwd).into_iter();
                        edits.extend(written.filter(|path| path.is_file()));
                    }
                    Fact::Call(ToolCall::Edit { path } | ToolCall::Write { path }) => {
                        edits.push(path.into());
                    }
                    Fact::Call(call) => touches.extend(call.path().map(PathBuf::from)),
                    _ => {}
                }
            }
        }
        Ok([touches, edits].concat())
    }
}

/// A path whose touch loads this file: the one that did, or else the folder that it governs.
fn stand_in(file: &File) -> Option<PathBuf> {
    let folder = || match &file.on_disk {
        Some(disk) => disk.folder.as_deref().filter(|_| disk.globs.is_empty()).map(Path::new),
        None => Path::new(&file.path).parent().filter(|_| file.kind == Kind::ClaudeMd),
    };
    file.touch.as_ref()?.path.as_deref().map(Path::new).or_else(folder).map(Path::to_owned)
}
