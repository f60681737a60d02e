//! Registers inctx in the client's settings, and takes it out again.

mod change;
mod document;
mod entries;
mod file;
mod notes;
mod program;
mod record;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use self::change::{Change, Keeping};
use self::entries::Wanted;
use self::file::MEND_IT;
use self::program::Program;
use self::record::Store;
use crate::client::layers::Layers;
use crate::client::registered::{self, Hook};
use crate::client::registration::registrations;
use crate::client::settings::Scope;
use crate::sys::consent::{Consent, Ending};
use crate::sys::error::Hint;

/// With no word on the `guard`, it stays as it is.
pub fn install(scope: Scope, guard: Option<bool>, consent: Consent) -> Result<Ending> {
    let (path, layers) = locate(scope)?;
    let store = Store::of(&path)?;
    // A record from a later version stops us here, before anything could replace it.
    store.load()?;
    change::carry_out(&path, scope, consent, |file| {
        let settings = file.document.value();
        let guard = guard.unwrap_or_else(|| registered::hooks(settings).iter().any(Hook::guards));
        let mut wanted = Wanted {
            program: if scope == Scope::Project { Program::OnPath } else { Program::this()? },
            hooks: registrations(guard),
            inherit: scope != Scope::User,
        };
        let mut notes = notes::on_install(settings, scope, &layers, &wanted.program);
        if layers.plugin_enabled(plugin_scopes(scope)) {
            wanted.hooks.retain(|hook| !registrations(false).contains(hook));
            notes
                .push("The inctx plugin is enabled, and brings the hooks that track files.".into());
        }
        let wider = if scope == Scope::Local { wider_hooks(&layers) } else { Vec::new() };
        if !wider.is_empty() {
            wanted.hooks.retain(|wanted| !wider.iter().any(|hook| hook.covers(wanted)));
            notes.push("Hooks that the user or project settings have are not repeated.".into());
        }
        let guard = guard || wider.iter().any(Hook::guards);
        let mut document = file.document.clone();
        entries::add(&mut document, &wanted).context(path.display().to_string()).hint(MEND_IT)?;
        let bytes = Some(file.encode(&document));
        let keeping = if entries::any(settings) {
            Keeping::Backup
        } else {
            entries::remove(&mut document, Some(&file.document))?;
            Keeping::NewRecord { residue: document.text().to_owned() }
        };
        let guard = if guard { "on" } else { "off (`inctx install --guard` turns it on)" };
        Ok(Change {
            bytes,
            keeping,
            notes,
            done: format!("Installed. The guard is {guard}."),
            needless: format!("Already installed. The guard is {guard}."),
        })
    })
}

pub fn uninstall(scope: Scope, consent: Consent) -> Result<Ending> {
    let (path, layers) = locate(scope)?;
    let record = Store::of(&path).map_or(Ok(None), |store| store.load())?;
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
        Ok(Change {
            bytes,
            keeping: Keeping::LastBackup { made_folder },
            notes: notes::on_uninstall(file.document.value(), scope, &layers),
            done: "Uninstalled.".into(),
            needless: "Not installed in this file.".into(),
        })
    })
}

/// The scopes in which an enabled plugin reaches everyone, everywhere, that `scope` reaches.
fn plugin_scopes(scope: Scope) -> &'static [Scope] {
    match scope {
        Scope::User | Scope::Managed => &[Scope::User, Scope::Managed],
        Scope::Project => &[Scope::Project],
        Scope::Local => &Scope::ALL,
    }
}

fn wider_hooks(layers: &Layers) -> Vec<Hook> {
    let wider = layers.hooks().into_iter().filter(|(layer, _)| layer.scope < Scope::Local);
    wider.map(|(_, hook)| hook).collect()
}

fn locate(scope: Scope) -> Result<(PathBuf, Layers)> {
    let here = std::env::current_dir().context("cannot find the working directory")?;
    let path = scope.file(&here).ok_or_else(|| anyhow!("there is no home folder"));
    let path = std::path::absolute(path.hint("Set HOME or CLAUDE_CONFIG_DIR.")?)?;
    Ok((path, Layers::read(&here)))
}
