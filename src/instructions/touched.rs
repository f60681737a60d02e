//! A path that Claude reads or edits, as the client sees it.

use std::path::{Path, PathBuf};

use super::setup::{Setup, WORKTREES};
use crate::sys::paths;

/// A file name that no glob spells out. It lets `src/**` apply to a folder that has no file yet.
const ANY_FILE: &str = "\u{fffd}";

/// One touched file, or one folder that stands for the files directly in it.
pub struct Touched {
    pub path: PathBuf,
    /// The innermost folder whose instructions the touch loads.
    pub folder: PathBuf,
    /// The paths that globs are matched against.
    pub files: Vec<PathBuf>,
    /// A `Read` rule of `permissions.deny` covers it, so it loads nothing.
    pub is_denied: bool,
    /// It is outside the folders that the client may work in, or a link leads there.
    pub is_out_of_reach: bool,
}

impl Touched {
    /// `path` need not exist, and may be relative to the working directory.
    pub fn new(setup: &Setup, path: &Path) -> Self {
        let tree = setup.tree();
        let path = setup.spelled_from_cwd(path);
        let real = tree.real(&path);
        let mut files = vec![path.clone()];
        let mut folder = path.parent().unwrap_or(&path).to_owned();
        if tree.is_dir(&path) {
            folder = path.clone();
            files = tree.children(&folder);
            files.retain(|child| !tree.is_dir(child) || tree.is_symlink(child));
            files.push(folder.join(ANY_FILE));
        }
        Self {
            files: files.into_iter().map(|file| out_of_worktrees(&setup.cwd, file)).collect(),
            is_denied: setup.is_denied(&path) || setup.is_denied(&real),
            is_out_of_reach: !may_work_in(setup, &path) || !may_work_in(setup, &real),
            folder,
            path,
        }
    }
}

/// Whether `folder` is the top of one of the client's own worktrees.
pub fn is_worktree_top(folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| parent.ends_with(WORKTREES))
}

/// The path that globs see: `.claude/worktrees/fix/api/a.ts` is matched as `api/a.ts`.
fn out_of_worktrees(cwd: &Path, file: PathBuf) -> PathBuf {
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != cwd);
    if let Some(top) = folders.find(|folder| is_worktree_top(folder))
        && let Some(main_root) = top.ancestors().nth(3)
        && let Ok(inside) = file.strip_prefix(top)
    {
        return main_root.join(inside);
    }
    file
}

fn may_work_in(setup: &Setup, path: &Path) -> bool {
    let mut from_settings = setup.settings.extra_folders.iter();
    path.starts_with(&setup.cwd)
        || setup.options.added_dirs.iter().any(|folder| path.starts_with(folder))
        || from_settings.any(|folder| path.starts_with(paths::resolve(&setup.cwd, folder)))
}
