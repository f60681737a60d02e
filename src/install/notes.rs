//! What the user should know about a change, beyond its diff.

use std::path::Path;

use serde_json::Value;

use super::entries;
use super::program::Program;
use crate::client::command::{self, PROGRAM};
use crate::client::layers::Layers;
use crate::client::registered::{self, Statusline};
use crate::client::settings::Scope;
use crate::sys::term::short_path;

pub fn on_install(
    settings: &Value,
    scope: Scope,
    layers: &Layers,
    program: &Program,
) -> Vec<String> {
    let mut notes = left_alone(settings);
    if let Statusline::Theirs(theirs) = registered::statusline(settings) {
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
    if matches!(program, Program::OnPath) && command::find_on_path(PROGRAM).is_none() {
        notes.push(
            "`inctx` is not on your PATH. Everyone who uses this file needs it there.".into(),
        );
    }
    notes
}

pub fn on_uninstall(settings: &Value, scope: Scope, layers: &Layers) -> Vec<String> {
    let mut notes = left_alone(settings);
    let others =
        layers.iter().filter(|layer| layer.scope != scope && layer.scope != Scope::Managed);
    for name in others.filter(|layer| entries::any(&layer.settings)).map(|layer| layer.scope.name())
    {
        notes.push(format!(
            "inctx is in the {name} settings too: `inctx uninstall --scope {name}`."
        ));
    }
    if layers.plugin_enabled(&Scope::ALL) {
        notes.push("The inctx plugin keeps its own hooks: `claude plugin uninstall inctx`.".into());
    }
    notes
}

fn left_alone(settings: &Value) -> Vec<String> {
    let hooks =
        registered::composed_hooks(settings).into_iter().map(|event| format!("{event} hook"));
    let line = matches!(registered::statusline(settings), Statusline::Composed);
    let all = hooks.chain(line.then(|| "statusline".to_owned()));
    all.map(|what| format!("Your own {what} command runs inctx, and is left as it is.")).collect()
}
