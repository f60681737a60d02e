//! Whether the client's settings can be read, show our statusline, and let us run.

use std::path::Path;

use jiff::Timestamp;

use super::check::{Check, CheckMaker};
use super::phrases::{install_command, shown};
use super::surfaces::Band;
use crate::client::auto_memory::AutoMemory;
use crate::client::layers::{Layer, Layers, PLUGINS_ONLY, Switch};
use crate::client::loading::LoadSettings;
use crate::client::registered::{self, Statusline};
use crate::client::settings::{self, SettingsScope};
use crate::sys::read::Encoding;

const SETTINGS: CheckMaker = CheckMaker("settings");
const STATUSLINE: CheckMaker = CheckMaker("statusline");

/// Checks that the client can use each settings file, and that none turns hooks off.
pub fn files(layers: &Layers) -> Vec<Check> {
    let remedy = "Correct the file: it must be strict JSON, with no comments or trailing commas.";
    let mut checks: Vec<_> = layers.unreadable.iter().map(|e| SETTINGS.error(e, remedy)).collect();
    for layer in layers.iter().filter(|layer| registered::statusline_lacks_type(&layer.settings)) {
        let message = format!("Claude Code ignores all of {}", shown(&layer.path));
        checks.push(SETTINGS.fail(message, r#"Add "type": "command" to its statusLine."#));
    }
    checks.extend(layers.hooks_switched_off().map(|by| switched_off(SETTINGS, "inctx", by)));
    let names: Vec<_> = layers.iter().map(|layer| shown(&layer.path)).collect();
    if checks.is_empty() && !names.is_empty() {
        checks.push(SETTINGS.ok(names.join(", ")));
    }
    checks.extend(layers.iter().filter_map(encoding));
    checks
}

/// The failure for a setting that keeps `what` from running.
pub fn switched_off(topic: CheckMaker, what: &str, (layer, key): Switch) -> Check {
    let remedy = match layer.scope {
        SettingsScope::Managed if key == PLUGINS_ONLY => {
            "Only a plugin or your administrator can register hooks. The inctx plugin has all \
             but the guard's."
        }
        SettingsScope::Managed => {
            "Ask your administrator to register inctx in the managed settings."
        }
        _ => "Remove that setting, or set it to false.",
    };
    topic.fail(format!("`{key}` in {} keeps {what} from running", shown(&layer.path)), remedy)
}

/// Warns of a variable that turns every instruction file off.
pub fn instructions(here: &Path) -> Option<Check> {
    let variable = LoadSettings::read(here).all_off()?;
    Some(SETTINGS.warn(
        format!("{variable} is set, so Claude Code loads no instruction file"),
        "Unset it, in your shell or in the `env` table of the settings.",
    ))
}

/// When any of the settings files was last written.
pub fn last_changed(layers: &Layers) -> Option<Timestamp> {
    let changed = |layer: &Layer| layer.path.metadata().ok()?.modified().ok()?.try_into().ok();
    layers.iter().filter_map(changed).max()
}

fn encoding(layer: &Layer) -> Option<Check> {
    let peculiar = match settings::text(&layer.path).ok()?.encoding {
        Encoding::Utf8 => return None,
        Encoding::Utf8Bom => "starts with a byte order mark (BOM)",
        Encoding::Utf16 { .. } => "is UTF-16",
        Encoding::Latin1 => "is not valid UTF-8",
    };
    Some(SETTINGS.info(format!("{} {peculiar}, which other tools may refuse", shown(&layer.path))))
}

/// Checks that the statusline which the client runs is ours, or that the plugin draws the line.
pub fn statusline(layers: &Layers, band: Band) -> Check {
    let is_ours = layers.statusline().is_some_and(|layer| {
        matches!(
            registered::statusline(&layer.settings),
            Statusline::Ours(..) | Statusline::Composed
        )
    });
    if !is_ours && band == Band::Drawn && layers.hooks_switched_off().is_none() {
        return STATUSLINE.ok("not needed: the plugin draws the line above the prompt");
    }
    let Some(layer) = layers.statusline() else {
        if let Band::OldClient(client) = band {
            let message = format!("not registered, and no plugin can draw in Claude Code {client}");
            return STATUSLINE.fail(message, "Run `claude update`, or `inctx install`.");
        }
        if layers.hooks().iter().any(|(layer, _)| layer.scope == SettingsScope::Project) {
            let command = install_command(SettingsScope::Local);
            return STATUSLINE
                .info(format!("a shared file gets none; `{command}` shows it to you"));
        }
        return STATUSLINE.fail("not registered", "Run `inctx install`.");
    };
    if let Some(by) = layers.statusline_switched_off() {
        return switched_off(STATUSLINE, "the statusline", by);
    }
    let file = shown(&layer.path);
    match registered::statusline(&layer.settings) {
        Statusline::Ours(_, call) => match call.wrapped() {
            Some(theirs) => STATUSLINE.ok(format!("from {file}, under `{theirs}`")),
            None => STATUSLINE.ok(format!("from {file}")),
        },
        Statusline::Composed => STATUSLINE.ok(format!("from a command of your own in {file}")),
        Statusline::Theirs(_) | Statusline::Unset => {
            let remedy = match layer.scope {
                SettingsScope::Managed => {
                    "Ask your administrator, or use `inctx status`.".to_owned()
                }
                SettingsScope::User => "Run `inctx install`, which shows both.".to_owned(),
                _ => format!("Run `{}`, which shows both.", install_command(SettingsScope::Local)),
            };
            STATUSLINE.fail(format!("another statusline in {file} hides ours"), remedy)
        }
    }
}

/// Says where auto memory is, and warns of a setting that the client ignores.
pub fn memory(here: &Path) -> Option<Check> {
    let topic = CheckMaker("memory");
    let AutoMemory { dir, switched_off_by, ignored_setting, .. } = AutoMemory::find(here);
    let dir = shown(&dir?);
    Some(match (ignored_setting, switched_off_by) {
        (Some(value), _) => topic.warn(
            format!("Claude Code ignores the autoMemoryDirectory `{value}`, and uses {dir}"),
            "Make it absolute, or start it with `~/`: a relative path is not read.",
        ),
        (None, Some(switch)) => topic.info(format!("auto memory is turned off by {switch}")),
        (None, None) => topic.ok(dir),
    })
}
