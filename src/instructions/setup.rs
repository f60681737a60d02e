//! A client started in one folder: its settings, its folders, and what it may read.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::excludes::{Denials, Excludes};
use super::loads::Scope;
use super::parsed::FileCache;
use super::sent::ContextWindow;
use super::tree::Tree;
use crate::client::folders;
use crate::client::loading::{self, LoadSettings};
use crate::client::settings;
use crate::sys::paths;

/// Where the client puts its own worktrees. It takes each for a copy of the folder that holds them.
pub const WORKTREES: &str = ".claude/worktrees";

/// How the client is started, and from which files.
#[derive(Clone, Debug, Default)]
pub struct LaunchOptions {
    /// Leaves out all that belongs to this machine: the user's and the managed files and settings,
    /// plugins, auto memory, approvals and the environment.
    pub project_only: bool,
    /// The client's `--add-dir` folders.
    pub added_dirs: Vec<PathBuf>,
    pub window: ContextWindow,
    /// The model is older than Opus 4.7, which gives the skills' listing more characters.
    pub has_older_vocabulary: bool,
    pub tree: Tree,
}

/// All that the answers of one loader share.
pub struct Setup {
    /// The working directory, with symlinks resolved.
    pub cwd: PathBuf,
    pub options: LaunchOptions,
    pub settings: LoadSettings,
    pub files: FileCache,
    excludes: OnceCell<Excludes>,
    denials: OnceCell<Denials>,
    externals_approved: OnceCell<bool>,
}

impl Setup {
    /// Reads the settings that a client started in `cwd` would go by.
    pub fn new(cwd: &Path, mut options: LaunchOptions) -> Self {
        let cwd = paths::real(cwd);
        let tree = options.tree.clone();
        for dir in &mut options.added_dirs {
            *dir = tree.real(&cwd.join(&dir));
        }
        let settings = LoadSettings::read_with(&cwd, options.project_only, |path| {
            tree.read(path, settings::max_bytes(path))
        });
        Self {
            cwd,
            options,
            settings,
            files: FileCache::new(tree),
            excludes: OnceCell::new(),
            denials: OnceCell::new(),
            externals_approved: OnceCell::new(),
        }
    }

    /// The files to read from: the disk, a git revision or a plan.
    pub fn tree(&self) -> &Tree {
        &self.options.tree
    }

    /// The user's configuration folder, unless it is left out.
    pub fn user_dir(&self) -> Option<PathBuf> {
        if self.options.project_only {
            return None;
        }
        Some(self.absolute(&folders::config_dir()?))
    }

    /// The organisation's folder, unless it is left out.
    pub fn managed_dir(&self) -> Option<PathBuf> {
        if self.options.project_only {
            return None;
        }
        Some(folders::managed_dir())
    }

    /// The organisation's folder and then the user's, which hold in every project.
    pub fn machine_dirs(&self) -> Vec<(Scope, PathBuf)> {
        let managed = self.managed_dir().map(|dir| (Scope::Managed, dir));
        let user = self.user_dir().map(|dir| (Scope::User, dir));
        managed.into_iter().chain(user).collect()
    }

    /// The folders from the top of the file system down to the working directory.
    pub fn folders_above(&self) -> Vec<&Path> {
        let mut folders: Vec<_> = self.cwd.ancestors().collect();
        // The client does not look in the root folder itself.
        folders.pop();
        folders.reverse();
        folders
    }

    /// The folders below the working directory down to `folder`, which is the last of them.
    pub fn folders_down_to<'a>(&self, folder: &'a Path) -> Vec<&'a Path> {
        if !folder.starts_with(&self.cwd) {
            return Vec::new();
        }
        let mut folders: Vec<_> =
            folder.ancestors().take_while(|ancestor| *ancestor != self.cwd).collect();
        folders.reverse();
        folders
    }

    /// A touched path as the client sees it. The client goes by spelling, so the only link that is
    /// resolved is one that leads to the working directory itself.
    pub fn spelled_from_cwd(&self, path: &Path) -> PathBuf {
        let path = self.absolute(path);
        if !path.starts_with(&self.cwd)
            && let Some(alias) = path.ancestors().find(|above| self.tree().real(above) == self.cwd)
            && let Ok(rest) = path.strip_prefix(alias)
        {
            return self.absolute(rest);
        }
        path
    }

    /// Whether `path` is one of the user's own files that `project_only` leaves out, met as a
    /// project's because the project is below the home folder.
    pub fn is_left_out(&self, path: &Path) -> bool {
        self.options.project_only
            && folders::config_dir().is_some_and(|dir| path.starts_with(dir))
            && !path.starts_with(&self.cwd)
    }

    /// The pattern of `claudeMdExcludes` that matches `path`, if one does.
    pub fn excluded_by(&self, path: &Path) -> Option<&str> {
        self.excludes.get_or_init(|| Excludes::new(&self.settings.excludes)).matching(path)
    }

    /// Whether a `Read` rule of `permissions.deny` covers `path`.
    pub fn is_denied(&self, path: &Path) -> bool {
        self.denials.get_or_init(|| Denials::new(&self.settings.denied_reads)).cover(path)
    }

    /// Whether the user has approved imports from outside the working directory.
    pub fn externals_approved(&self) -> bool {
        *self.externals_approved.get_or_init(|| {
            !self.options.project_only && loading::external_imports_approved(&self.cwd)
        })
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        paths::normalize(&self.cwd.join(path))
    }
}
