//! All the evidence about one repository: its files, its history and its manifests.

use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use super::code::{self, FormerNames};
use super::file_tree::FileTree;
use super::history::GitHistory;
use super::ignores::IgnoreRules;
use super::manifests::Versions;
use super::removals::{PathRemoval, Removals};
use super::targets::{Runner, Targets};

/// A project with fewer files, and a short history, is new.
const FEW_FILES: usize = 100;
/// So many commits of a large tree are read, and so many of a smaller one, where each is cheap.
const DEPTH_IF_LARGE: usize = 1_000;
const DEPTH: usize = 5_000;

/// A [`FileTree`], whose methods it offers, and what else is known of the repository. Everything
/// but the tree is read when it is first asked for. Threads can share it.
pub struct Repo {
    tree: FileTree,
    ignores: IgnoreRules,
    /// The files whose last change the history is to know.
    watched: Vec<String>,
    history: OnceLock<GitHistory>,
    targets: [OnceLock<Targets>; Runner::COUNT],
    versions: OnceLock<Versions>,
    all_code: OnceLock<Option<Vec<(String, String)>>>,
    former_names: OnceLock<FormerNames>,
    removals: OnceLock<Removals>,
}

impl Deref for Repo {
    type Target = FileTree;

    fn deref(&self) -> &FileTree {
        &self.tree
    }
}

impl Repo {
    /// Indexes the checkout that holds `folder`, or without one the folder itself.
    pub fn open(folder: &Path) -> Self {
        Self::of(FileTree::open(folder))
    }

    /// The repository whose files these are.
    pub fn of(tree: FileTree) -> Self {
        Self {
            tree,
            ignores: IgnoreRules::default(),
            watched: Vec::new(),
            history: OnceLock::new(),
            targets: Default::default(),
            versions: OnceLock::new(),
            all_code: OnceLock::new(),
            former_names: OnceLock::new(),
            removals: OnceLock::new(),
        }
    }

    /// Names the files whose last change [`GitHistory::last_change`] is to know. Call it before
    /// anything asks for the history.
    pub fn watch(&mut self, files: Vec<String>) {
        self.watched = files;
    }

    /// What git remembers. It is empty without git.
    pub fn history(&self) -> &GitHistory {
        self.history.get_or_init(|| {
            if self.is_in_git() {
                let depth = if self.is_large() { DEPTH_IF_LARGE } else { DEPTH };
                GitHistory::read(self.root(), self.tip(), depth, &self.watched)
            } else {
                GitHistory::default()
            }
        })
    }

    /// Where a missing file is now, if git saw it renamed.
    pub fn renamed(&self, path: &str) -> Option<String> {
        self.removal(path)?.renamed_to
    }

    /// Whether git would ignore the path, as a file or as a folder. It need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignores.covers(&self.tree, path)
    }

    /// Whether a `.gitignore` near the top names a path that ends like this one.
    pub(super) fn is_ignored_somewhere(&self, path: &str) -> bool {
        self.ignores.names_ending(&self.tree, path)
    }

    /// Whether the project is so small and young that a text about it names little but its files.
    pub(super) fn is_new(&self) -> bool {
        self.files().len() < FEW_FILES && self.history().is_young()
    }

    /// Whether git would know a path that the project ever had. A new project has no past to speak
    /// of, and only a sample of a large one's is searched.
    pub(super) fn would_remember(&self) -> bool {
        !self.is_large() && !self.is_new()
    }

    /// The scripts or targets that the manifests of one runner define.
    pub(super) fn targets(&self, runner: Runner) -> &Targets {
        self.targets[runner as usize].get_or_init(|| Targets::read(&self.tree, runner))
    }

    /// The versions that the manifests declare.
    pub(super) fn versions(&self) -> &Versions {
        self.versions.get_or_init(|| Versions::read(&self.tree))
    }

    /// Every source and configuration file with its text, if there are few.
    pub(super) fn all_code(&self) -> Option<&[(String, String)]> {
        self.all_code.get_or_init(|| code::read_all(&self.tree)).as_deref()
    }

    /// Whether the code once defined a function or type of this name. Ask only in a small repository.
    pub(super) fn once_defined(&self, name: &str) -> bool {
        self.former_names
            .get_or_init(|| FormerNames::read(&self.tree, self.history()))
            .contains(name)
    }

    /// The removed files, and the folders that held one, whose path ends with `suffix`.
    pub fn once_held(&self, suffix: &str) -> Vec<&str> {
        let mut paths: Vec<_> =
            self.ending_with(suffix).filter(|path| !self.exists(path)).collect();
        paths.extend(self.removals().ending_with(suffix));
        paths
    }

    /// How a path from [`Self::once_held`] went.
    pub(super) fn removal(&self, path: &str) -> Option<PathRemoval> {
        // Git's index still has what was deleted only from the disk.
        if self.holds(path) && !self.exists(path) {
            return Some(PathRemoval { commit: None, renamed_to: None });
        }
        self.removals().of(path, &self.tree, self.history())
    }

    fn removals(&self) -> &Removals {
        self.removals.get_or_init(|| Removals::read(&self.tree, self.history()))
    }
}
