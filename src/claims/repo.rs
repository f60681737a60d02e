//! All the evidence about one repository: its files, its history and its manifests.

use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use super::file_tree::FileTree;
use super::history::History;
use super::ignores::IgnoreRules;
use super::manifests::Versions;
use super::repo_path::{extension, is_source};
use super::targets::{Runner, Targets};

/// A project with fewer files, and a short history, is new.
const FEW_FILES: usize = 100;
/// The code of a repository with at most so many source and configuration files is read whole.
const FEW_SOURCES: usize = 500;
const CONFIGURATION_EXTENSIONS: &[&str] =
    &["json", "toml", "yaml", "yml", "prisma", "html", "xml", "cmake", "gradle", "graphql", "erb"];

/// A [`FileTree`], whose methods it offers, and what else is known of the repository. Everything
/// but the tree is read when it is first asked for. Threads can share it.
pub struct Repo {
    tree: FileTree,
    ignores: IgnoreRules,
    /// The files whose last change the history is to know.
    watched: Vec<String>,
    history: OnceLock<History>,
    targets: [OnceLock<Targets>; Runner::COUNT],
    versions: OnceLock<Versions>,
    all_code: OnceLock<Option<String>>,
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
        Self {
            tree: FileTree::open(folder),
            ignores: IgnoreRules::default(),
            watched: Vec::new(),
            history: OnceLock::new(),
            targets: Default::default(),
            versions: OnceLock::new(),
            all_code: OnceLock::new(),
        }
    }

    /// Names the files whose last change [`History::last_change`] is to know.
    pub fn watch(&mut self, files: Vec<String>) {
        self.watched = files;
        self.history = OnceLock::new();
    }

    /// What git remembers. It is empty without git.
    pub fn history(&self) -> &History {
        self.history.get_or_init(|| {
            if self.is_in_git() {
                History::read(self.root(), &self.watched)
            } else {
                History::default()
            }
        })
    }

    /// Where a missing file is now, if git saw it renamed.
    pub fn renamed(&self, path: &str) -> Option<String> {
        self.history().removal(path, &self.tree)?.renamed_to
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

    /// The scripts or targets that the manifests of one runner define.
    pub(super) fn targets(&self, runner: Runner) -> &Targets {
        self.targets[runner as usize].get_or_init(|| Targets::read(&self.tree, runner))
    }

    /// The versions that the manifests declare.
    pub(super) fn versions(&self) -> &Versions {
        self.versions.get_or_init(|| Versions::read(&self.tree))
    }

    /// Every source and configuration file as one text, if there are few.
    pub(super) fn all_code(&self) -> Option<&str> {
        self.all_code.get_or_init(|| read_all_code(&self.tree)).as_deref()
    }
}

fn read_all_code(tree: &FileTree) -> Option<String> {
    let code = tree
        .files()
        .iter()
        .filter(|file| is_source(file) || CONFIGURATION_EXTENSIONS.contains(&extension(file)));
    let files: Vec<_> = code.take(FEW_SOURCES + 1).collect();
    if files.len() > FEW_SOURCES || !files.iter().any(|file| is_source(file)) {
        return None;
    }
    Some(files.iter().filter_map(|file| tree.read(file)).collect::<Vec<_>>().join("\n"))
}
