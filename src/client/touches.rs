//! The files for which the client loads instructions by itself, after a prompt or a tool call.
//!
//! In client 2.1.240 only a Read or a mention loads instructions.

use std::path::{Path, PathBuf};

use super::transcript::ToolCall;
use crate::sys::paths;
use crate::text::shell;

/// Client 2.1.358 treats these like a Read, unless the command also pipes, writes or changes folder.
const PRINTERS: [&str; 6] = ["cat", "grep", "head", "nl", "sed", "tail"];

impl ToolCall {
    /// The file of an Edit or a Write.
    pub fn edited_path(&self) -> Option<&str> {
        if matches!(self, Self::Read { .. }) { None } else { self.path() }
    }
}

/// The files for which the client loads instructions after this call.
pub fn of_call(call: &ToolCall) -> Vec<PathBuf> {
    let ToolCall::Shell { command, cwd } = call else {
        return call.path().map(PathBuf::from).into_iter().collect();
    };
    if command.contains('|')
        || command.starts_with("cd ")
        || !shell::writable_paths(command, Path::new(cwd)).is_empty()
    {
        return Vec::new();
    }
    shell::arguments(command, Path::new(cwd), &PRINTERS)
        .into_iter()
        .filter(|path| path.is_file())
        .collect()
}

/// The files that a command plainly writes: by a redirection, with `tee`, or in place with `sed`.
pub fn plainly_written(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let mut written = Vec::new();
    for simple in shell::simple_commands(command) {
        let program = simple.words.first().map_or("", String::as_str);
        let is_in_place =
            program == "sed" && simple.words.iter().any(|word| word.starts_with("-i"));
        if is_in_place || program == "tee" {
            written.extend(simple.words.into_iter().skip(1));
        }
        written.extend(simple.redirected_to);
    }
    if written.is_empty() {
        return Vec::new();
    }
    let mut files = shell::writable_paths(command, cwd);
    files.retain(|file| {
        written.iter().any(|word| file.ends_with(word.trim_start_matches("./"))) && file.is_file()
    });
    files
}

/// The files that a prompt mentions as `@path`, `@"a path"` or `@path#L10`.
pub fn of_prompt(prompt: &str, cwd: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for (at, _) in prompt.match_indices('@') {
        let starts_word = prompt[..at].chars().next_back().is_none_or(char::is_whitespace);
        if starts_word && let Some(written) = mentioned_path(&prompt[at + 1..]) {
            files.push(paths::resolve(cwd, written));
        }
    }
    files.retain(|path| path.is_file());
    files
}

/// The path at the start of the text that follows an `@`, without its quotes or its `#L10`.
fn mentioned_path(text: &str) -> Option<&str> {
    let mention = match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => {
            let word = text.split(char::is_whitespace).next()?;
            word.trim_end_matches(|c: char| !c.is_alphanumeric())
        }
    };
    mention.split('#').next()
}
