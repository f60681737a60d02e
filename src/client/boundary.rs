//! Keeps a repository from choosing where inctx writes.
//!
//! A cloned repository can hold a link to any file of the user's, and its settings can name any
//! folder. Every command that writes a user's file therefore checks here first. Links that lie
//! elsewhere, such as a `~/.claude/settings.json` that leads into dotfiles, are the user's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::folders;
use crate::git::Checkout;
use crate::sys::error::Hint;
use crate::sys::{dirs, paths};
use crate::ui::term;

/// Who chose the path that is to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChosenBy {
    /// The user, their own settings or inctx. Only a link in the project can lead it astray.
    User,
    /// The project's settings or files, which can name any place.
    Project,
}

/// The places to which a repository may lead a write: the project, and the client's own folder.
pub struct Boundary {
    project: PathBuf,
    client_folder: Option<PathBuf>,
}

impl Boundary {
    /// The boundary for a command that runs in `folder`. The project is its whole checkout.
    pub fn around(folder: &Path) -> Self {
        let folder = paths::real(folder);
        let home = dirs::home().map(|home| paths::real(&home));
        let project = match Checkout::find(&folder) {
            // Some people keep their whole home in git, which does not make it one project.
            Some(checkout) if !home.is_some_and(|home| home.starts_with(&checkout.root)) => {
                checkout.root
            }
            _ => folder,
        };
        Self { project, client_folder: folders::config_dir() }
    }

    /// The real path of `path`, if the repository leads it outside. The file need not exist.
    pub fn escape(&self, path: &Path, chosen_by: ChosenBy) -> Result<Option<PathBuf>> {
        let route = paths::follow_links(path)
            .with_context(|| format!("cannot follow {}", paths::spell(path)))
            .hint("Nothing was changed. Remove or correct the link.")?;
        let is_led_by_project = chosen_by == ChosenBy::Project
            || route.links.iter().any(|link| self.is_link_of_project(link));
        if is_led_by_project
            && !self.is_in_project(&route.end)
            && !self.is_in_client_folder(&route.end)
        {
            return Ok(Some(route.end));
        }
        Ok(None)
    }

    /// Succeeds if `path` may be written: it stays inside, or the user agrees to its real path at a
    /// prompt. `--yes` is no such agreement, since whoever typed it had not seen that path.
    /// `way_out` is the hint for a refusal.
    pub fn permit(&self, path: &Path, chosen_by: ChosenBy, way_out: &str) -> Result<()> {
        let Some(real) = self.escape(path, chosen_by)? else { return Ok(()) };
        let fact = match chosen_by {
            ChosenBy::User => {
                format!("{} is a link to {}", paths::spell(path), paths::spell(&real))
            }
            ChosenBy::Project => format!("this project's files name {}", paths::spell(&real)),
        };
        let fact = format!("{fact}, which is outside the project");
        if term::confirm(&term::printable(&format!("Careful: {fact}. Write there?")))? {
            return Ok(());
        }
        Err(anyhow!("{fact}, so nothing was written there")).hint(way_out)
    }

    /// The real path of a file that seems to be the project's and is not, because a link leads it
    /// elsewhere or it is in `.git`. A report must quote nothing of it. Here the client's folder counts
    /// as outside too, since it holds credentials.
    pub fn foreign_file(&self, path: &Path) -> Option<PathBuf> {
        let real = paths::real(path);
        if path.starts_with(&self.project) && !self.is_in_project(&real) {
            return Some(real);
        }
        None
    }

    /// Git runs what is written in its own folder and keeps tokens there, so that counts as outside.
    fn is_in_project(&self, real: &Path) -> bool {
        let Ok(rest) = real.strip_prefix(&self.project) else { return false };
        !rest.iter().any(|name| name.eq_ignore_ascii_case(".git"))
    }

    fn is_link_of_project(&self, link: &Path) -> bool {
        link.starts_with(&self.project) && !self.is_in_client_folder(link)
    }

    /// The client's folder can itself be a link, so both the link and its target count.
    fn is_in_client_folder(&self, path: &Path) -> bool {
        let Some(folder) = &self.client_folder else { return false };
        paths::follow_links(folder).is_ok_and(|route| {
            path.starts_with(&route.end) || route.links.iter().any(|link| link == path)
        })
    }
}
