//! Shows a change to a settings file, asks, keeps a backup, and makes it.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::copy::CopyChange;
use super::file::SettingsFile;
use super::record::{BackupStore, InstallRecord};
use crate::client::boundary::{Boundary, ChosenBy};
use crate::client::settings::SettingsScope;
use crate::edit::diff;
use crate::sys::error::Hint;
use crate::sys::{dirs, draft, paths, read, write};
use crate::ui::consent::{Consent, Ending};
use crate::ui::output::{self, say};
use crate::ui::term;

const TRIES: usize = 5;
const LINK_HINT: &str =
    "Run the command in a terminal to agree to that path, or remove the link, or use --scope user.";

/// What an install or an uninstall is about to do to one settings file.
pub struct SettingsChange {
    /// The content that the file is to have, or `None` if it is to be deleted.
    pub bytes: Option<Vec<u8>>,
    pub keeping: Keeping,
    pub copy: Option<CopyChange>,
    pub notes: Vec<String>,
    /// What to say once the change has been made.
    pub done: String,
    /// What to say if there is nothing to change.
    pub needless: String,
}

/// What is kept in the state folder when the change is made.
pub enum Keeping {
    /// A first install keeps a backup and a new record. `residue` is the text of the installed file
    /// less our entries.
    NewRecord { residue: String },
    /// A later install keeps only a backup, since the record of the first one still holds.
    Backup,
    /// An uninstall keeps a backup and deletes the record.
    LastBackup { made_folder: bool },
}

/// Shows the change that `plan` gives, gets consent and makes it. It plans again if the client or
/// an editor saves the file between our read and our write.
pub fn carry_out(
    path: &Path,
    scope: SettingsScope,
    consent: Consent,
    plan: impl Fn(&SettingsFile) -> Result<SettingsChange>,
) -> Result<Ending> {
    let name = term::short_path(path, Path::new(""));
    if scope != SettingsScope::User {
        let boundary = Boundary::around(&dirs::working()?);
        if consent != Consent::DryRun {
            boundary.permit(path, ChosenBy::User, LINK_HINT)?;
        } else if let Some(real) = boundary.escape(path, ChosenBy::User)? {
            say(&format!("{name} is a link to {}, outside the project.", paths::spell(&real)));
        }
    }
    if consent != Consent::DryRun
        && let Ok(target) = write::link_target(path)
    {
        draft::remove_abandoned(paths::folder_of(&target));
    }
    for _ in 0..TRIES {
        let file = SettingsFile::open(path)?;
        let change = plan(&file)?;
        let is_file_right = change.bytes == file.bytes;
        if is_file_right && change.copy.is_none() {
            change.notes.iter().for_each(|note| say(note));
            say(&format!("{name}: {}", change.needless));
            return Ok(Ending::Done);
        }
        show(&name, &file, &change);
        let question = if is_file_right { "Go on?".to_owned() } else { format!("Change {name}?") };
        if let Some(ending) = consent.withheld(&question)? {
            return Ok(ending);
        }
        if let Some(copy) = &change.copy {
            copy.before_settings()?;
        }
        if is_file_right || apply(&file, &change, scope)? {
            if let Some(copy) = &change.copy {
                copy.after_settings();
            }
            say(&format!("{name}: {}", change.done));
            return Ok(Ending::Done);
        }
        say(&format!("{name} was saved by another program meanwhile. Starting again."));
    }
    Err(anyhow!("{name} keeps changing")).hint("Nothing was changed by inctx. Try again later.")
}

/// Keeps the backup and writes the file. It returns false, having left the file alone, if that is
/// no longer what the plan was made for.
fn apply(file: &SettingsFile, change: &SettingsChange, scope: SettingsScope) -> Result<bool> {
    let kept = BackupStore::of(&file.path).and_then(|store| {
        let lock = store.lock()?;
        let backup = store.back_up(file)?;
        Ok((store, lock, backup))
    });
    let kept = match kept {
        // A broken state folder must not keep anybody from uninstalling.
        Err(error) if matches!(change.keeping, Keeping::LastBackup { .. }) => {
            say(&format!("Going on without a backup: {error:#}"));
            None
        }
        kept => Some(kept?),
    };
    if file.changed_on_disk()? {
        return Ok(false);
    }
    if let (Some((store, _, backup)), Keeping::NewRecord { residue }) = (&kept, &change.keeping) {
        store.save(&InstallRecord::new(file, backup.as_deref(), residue))?;
    }
    if !file.replace(change.bytes.as_deref(), scope == SettingsScope::Project)? {
        return Ok(false);
    }
    let Some((store, _, backup)) = &kept else { return Ok(true) };
    if let Keeping::LastBackup { made_folder } = change.keeping {
        store.forget();
        if made_folder && let Some(folder) = file.path.parent() {
            // This fails, as it should, if anything else is in the folder by now.
            let _ = std::fs::remove_dir(folder);
        }
    }
    if let Some(backup) = backup {
        say(&format!("Backup: {}", term::short_path(backup, Path::new(""))));
    }
    Ok(true)
}

fn show(name: &str, file: &SettingsFile, change: &SettingsChange) {
    let content = |bytes: &Option<Vec<u8>>| read::decode(bytes.clone().unwrap_or_default()).content;
    if change.bytes != file.bytes {
        let diff = diff::of_file(name, Some(&content(&file.bytes)), Some(&content(&change.bytes)));
        let _ = diff::show(&mut output::stdout(), &diff);
    }
    if let Some(copy) = &change.copy {
        say(&copy.describe());
    }
    change.notes.iter().for_each(|note| say(note));
}
