//! The files for which the client loads instructions by itself, after a prompt or a tool call.

use std::path::{Path, PathBuf};

use super::transcript::ToolCall;
use crate::sys::paths;
use crate::text::shell;

/// Client 2.1.358 treats these like a Read, unless the command also pipes, writes or changes folder.
const PRINTERS: [&str; 6] = ["cat", "grep", "head", "nl", "sed", "tail"];

impl ToolCall {
    /// The file of an Edit or a Write.
    pub fn edited_path(&self) -> Option<&str> {
        self.path().filter(|_| !matches!(self, Self::Read { .. }))
    }
}

pub fn of_call(call: &ToolCall) -> Vec<PathBuf> {
    let ToolCall::Shell { command, cwd } = call else {
        return call.path().map(PathBuf::from).into_iter().collect();
    };
    let writes = || !shell::writable_paths(command, Path::new(cwd)).is_empty();
    if command.contains('|') || command.starts_with("cd ") || writes() {
        return Vec::new();
    }
    shell::arguments(command, Path::new(cwd), &PRINTERS)
        .into_iter()
        .filter(|path| path.is_file())
        .collect()
}

/// The files that a prompt mentions as `@path`, `@"a path"` or `@path#L10`.
pub fn of_prompt(prompt: &str, cwd: &Path) -> Vec<PathBuf> {
    let mention = |(at, _): (usize, &str)| {
        let starts_word = prompt[..at].chars().next_back().is_none_or(char::is_whitespace);
        let rest = Some(&prompt[at + 1..]).filter(|_| starts_word)?;
        let written = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => rest
                .split(char::is_whitespace)
                .next()?
                .trim_end_matches(|c: char| !c.is_alphanumeric()),
        };
        Some(paths::resolve(cwd, written.split('#').next()?)).filter(|path| path.is_file())
    };
    prompt.match_indices('@').filter_map(mention).collect()
}
