//! The one name under which the ledger knows a file that the client names.

use std::path::Path;

use crate::client::folders;
use crate::instructions::Kind;
use crate::lifecycle::State;
use crate::sys::paths;
use crate::sys::platform::Platform;

/// Where the client makes a worktree for an agent, below the top of the checkout.
const WORKTREES: [&str; 2] = ["/.claude/worktrees/", r"\.claude\worktrees\"];

/// The absolute path with links resolved.
pub fn real(path: &str) -> String {
    paths::real(&folders::file_behind(path)).to_string_lossy().into_owned()
}

/// A subagent in a worktree of its own has copies of the project's files there. They go by the
/// names of the originals, so that the project does not seem to gain files with each agent.
pub fn in_project(state: &State, path: String) -> String {
    if state.agent.is_none() {
        return path;
    }
    for marker in WORKTREES {
        let separator = &marker[..1];
        let Some((root, rest)) = path.split_once(marker) else { continue };
        let Some((worktree, inner)) = rest.split_once(separator) else { continue };
        // If the whole session runs in that worktree, its files are the project's.
        let top = [root, marker, worktree].concat();
        let project = state.project().unwrap_or("");
        if Path::new(project).starts_with(&top) {
            return path;
        }
        return [root, separator, inner].concat();
    }
    path
}

/// The role that a path's spelling gives it, on whichever system it was written.
pub fn kind_by_name(path: &str) -> Option<Kind> {
    if paths::is_of_another_system(path) {
        return Kind::by_name(Path::new(&path.replace('\\', "/")));
    }
    Kind::by_name(Path::new(path))
}

/// Whether a path ends in this whole file name.
pub fn is_named(path: &str, name: &str) -> bool {
    path.rsplit(['/', '\\']).next().is_some_and(|last| paths::same_name(last, name))
}

/// Whether a file that was opened like any other is an instruction file.
pub fn is_instruction(state: &State, path: &str) -> bool {
    state.kind_of(path).is_some()
        || (Platform::THIS.has_many_spellings() && state.kind_of(&real(path)).is_some())
        || (path.ends_with(".md") && (is_named(path, "AGENTS.md") || kind_by_name(path).is_some()))
}
