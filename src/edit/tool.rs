//! What differs between the commands that change files.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

/// Describes a command that changes files under one folder, for its snapshots and its messages.
pub struct Tool {
    /// The command as a user types it, such as `inctx dream`.
    pub command: &'static str,
    /// The command that takes the last change back.
    pub undo_command: &'static str,
    /// What one run is called, as in "there is no dream to undo".
    pub run_noun: &'static str,
    /// What its files are called, as in "undoing would overwrite newer notes".
    pub files_noun: &'static str,
    /// The folder in which its snapshots are kept.
    pub state_folder: fn() -> Result<PathBuf>,
    /// Whether the command ever writes a file of this name. A snapshot that names another is refused.
    pub writes_name: fn(&str) -> bool,
    /// A file that only records the last run, so that an undo may overwrite it whatever it holds.
    pub stamp: Option<&'static str>,
}

impl Tool {
    /// Whether `name` stays inside its folder and is one that this command writes.
    pub fn may_write(&self, name: &str) -> bool {
        stays_inside(name) && (self.writes_name)(name)
    }
}

/// Whether a relative path stays inside its folder and out of git's, whose files git would run.
pub(super) fn stays_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    !name.is_empty()
        && parts.all(
            |part| matches!(part, Component::Normal(part) if !part.eq_ignore_ascii_case(".git")),
        )
}
