//! What the user should know about a change, beyond its diff.

use std::path::Path;

use serde_json::Value;

use super::entries;
use super::file::SettingsFile;
use super::program::ThisProgram;
use crate::client::command::{self, PROGRAM};
use crate::client::layers::Layers;
use crate::client::package::{self, Package};
use crate::client::registered::{self, Statusline};
use crate::client::settings::SettingsScope;
use crate::client::version::ClientVersion;
use crate::sys::paths;
use crate::ui::term::short_path;

const NO_SHARED_STATUSLINE: &str = "A shared file gets no statusline, which would hide each \
    teammate's own. `inctx install --scope local` shows ours to you.";

/// The notes on what stays as it is, and on what may keep the new entries from working.
pub fn on_install(file: &SettingsFile, scope: SettingsScope, layers: &Layers) -> Vec<String> {
    let settings = file.document.value();
    let mut notes = left_alone(settings);
    let users_file = SettingsScope::User.file(Path::new("")).map(|file| paths::real(&file));
    if scope == SettingsScope::Project && users_file == Some(paths::real(&file.path)) {
        notes.push("In this folder the project's file is your user settings.".into());
    }
    if scope == SettingsScope::Project {
        notes.push(NO_SHARED_STATUSLINE.into());
    } else if let Statusline::Theirs(theirs) = registered::statusline(settings) {
        notes.push(format!("Your statusline `{theirs}` keeps showing, with ours under it."));
    }
    if let Some(layer) = layers.statusline().filter(|layer| layer.scope > scope)
        && let Statusline::Theirs(_) = registered::statusline(&layer.settings)
    {
        let file = short_path(&layer.path, Path::new(""));
        notes.push(format!("The statusline in {file} hides ours here; see `inctx doctor`."));
    }
    if let Some((layer, switch)) = layers.hooks_switched_off() {
        let file = short_path(&layer.path, Path::new(""));
        notes.push(format!("`{switch}` in {file} keeps our hooks from running."));
    }
    notes
}

/// What to know if `inctx` on the PATH is missing, or is not the native program.
pub fn on_path(scope: SettingsScope, this: &ThisProgram) -> Option<String> {
    let folder = short_path(paths::folder_of(&this.lasting), Path::new(""));
    match command::find_on_path(PROGRAM) {
        None if scope == SettingsScope::Project => Some(format!(
            "`inctx` is not on your PATH. These hooks do nothing until it is: add {folder}."
        )),
        Some(found) if scope == SettingsScope::Project && package::is_node_launcher(&found) => {
            Some(format!(
                "The `inctx` on your PATH starts Node, which slows each hook. Put {folder} before it."
            ))
        }
        None if this.package == Some(Package::Npm) => {
            Some(format!("Type `npx inctx` for `inctx`, or add {folder} to your PATH."))
        }
        _ => None,
    }
}

/// The note on a client that cannot run our hooks as they are written.
pub fn on_old_client(client: ClientVersion) -> Option<String> {
    if client.passes_hook_args() {
        return None;
    }
    let effect = "the guard cannot act, and no hook starts from a path with a space";
    Some(format!("Claude Code {client} drops a hook's `args`: {effect}. Run `claude update`."))
}

/// The notes on where inctx is still registered.
pub fn on_uninstall(file: &SettingsFile, scope: SettingsScope, layers: &Layers) -> Vec<String> {
    let mut notes = left_alone(file.document.value());
    let others =
        layers.iter().filter(|l| !l.is_at(&file.path) && l.scope != SettingsScope::Managed);
    for layer in others.filter(|layer| entries::any(&layer.settings)) {
        let name = layer.scope.name();
        let place = if layer.scope == scope { ", at the top of the repository" } else { "" };
        notes.push(format!(
            "inctx is in the {name} settings too: `inctx uninstall --scope {name}`{place}."
        ));
    }
    if layers.plugin_enabled(&SettingsScope::ALL) {
        notes.push("The inctx plugin keeps its own hooks: `claude plugin uninstall inctx`.".into());
    }
    notes
}

/// A note for each command of the user's own that runs inctx, since we never change those.
fn left_alone(settings: &Value) -> Vec<String> {
    let events = registered::composed_hooks(settings);
    let mut commands: Vec<_> = events.iter().map(|event| format!("{event} hook")).collect();
    if matches!(registered::statusline(settings), Statusline::Composed) {
        commands.push("statusline".to_owned());
    }
    commands
        .iter()
        .map(|what| format!("Your own {what} command runs inctx, and is left as it is."))
        .collect()
}
