//! The name by which the client is to start us.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use crate::client::command::{self, OurCommand, PROGRAM};
use crate::client::package::{self, Package};
use crate::sys::error::Hint;
use crate::sys::paths;

/// How an entry in the settings names inctx.
pub enum Program {
    /// It is named `inctx` alone, since a shared file must hold nobody's own path.
    OnPath,
    /// It is named by this full path.
    At(String),
}

/// The running program, and the path by which the client can go on finding it.
pub struct ThisProgram {
    pub running: PathBuf,
    pub lasting: PathBuf,
    /// The package that carries the program. If there is one, `lasting` is the path of a copy.
    pub package: Option<Package>,
}

impl ThisProgram {
    /// Finds both paths. Outside a package, the lasting path is the one by which the user started
    /// us. Links are not followed: a package manager keeps the link through an upgrade, and deletes
    /// what is behind it.
    pub fn find() -> Result<Self> {
        let running = std::env::current_exe().context("cannot find the running program")?;
        let package = Package::holding(&running);
        let lasting = if package.is_some() {
            let copy = package::lasting_copy().context("there is no home folder for a copy");
            copy.hint("Set HOME or XDG_DATA_HOME.")?
        } else {
            as_started().filter(|path| same_file(path, &running)).unwrap_or(running.clone())
        };
        Ok(Self { running, lasting, package })
    }
}

impl Program {
    /// The name for the program at `path`.
    pub fn at(path: &Path) -> Result<Self> {
        let text = path.to_str().ok_or_else(|| anyhow!("{} is not UTF-8", paths::spell(path)));
        text.hint("Move inctx to a folder whose name JSON can hold.")?;
        Ok(Self::At(paths::spell(path)))
    }

    /// The full path, unless the program is to be looked for on each person's PATH.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::OnPath => None,
            Self::At(path) => Some(path),
        }
    }

    /// Whether a command in the settings starts this program, and so can stay as it is.
    pub fn is_started_by(&self, call: &OurCommand) -> bool {
        let Self::At(path) = self else { return call.program == PROGRAM && call.is_optional };
        call.locate().is_some_and(|found| {
            found == Path::new(path) || call.program == PROGRAM && same_file(&found, path.as_ref())
        })
    }
}

fn as_started() -> Option<PathBuf> {
    let name = PathBuf::from(std::env::args_os().next()?);
    let bare = name.components().count() == 1;
    let path = if bare { command::find_on_path(name.to_str()?)? } else { name };
    // `a/../b` stops working once `a` is gone.
    if path.components().any(|part| part == Component::ParentDir) {
        return Some(paths::canonical(path.parent()?)?.join(path.file_name()?));
    }
    std::path::absolute(path).ok()
}

fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
