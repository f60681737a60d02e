//! Edits, and which of them are blind: made while an instruction file that governs them is not in
//! context.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::paths::{in_project, real};
use super::store::Session;
use crate::changes::CLOCK_SLACK;
use crate::client::transcript::ToolCall;
use crate::git::Checkout;
use crate::git::ignore::Ignores;
use crate::instructions::{Coverage, stub};
use crate::lifecycle::{Edit, Event, reason};
use crate::sys::paths;
use crate::sys::platform::Platform;
use crate::text::shell;

/// With these, git writes files that are no edits of Claude's.
const GIT_WRITERS: [&str; 9] =
    ["checkout", "cherry-pick", "merge", "pull", "rebase", "reset", "restore", "stash", "switch"];

/// Finds the instruction files that govern an edit and were not in context for it.
#[derive(Default)]
pub(super) struct BlindEditDetector(Coverage);

impl BlindEditDetector {
    /// The edits of a call that ran `during` that time. `asked` is the offset of the reply that
    /// made it, since what the client loads afterwards came too late.
    pub fn judge_call(
        &mut self,
        session: &mut Session,
        call: &ToolCall,
        during: Option<&RangeInclusive<Timestamp>>,
        asked: Option<u64>,
    ) -> Vec<Event> {
        let why = if call.path().is_some() { reason::EDIT } else { reason::SHELL };
        let changed = match (call, during) {
            (_, Some(during)) => changed_paths(call, during),
            (ToolCall::Shell { .. }, None) => Vec::new(),
            (_, None) => named_files(call),
        };
        self.judge(session, &changed, why, asked)
    }

    /// One event for each of these changed files.
    pub fn judge(
        &mut self,
        session: &mut Session,
        changed: &[PathBuf],
        why: &str,
        asked: Option<u64>,
    ) -> Vec<Event> {
        if changed.is_empty() || !session.state().knows_its_loads() {
            return Vec::new();
        }
        let changed: Vec<_> = changed.iter().map(|path| session.ledger_name(path)).collect();
        let inventory = session.inventory_above(&changed);
        let then = asked.map(|asked| session.context_at(asked.max(1)).files);
        let was_there = |path: &str| match &then {
            Some(copies) => copies.iter().any(|(sent, _)| sent == path),
            None => session.state().file(path).is_some_and(|file| file.is_in_context()),
        };
        let mut events = Vec::new();
        for path in changed {
            let mut missing = Vec::new();
            for file in inventory.files() {
                let Some(folder) = &file.folder else { continue };
                if path.starts_with(folder.as_str())
                    && file.path != path
                    && !was_there(&file.path)
                    && !session.was_authored(&file.path)
                    && self.0.covers(folder, &file.globs, &path)
                    && !stub::adds_nothing(Path::new(&file.path), file.tokens, was_there)
                {
                    missing.push(file.path.clone());
                }
            }
            let edit = Edit { path, reason: why.to_owned(), missing, asked };
            events.push(if edit.missing.is_empty() {
                Event::Edited(edit)
            } else {
                Event::BlindEdit(edit)
            });
        }
        events
    }
}

impl Session {
    /// Whether Claude has itself written this instruction file since the last compaction.
    pub fn was_authored(&self, path: &str) -> bool {
        self.now.cursor.carry_over.was_authored(path)
    }

    /// Our paths are real, and the client's may lead through a link above the project.
    fn ledger_name(&self, path: &Path) -> String {
        let name = path.to_string_lossy();
        let rest = self.state().project().and_then(|project| name.strip_prefix(project));
        let is_in_project = rest.is_some_and(|rest| rest.starts_with(std::path::is_separator));
        let is_real = is_in_project && !Platform::THIS.has_many_spellings();
        in_project(self.state(), if is_real { name.into_owned() } else { real(&name) })
    }
}

/// The files that a call is known to have changed, with no walk. A shell command's are those that
/// it names, that git does not ignore, and whose modification time falls `during` its run.
pub fn changed_paths(call: &ToolCall, during: &RangeInclusive<Timestamp>) -> Vec<PathBuf> {
    let mut paths = named_files(call);
    if call.path().is_none() {
        paths.retain(|path| was_changed(path, during) && !is_ignored(path));
    }
    paths
}

/// The files that a call names and could change.
pub(super) fn named_files(call: &ToolCall) -> Vec<PathBuf> {
    match call {
        ToolCall::Read { .. } => Vec::new(),
        ToolCall::Edit { path } | ToolCall::Write { path } => {
            vec![paths::normalize(Path::new(path))]
        }
        // Only the walk of `scripts.rs` can tell git's work from the rest of such a command's.
        ToolCall::Shell { command, .. } if lets_git_write(command) => Vec::new(),
        ToolCall::Shell { command, cwd } => {
            let named = shell::writable_paths(command, Path::new(cwd));
            named.into_iter().flat_map(shell::expand).collect()
        }
    }
}

fn lets_git_write(command: &str) -> bool {
    let mut words = command.split_whitespace();
    words.any(|word| word == "git") && words.any(|word| GIT_WRITERS.contains(&word))
}

fn was_changed(path: &Path, during: &RangeInclusive<Timestamp>) -> bool {
    let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { return false };
    let Some(modified) = file.modified().ok().and_then(|time| Timestamp::try_from(time).ok())
    else {
        return false;
    };
    during.start().duration_since(modified) <= CLOCK_SLACK
        && modified.duration_since(*during.end()) <= CLOCK_SLACK
}

fn is_ignored(path: &Path) -> bool {
    let Some(checkout) = path.parent().and_then(Checkout::find) else { return false };
    let ignores = Ignores::as_git_sees(&checkout.root);
    let mut below_root = path.ancestors().take_while(|above| *above != checkout.root);
    below_root.any(|part| ignores.ignore(part, part != path))
}
