//! Whether the client's settings register us once, in full, and let us run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;

use super::check::{Check, Topic};
use super::{install_command, shown};
use crate::client::folders::AutoMemory;
use crate::client::layers::{Layer, Layers, PLUGINS_ONLY, Switch};
use crate::client::loading::LoadSettings;
use crate::client::registered::{self, Hook, Statusline};
use crate::client::registration::{Registration, registrations};
use crate::client::settings::{self, Scope};
use crate::sys::read::Encoding;

const SETTINGS: Topic = Topic("settings");
const HOOKS: Topic = Topic("hooks");
const STATUSLINE: Topic = Topic("statusline");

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

fn switched_off(topic: Topic, what: &str, (layer, key): Switch) -> Check {
    let remedy = match layer.scope {
        Scope::Managed if key == PLUGINS_ONLY => {
            "Only a plugin or your administrator can register hooks. The inctx plugin has all \
             but the guard's."
        }
        Scope::Managed => "Ask your administrator to register inctx in the managed settings.",
        _ => "Remove that setting, or set it to false.",
    };
    topic.fail(format!("`{key}` in {} keeps {what} from running", shown(&layer.path)), remedy)
}

pub fn instructions(here: &Path) -> Option<Check> {
    let variable = LoadSettings::read(here).all_off()?;
    Some(SETTINGS.warn(
        format!("{variable} is set, so Claude Code loads no instruction file"),
        "Unset it, in your shell or in the `env` table of the settings.",
    ))
}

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

pub fn hooks(layers: &Layers) -> Vec<Check> {
    let hooks = layers.hooks();
    let composed: Vec<_> =
        layers.iter().flat_map(|layer| registered::composed_hooks(&layer.settings)).collect();
    let plugin = layers.plugin_enabled(&Scope::ALL);
    if hooks.is_empty() && composed.is_empty() && !plugin {
        // A user's install would add nothing: it leaves the hooks to a plugin that is off here.
        let scope = if layers.plugin_enabled(&[Scope::User]) { Scope::Local } else { Scope::User };
        return vec![HOOKS.fail("not registered", format!("Run `{}`.", install_command(scope)))];
    }

    let guard = hooks.iter().any(|(_, hook)| hook.guards());
    let from_plugin = if plugin { registrations(false) } else { Vec::new() };
    let lacking = |wanted: &Registration| {
        !from_plugin.contains(wanted)
            && !composed.contains(&wanted.event)
            && !hooks.iter().any(|(_, hook)| hook.fulfils(wanted))
    };
    let missing: Vec<_> =
        registrations(guard).into_iter().filter(lacking).map(|r| r.event).collect();
    let mut checks = Vec::from_iter(doubled(&hooks, &from_plugin));
    if !missing.is_empty() {
        let scope = hooks.first().map_or(Scope::User, |(layer, _)| layer.scope);
        let message = format!("missing or out of date: {}", missing.join(", "));
        checks.push(HOOKS.fail(message, format!("Run `{}`.", install_command(scope))));
    }
    if plugin && hooks.iter().any(|(layer, hook)| hook.guards() && layer.scope != Scope::Managed) {
        checks.extend(layers.only_plugin_hooks().map(|by| switched_off(HOOKS, "the guard", by)));
    }
    if checks.is_empty() {
        let scopes: BTreeSet<_> = hooks.iter().map(|(layer, _)| layer.scope.name()).collect();
        let mut sources: Vec<_> = scopes.iter().map(|name| format!("{name} settings")).collect();
        sources.extend(plugin.then(|| "the plugin".to_owned()));
        sources.extend((!composed.is_empty()).then(|| "commands of your own".to_owned()));
        let guard = if guard { "on" } else { "off" };
        checks.push(HOOKS.ok(format!("from {}; the guard is {guard}", sources.join(" and "))));
    }
    checks.extend(outdated(&hooks, guard));
    if plugin && !registered::plugin_installed() {
        let remedy =
            "Run `claude plugin install inctx@inctx`, or disable it and run `inctx install`.";
        checks.push(HOOKS.warn("the plugin is enabled, but not installed", remedy));
    }
    checks
}

/// An entry that an earlier release wrote, which works and has a cost that today's have not.
fn outdated(hooks: &[(&Layer, Hook)], guard: bool) -> Option<Check> {
    hooks.iter().find_map(|(layer, hook)| {
        let cost = if layer.scope == Scope::Project && !hook.call.is_optional {
            "its hooks fail for a teammate who does not have inctx"
        } else if hook.event == "PostCompact" && !guard {
            "its PostCompact hook adds a line to the context, and only the guard needs it"
        } else {
            return None;
        };
        let remedy = format!("Run `{}`.", install_command(layer.scope));
        Some(HOOKS.warn(format!("{} is out of date: {cost}", shown(&layer.path)), remedy))
    })
}

fn doubled(hooks: &[(&Layer, Hook)], from_plugin: &[Registration]) -> Option<Check> {
    // The plugin is the source with no file.
    let mut sources: BTreeMap<(&str, bool), Vec<Option<&Layer>>> =
        from_plugin.iter().map(|hook| ((hook.event, false), vec![None])).collect();
    for (at, (layer, hook)) in hooks.iter().enumerate() {
        let is_run_once = hooks[..at]
            .iter()
            .any(|(other_layer, other)| other_layer.path != layer.path && other.is_same_as(hook));
        if !is_run_once {
            sources.entry((&hook.event, hook.guards())).or_default().push(Some(layer));
        }
    }
    sources.retain(|_, sources| sources.len() > 1);
    let (first, second) = sources.values().next().map(|sources| (sources[0], sources[1]))?;
    let second = second?;
    let remedy = match first {
        Some(first) if first.path != second.path && second.scope != Scope::Local => {
            let scope = if second.scope == Scope::Managed { first.scope } else { second.scope };
            format!("Keep one, for example with `inctx uninstall --scope {}`.", scope.name())
        }
        None if matches!(second.scope, Scope::Project | Scope::Managed) => {
            "Keep one, for example with `claude plugin disable inctx`.".to_owned()
        }
        _ => format!("Run `{}`, which removes the repeats.", install_command(second.scope)),
    };
    let events: Vec<_> = sources.keys().map(|(event, _)| *event).collect();
    let events =
        if events.len() > 3 { format!("{} events", events.len()) } else { events.join(", ") };
    let first = first.map_or("the plugin".to_owned(), |layer| shown(&layer.path));
    let message =
        format!("registered twice for {events}: in {first} and in {}", shown(&second.path));
    Some(HOOKS.fail(message, remedy))
}

pub fn statusline(layers: &Layers) -> Check {
    let Some(layer) = layers.statusline() else {
        if layers.hooks().iter().any(|(layer, _)| layer.scope == Scope::Project) {
            let command = install_command(Scope::Local);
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
                Scope::Managed => "Ask your administrator, or use `inctx status`.".to_owned(),
                Scope::User => "Run `inctx install`, which shows both.".to_owned(),
                _ => format!("Run `{}`, which shows both.", install_command(Scope::Local)),
            };
            STATUSLINE.fail(format!("another statusline in {file} hides ours"), remedy)
        }
    }
}

pub fn memory(here: &Path) -> Option<Check> {
    let topic = Topic("memory");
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
