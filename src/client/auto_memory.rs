//! The folder in which the client keeps a project's auto memory.
//!
//! The highest scope that sets `autoMemoryDirectory` decides. If the client refuses that value, it
//! uses the default folder and not the value of a lower scope.

use std::path::{Path, PathBuf};

use super::folders;
use super::loading::LoadSettings;
use crate::git::Checkout;
use crate::sys::{dirs, paths};

/// Where a project's auto memory is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutoMemory {
    /// The folder need not exist. It is `None` when there is no home folder.
    pub dir: Option<PathBuf>,
    /// The variable or setting that keeps the client from loading it.
    pub switched_off_by: Option<&'static str>,
    /// An `autoMemoryDirectory` that the client ignores, such as a relative one.
    pub ignored_setting: Option<String>,
    /// Whether the project's own settings chose the folder.
    pub is_chosen_by_project: bool,
}

impl AutoMemory {
    /// The auto memory of a client that is started in `cwd`.
    pub fn find(cwd: &Path) -> Self {
        let cwd = paths::real(cwd);
        Self::with(&cwd, &LoadSettings::read(&cwd))
    }

    /// Like [`Self::find`], for a caller that has read the settings.
    pub fn with(cwd: &Path, settings: &LoadSettings) -> Self {
        let switched_off_by = settings.memory_off();
        match settings.memory_dir.as_deref().and_then(chosen_memory_dir) {
            Some(dir) => Self {
                dir: Some(dir),
                switched_off_by,
                ignored_setting: None,
                is_chosen_by_project: settings.memory_dir_is_projects,
            },
            None => Self {
                dir: default_memory_dir(cwd),
                switched_off_by,
                ignored_setting: settings.memory_dir.clone(),
                is_chosen_by_project: false,
            },
        }
    }
}

/// All the worktrees of a repository share the folder of its main checkout.
fn default_memory_dir(cwd: &Path) -> Option<PathBuf> {
    let root = Checkout::find(cwd).map(|checkout| checkout.main_root());
    Some(folders::project_dir(root.as_deref().unwrap_or(cwd))?.join("memory"))
}

/// The client refuses a relative folder, the root, and the home folder or one above it.
fn chosen_memory_dir(written: &str) -> Option<PathBuf> {
    let dir = paths::resolve(Path::new(""), written);
    let holds_home = written.starts_with('~') && dirs::home()?.starts_with(&dir);
    (dir.is_absolute() && dir.parent().is_some() && !holds_home).then_some(dir)
}
