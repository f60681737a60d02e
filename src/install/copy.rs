//! Our own copy of a packaged program. Settings name the copy, because npx empties its cache and a
//! plugin's folder changes with its version.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::entries;
use super::program::ThisProgram;
use super::record::BackupStore;
use crate::client::command::{self, PROGRAM};
use crate::client::layers::Layers;
use crate::client::package;
use crate::client::registered::{self, Statusline};
use crate::client::settings::{self, SettingsScope};
use crate::sys::error::Hint;
use crate::sys::{draft, paths, write};
use crate::ui::output::say;
use crate::ui::term::short_path;

/// What is to happen to the copy, along with a change to the settings.
pub enum CopyChange {
    Make { from: PathBuf, to: PathBuf },
    Delete(PathBuf),
}

impl CopyChange {
    /// The change that brings the copy up to date. There is none if this program needs no copy, or
    /// if the copy is the same already.
    pub fn to_update(this: &ThisProgram) -> Option<Self> {
        this.package?;
        let ThisProgram { running: from, lasting: to, .. } = this;
        let is_current = match (fs::read(from), fs::read(to)) {
            (Ok(program), Ok(copy)) => program == copy,
            _ => false,
        };
        if is_current {
            return None;
        }
        Some(Self::Make { from: from.to_owned(), to: to.to_owned() })
    }

    /// The change that deletes the copy. There is none if there is no copy, or if anything may
    /// still run it once the file at `path` holds `remaining`.
    pub fn to_delete(path: &Path, remaining: &serde_json::Value, layers: &Layers) -> Option<Self> {
        let copy = package::lasting_copy().filter(|copy| copy.is_file())?;
        let mut others = BackupStore::settings_files();
        others.extend(layers.iter().map(|layer| layer.path.clone()));
        others.retain(|other| paths::real(other) != paths::real(path));
        let is_used_elsewhere = others.iter().any(|other| match settings::read(other) {
            Ok(settings) => runs_us(&settings.unwrap_or_default()),
            Err(_) => true,
        });
        let serves_the_plugin = layers.plugin_enabled(&SettingsScope::ALL)
            && command::find_on_path(PROGRAM).is_some_and(|found| found == copy);
        if runs_us(remaining) || is_used_elsewhere || serves_the_plugin {
            return None;
        }
        Some(Self::Delete(copy))
    }

    /// The change, as a line under the diff.
    pub fn describe(&self) -> String {
        match self {
            Self::Make { to, .. } => {
                format!("This inctx will be copied to {}, which outlasts its package.", shown(to))
            }
            Self::Delete(copy) => format!("The copy at {} will be deleted.", shown(copy)),
        }
    }

    /// Makes the copy, which must be there before any settings name it.
    pub fn before_settings(&self) -> Result<()> {
        let Self::Make { from, to } = self else { return Ok(()) };
        make(from, to).with_context(|| format!("cannot copy inctx to {}", paths::spell(to))).hint(
            "Your settings are as they were. Make that folder writable, or set XDG_DATA_HOME.",
        )
    }

    /// Deletes the copy, now that no settings name it.
    pub fn after_settings(&self) {
        let Self::Delete(copy) = self else { return };
        let _ = fs::remove_file(set_aside(copy));
        if let Err(error) = fs::remove_file(copy) {
            say(&format!("{} stays, and you can delete it: {error}", shown(copy)));
        }
        for folder in copy.ancestors().skip(1).take(2) {
            // This fails, as it should, if anything else is in there.
            let _ = fs::remove_dir(folder);
        }
    }
}

fn runs_us(settings: &serde_json::Value) -> bool {
    entries::any(settings)
        || !registered::composed_hooks(settings).is_empty()
        || matches!(registered::statusline(settings), Statusline::Composed)
}

fn make(from: &Path, to: &Path) -> io::Result<()> {
    let program = fs::read(from)?;
    let permissions = fs::metadata(from)?.permissions();
    write::create_private_dir(paths::folder_of(to))?;
    draft::remove_abandoned(paths::folder_of(to));
    let replace = || write::replace_with(to, &program, Some(permissions.clone()));
    match replace() {
        // Windows does not let a running program be replaced, but lets it be renamed.
        Err(_) if cfg!(windows) && fs::rename(to, set_aside(to)).is_ok() => {
            replace().inspect_err(|_| drop(fs::rename(set_aside(to), to)))
        }
        result => result,
    }
}

fn set_aside(copy: &Path) -> PathBuf {
    copy.with_extension("old")
}

fn shown(path: &Path) -> String {
    short_path(path, Path::new(""))
}
