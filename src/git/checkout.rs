//! Finds a git checkout from its files, with no git process.

use std::path::{Path, PathBuf};

use crate::sys::{paths, read};

/// A work tree: a repository's main one, a linked one, or a submodule's.
pub struct Checkout {
    /// The top of the work tree.
    pub root: PathBuf,
    /// The folder that holds this work tree's `HEAD`.
    pub git_dir: PathBuf,
}

impl Checkout {
    /// The innermost checkout that holds `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|root| {
            let dot_git = root.join(".git");
            let git_dir = if dot_git.metadata().ok()?.is_dir() {
                dot_git
            } else {
                root.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim())
            };
            Some(Self { root: root.to_owned(), git_dir })
        })
    }

    /// The branch, or the start of the commit's id when `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        let head = first_line(&self.git_dir.join("HEAD"))?;
        let Some(reference) = head.strip_prefix("ref:").map(str::trim) else {
            let is_id = head.bytes().all(|byte| byte.is_ascii_hexdigit());
            return if is_id { head.get(..7).map(str::to_owned) } else { None };
        };
        // A repository in the reftable format keeps only this placeholder in `HEAD`.
        let name = reference.strip_prefix("refs/heads/").unwrap_or(reference);
        (name != ".invalid").then(|| name.to_owned())
    }

    /// The folder that holds the objects, which all linked worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        self.git_dir.join(first_line(&self.git_dir.join("commondir")).unwrap_or_default())
    }

    /// The top of the main work tree, which all linked worktrees share.
    pub fn main_root(&self) -> PathBuf {
        if self.git_dir == self.root.join(".git") {
            return self.root.clone();
        }
        self.root_of_common_dir().unwrap_or_else(|| self.root.clone())
    }

    /// A linked worktree names the shared git folder in `commondir`. A submodule has no such file.
    fn root_of_common_dir(&self) -> Option<PathBuf> {
        let common = self.git_dir.join(first_line(&self.git_dir.join("commondir"))?);
        let common = paths::canonical(&common)?;
        // A bare repository has no work tree of its own, and stands for itself.
        if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
    }
}

fn first_line(path: &Path) -> Option<String> {
    Some(read::text(path, read::MIB).ok()?.content.lines().next()?.trim().to_owned())
}
