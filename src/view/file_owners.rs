//! Whom to ask for a change to an instruction file.

use std::path::PathBuf;

use super::file::FileView;
use crate::client::folders;
use crate::client::owners::{MANAGED, PROJECT, USER};
use crate::instructions::Kind;
use crate::sys::paths;

/// The folders by which an instruction file's owner is told.
pub struct FileOwners {
    managed: PathBuf,
    user: Option<PathBuf>,
}

impl FileOwners {
    /// Looks up the managed folder and the user's folder on this machine.
    pub fn find() -> Self {
        Self {
            managed: paths::real(&folders::managed_dir()),
            user: folders::config_dir().map(|folder| paths::real(&folder)),
        }
    }

    /// The owner of a file. An import belongs to the owner of the file that imports it.
    pub fn of(&self, file: &FileView) -> &'static str {
        let path = file.importer.as_ref().map_or_else(|| file.path.clone(), PathBuf::from);
        let is_in_users_folder = self.user.as_ref().is_some_and(|user| path.starts_with(user));
        if path.starts_with(&self.managed) {
            MANAGED
        } else if is_in_users_folder
            || file.kind == Kind::Memory
            || path.ends_with("CLAUDE.local.md")
        {
            USER
        } else {
            PROJECT
        }
    }
}
