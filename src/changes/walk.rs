//! One walk over the files of a tree that git does not ignore, within a budget.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use super::times::FileTimes;
use crate::client::folders;
use crate::git::Checkout;
use crate::git::ignore::Ignores;
use crate::sys::{dirs, paths};

/// What is left for all the walks of one call.
pub struct WalkAllowance {
    pub entries: usize,
    pub deadline: Instant,
}

/// A file that the caller wanted, with what the caller said of it.
pub struct Picked<T> {
    pub path: PathBuf,
    /// The top of the innermost checkout that holds it, or else of the walk.
    pub checkout_root: PathBuf,
    pub value: T,
}

/// The result of a walk, which is not complete if the budget ran out.
pub struct WalkResult<T> {
    pub found: Vec<Picked<T>>,
    pub is_complete: bool,
}

/// The regular files below `root` for which `pick` has a value. The walk follows no link, and goes
/// level by level, so that one huge folder does not use up the budget before its neighbours.
pub fn files<T>(
    root: &Path,
    budget: &mut WalkAllowance,
    pick: impl Fn(&Path, FileTimes) -> Option<T>,
) -> WalkResult<T> {
    let ignores = Ignores::as_git_sees(root);
    // In a project that holds the home folder, the client and we ourselves write all the time.
    let busy_folders = [folders::config_dir(), dirs::state().ok()].into_iter().flatten();
    let busy_folders: Vec<_> = busy_folders.map(|folder| paths::real(&folder)).collect();

    let mut found = Vec::new();
    let mut pending = std::collections::VecDeque::from([(root.to_owned(), Rc::<Path>::from(root))]);
    while let Some((folder, mut checkout_root)) = pending.pop_front() {
        if folder != root && folder.join(".git").exists() {
            // A submodule is part of the project, and another agent's worktree is not.
            if Checkout::find(&folder).is_some_and(|inner| inner.main_root() != inner.root) {
                continue;
            }
            checkout_root = folder.as_path().into();
        }
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if budget.entries == 0 || Instant::now() > budget.deadline {
                return WalkResult { found, is_complete: false };
            }
            budget.entries -= 1;
            let Ok(kind) = entry.file_type() else { continue };
            if entry.file_name() == ".git" {
                continue;
            }
            let path = entry.path();
            if kind.is_dir() {
                let is_foreign =
                    path.ends_with(".claude/worktrees") || busy_folders.contains(&path);
                if !is_foreign && !ignores.ignore(&path, true) {
                    pending.push_back((path, Rc::clone(&checkout_root)));
                }
            } else if kind.is_file()
                && let Some(times) =
                    entry.metadata().ok().as_ref().and_then(FileTimes::from_metadata)
                && let Some(value) = pick(&path, times)
                && !ignores.ignore(&path, false)
            {
                found.push(Picked { path, checkout_root: checkout_root.to_path_buf(), value });
            }
        }
    }
    WalkResult { found, is_complete: true }
}
