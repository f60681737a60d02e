//! Registers inctx in the client's settings, and takes it out again.

mod change;
mod copy;
mod document;
mod entries;
mod file;
mod notes;
mod program;
mod record;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use self::change::{Keeping, SettingsChange};
use self::copy::CopyChange;
use self::entries::Wanted;
use self::file::MEND_IT;
use self::program::{Program, ThisProgram};
use self::record::BackupStore;
use crate::client::layers::{Layer, Layers};
use crate::client::registered::{self, Hook};
use crate::client::registration::registrations;
use crate::client::settings::SettingsScope;
use crate::client::version::ClientVersion;
use crate::sys::error::Hint;
use crate::sys::{dirs, paths};
use crate::ui::consent::{Consent, Ending};

/// Registers the hooks and the statusline in one scope. If `guard` is `None`, the guard stays on or
/// off as it is.
pub fn install(scope: SettingsScope, guard: Option<bool>, consent: Consent) -> Result<Ending> {
    let (path, layers) = locate(scope)?;
    let client = ClientVersion::on_path();
    if let Some(client) = client.filter(|client| !client.skips_unknown_events()) {
        let harm = "ignores a whole settings file that names a hook event unknown to it";
        return Err(anyhow!("Claude Code {client} {harm}"))
            .hint("Nothing was changed. Run `claude update`, then install again.");
    }
    let store = BackupStore::of(&path)?;
    // A record from a later version stops us here, before anything could replace it.
    store.load()?;
    let this = ThisProgram::find()?;
    change::carry_out(&path, scope, consent, |file| {
        let settings = file.document.value();
        let guard = guard.unwrap_or_else(|| registered::hooks(settings).iter().any(Hook::guards));
        let mut wanted = Wanted {
            program: if scope == SettingsScope::Project {
                Program::OnPath
            } else {
                Program::at(&this.lasting)?
            },
            hooks: registrations(guard),
            inherit: scope != SettingsScope::User,
        };
        let mut notes = notes::on_install(file, scope, &layers);
        notes.extend(notes::on_path(scope, &this));
        notes.extend(client.and_then(notes::on_old_client));
        if layers.plugin_enabled(plugin_scopes(scope)) {
            wanted.hooks.retain(|hook| !registrations(false).contains(hook));
            notes
                .push("The inctx plugin is enabled, and brings the hooks that track files.".into());
        }
        let wider = wider_hooks(&layers, scope, &path);
        if !wider.is_empty() {
            wanted.hooks.retain(|wanted| !wider.iter().any(|hook| hook.covers(wanted)));
            notes.push("Hooks that your other settings files have are not repeated.".into());
        }
        let guard = guard || wider.iter().any(Hook::guards);
        let mut document = file.document.clone();
        entries::add(&mut document, &wanted).context(paths::spell(&path)).hint(MEND_IT)?;
        let bytes = Some(file.encode(&document));
        let keeping = if entries::any(settings) {
            Keeping::Backup
        } else {
            entries::remove(&mut document, Some(&file.document))?;
            Keeping::NewRecord { residue: document.text().to_owned() }
        };
        let guard = if guard { "on" } else { "off (`inctx install --guard` turns it on)" };
        Ok(SettingsChange {
            bytes,
            keeping,
            copy: CopyChange::to_update(&this),
            notes,
            done: format!("Installed. The guard is {guard}."),
            needless: format!("Already installed. The guard is {guard}."),
        })
    })
}

/// Takes our entries out of one scope. If nobody has edited the rest of the file, it gets back the
/// very bytes that it had before the first install.
pub fn uninstall(scope: SettingsScope, consent: Consent) -> Result<Ending> {
    let (path, layers) = locate(scope)?;
    let record = BackupStore::of(&path).map_or(Ok(None), |store| store.load())?;
    change::carry_out(&path, scope, consent, |file| {
        let mut document = file.document.clone();
        entries::remove(&mut document, record.as_ref().map(|(_, original)| &original.document))?;
        let bytes = match &record {
            _ if !entries::any(file.document.value()) => file.bytes.clone(),
            Some((record, original)) if record.has_residue(document.text()) => {
                original.bytes.clone()
            }
            _ => Some(file.encode(&document)),
        };
        let made_folder = record.as_ref().is_some_and(|(record, _)| record.made_folder);
        Ok(SettingsChange {
            bytes,
            keeping: Keeping::LastBackup { made_folder },
            copy: CopyChange::to_delete(&path, document.value(), &layers),
            notes: notes::on_uninstall(file, scope, &layers),
            done: "Uninstalled.".into(),
            needless: "Not installed in this file.".into(),
        })
    })
}

/// The scopes in which an enabled plugin makes hooks in `scope` needless. The plugin must run for
/// every person and in every folder that those hooks would.
fn plugin_scopes(scope: SettingsScope) -> &'static [SettingsScope] {
    match scope {
        SettingsScope::User | SettingsScope::Managed => {
            &[SettingsScope::User, SettingsScope::Managed]
        }
        SettingsScope::Project => &[SettingsScope::Project],
        SettingsScope::Local => &SettingsScope::ALL,
    }
}

/// Our hooks in other settings files that make the same hooks at `path` needless, because they run
/// for every person and in every folder that those would.
fn wider_hooks(layers: &Layers, scope: SettingsScope, path: &Path) -> Vec<Hook> {
    let is_wider = |layer: &Layer| match scope {
        SettingsScope::Local => !layer.is_at(path),
        SettingsScope::User => layer.scope == SettingsScope::Managed,
        SettingsScope::Project | SettingsScope::Managed => false,
    };
    layers.hooks().into_iter().filter(|(layer, _)| is_wider(layer)).map(|(_, hook)| hook).collect()
}

fn locate(scope: SettingsScope) -> Result<(PathBuf, Layers)> {
    let here = dirs::working()?;
    let path = scope.file(&here).ok_or_else(|| anyhow!("there is no home folder"));
    let path = std::path::absolute(path.hint("Set HOME or CLAUDE_CONFIG_DIR.")?)?;
    Ok((path, Layers::read(&here)))
}
