//! A client started in one folder, with its settings read.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::excludes::{Denials, Excludes};
use super::found::Found;
use super::launch::Launch;
use super::sent::Window;
use super::sources::Sources;
use super::{Loads, Skipped};
use crate::client::folders;
use crate::client::loading::{self, LoadSettings};
use crate::sys::paths;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leaves out all that belongs to this machine: the user's and the managed files and settings,
    /// auto memory, approvals and the environment.
    pub project_only: bool,
    /// The client's `--add-dir` folders.
    pub added_dirs: Vec<PathBuf>,
    pub window: Window,
}

/// It reads each file at most once, so make a new one to see a change on disk.
pub struct Loader {
    pub(super) cwd: PathBuf,
    pub(super) options: Options,
    pub(super) settings: LoadSettings,
    pub(super) sources: Sources,
    pub(super) launch: OnceCell<Launch>,
    excludes: OnceCell<Excludes>,
    denials: OnceCell<Denials>,
    approved: OnceCell<bool>,
}

impl Loader {
    /// Reads the settings and nothing else. A broken file is one of the [`Self::problems`].
    pub fn new(cwd: &Path) -> Self {
        Self::with(cwd, Options::default())
    }

    pub fn with(cwd: &Path, mut options: Options) -> Self {
        let cwd = paths::real(cwd);
        for dir in &mut options.added_dirs {
            *dir = paths::real(&cwd.join(&dir));
        }
        let read =
            if options.project_only { LoadSettings::read_project } else { LoadSettings::read };
        Self {
            settings: read(&cwd),
            cwd,
            options,
            sources: Sources::default(),
            launch: OnceCell::new(),
            excludes: OnceCell::new(),
            denials: OnceCell::new(),
            approved: OnceCell::new(),
        }
    }

    /// The working directory, with symlinks resolved.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The settings files that could not be used, each with the cause.
    pub fn problems(&self) -> &[String] {
        &self.settings.problems
    }

    pub(super) fn user_dir(&self) -> Option<PathBuf> {
        folders::config_dir().filter(|_| !self.options.project_only).map(|dir| self.absolute(&dir))
    }

    pub(super) fn managed_dir(&self) -> Option<PathBuf> {
        (!self.options.project_only).then(folders::managed_dir)
    }

    pub(super) fn absolute(&self, path: &Path) -> PathBuf {
        paths::normalize(&self.cwd.join(path))
    }

    /// From the top of the file system down to the working directory.
    pub(super) fn folders_above(&self) -> Vec<&Path> {
        let mut folders: Vec<_> = self.cwd.ancestors().filter(|f| f.parent().is_some()).collect();
        folders.reverse();
        folders
    }

    /// Whether `path` is one of the user's own files that `project_only` leaves out, met as a
    /// project's because the project is below the home folder.
    pub(super) fn is_left_out(&self, path: &Path) -> bool {
        self.options.project_only
            && folders::config_dir().is_some_and(|dir| path.starts_with(dir))
            && !path.starts_with(&self.cwd)
    }

    pub(super) fn excluded_by(&self, path: &Path) -> Option<&str> {
        self.excludes.get_or_init(|| Excludes::new(&self.settings.excludes)).matching(path)
    }

    pub(super) fn is_denied(&self, path: &Path) -> bool {
        self.denials.get_or_init(|| Denials::new(&self.settings.denied_reads)).cover(path)
    }

    pub(super) fn externals_approved(&self) -> bool {
        let read = || !self.options.project_only && loading::external_imports_approved(&self.cwd);
        *self.approved.get_or_init(read)
    }

    /// Turns what the passes found into an answer: each file once, none that is in `already`, and
    /// no near miss for a file that loads by another way.
    pub(super) fn answer(&self, found: &[Found], skipped: &[Skipped], already: &[Found]) -> Loads {
        let mut loaded: HashSet<_> = already.iter().map(|file| &file.source.real).collect();
        let mut loads = Loads::default();
        for file in found.iter().filter(|file| loaded.insert(&file.source.real)) {
            let instruction = file.instruction(self.options.window);
            loads.skipped.extend(file.faults(&instruction));
            loads.files.push(instruction);
        }
        let mut listed = HashSet::new();
        let unique = skipped.iter().filter(|miss| listed.insert(*miss));
        let unloaded = unique.filter(|miss| !loaded.contains(&paths::real(&miss.path)));
        loads.skipped.extend(unloaded.cloned());
        loads
    }
}
