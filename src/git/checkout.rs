//! Finds a git checkout from its files, with no git process.

use std::path::{Path, PathBuf};

use crate::sys::read;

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
            return head.get(..7).filter(|_| is_id).map(str::to_owned);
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
        let linked = || {
            let common = self.git_dir.join(first_line(&self.git_dir.join("commondir"))?);
            let common = common.canonicalize().ok()?;
            Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
        };
        linked().unwrap_or_else(|| self.root.clone())
    }
}

fn first_line(path: &Path) -> Option<String> {
    Some(read::text(path, read::MIB).ok()?.content.lines().next()?.trim().to_owned())
}
