//! Whether each hook that we need is registered, once, and as this release writes it.

use std::collections::{BTreeMap, BTreeSet};

use super::check::{Check, CheckMaker};
use super::phrases::{install_command, shown};
use super::settings::switched_off;
use crate::client::layers::{Layer, Layers};
use crate::client::registered::{self, Hook};
use crate::client::registration::{Registration, registrations};
use crate::client::settings::SettingsScope;

const HOOKS: CheckMaker = CheckMaker("hooks");

/// Every place from which the client gets hooks of ours.
struct Registered<'a> {
    in_files: Vec<(&'a Layer, Hook)>,
    /// The events on which a command of the user's own runs us.
    composed: Vec<&'a str>,
    /// This is empty unless the plugin is enabled.
    from_plugin: Vec<Registration>,
}

/// Checks the hooks of all settings files and of the plugin, taken together.
pub fn check(layers: &Layers) -> Vec<Check> {
    let has_plugin = layers.plugin_enabled(&SettingsScope::ALL);
    let found = Registered {
        in_files: layers.hooks(),
        composed: layers
            .iter()
            .flat_map(|layer| registered::composed_hooks(&layer.settings))
            .collect(),
        from_plugin: if has_plugin { registrations(false) } else { Vec::new() },
    };
    if found.in_files.is_empty() && found.composed.is_empty() && !has_plugin {
        // A user's install would add nothing: it leaves the hooks to a plugin that is off here.
        let scope = if layers.plugin_enabled(&[SettingsScope::User]) {
            SettingsScope::Local
        } else {
            SettingsScope::User
        };
        return vec![HOOKS.fail("not registered", format!("Run `{}`.", install_command(scope)))];
    }

    let mut checks = Vec::new();
    checks.extend(found.doubled());
    checks.extend(found.missing());
    let has_unmanaged_guard = found
        .in_files
        .iter()
        .any(|(layer, hook)| hook.guards() && layer.scope != SettingsScope::Managed);
    if has_plugin && has_unmanaged_guard {
        checks.extend(layers.only_plugin_hooks().map(|by| switched_off(HOOKS, "the guard", by)));
    }
    if checks.is_empty() {
        checks.push(found.summary());
    }
    checks.extend(outdated(&found.in_files, found.has_guard()));
    if has_plugin && !registered::plugin_installed() {
        let remedy =
            "Run `claude plugin install inctx@inctx`, or disable it and run `inctx install`.";
        checks.push(HOOKS.warn("the plugin is enabled, but not installed", remedy));
    }
    checks
}

impl Registered<'_> {
    fn has_guard(&self) -> bool {
        self.in_files.iter().any(|(_, hook)| hook.guards())
    }

    fn provides(&self, wanted: &Registration) -> bool {
        self.from_plugin.contains(wanted)
            || self.composed.contains(&wanted.event)
            || self.in_files.iter().any(|(_, hook)| hook.fulfils(wanted))
    }

    fn missing(&self) -> Option<Check> {
        let mut missing = registrations(self.has_guard());
        missing.retain(|wanted| !self.provides(wanted));
        if missing.is_empty() {
            return None;
        }
        let events: Vec<_> = missing.iter().map(|wanted| wanted.event).collect();
        let scope = self.in_files.first().map_or(SettingsScope::User, |(layer, _)| layer.scope);
        let message = format!("missing or out of date: {}", events.join(", "));
        Some(HOOKS.fail(message, format!("Run `{}`.", install_command(scope))))
    }

    fn summary(&self) -> Check {
        let scopes: BTreeSet<_> =
            self.in_files.iter().map(|(layer, _)| layer.scope.name()).collect();
        let mut sources: Vec<_> = scopes.iter().map(|name| format!("{name} settings")).collect();
        if !self.from_plugin.is_empty() {
            sources.push("the plugin".to_owned());
        }
        if !self.composed.is_empty() {
            sources.push("commands of your own".to_owned());
        }
        let guard = if self.has_guard() { "on" } else { "off" };
        HOOKS.ok(format!("from {}; the guard is {guard}", sources.join(" and ")))
    }

    /// The failure for events on which the client starts us twice.
    fn doubled(&self) -> Option<Check> {
        // The key is the event and whether the hook is the guard's. `None` stands for the plugin.
        let mut sources: BTreeMap<(&str, bool), Vec<Option<&Layer>>> =
            self.from_plugin.iter().map(|hook| ((hook.event, false), vec![None])).collect();
        for (at, (layer, hook)) in self.in_files.iter().enumerate() {
            let is_run_once = self.in_files[..at].iter().any(|(other_layer, other)| {
                other_layer.path != layer.path && other.is_same_as(hook)
            });
            if !is_run_once {
                sources.entry((&hook.event, hook.guards())).or_default().push(Some(layer));
            }
        }
        sources.retain(|_, sources| sources.len() > 1);
        let &[first, Some(second), ..] = sources.values().next()?.as_slice() else { return None };

        let events: Vec<_> = sources.keys().map(|(event, _)| *event).collect();
        let events =
            if events.len() > 3 { format!("{} events", events.len()) } else { events.join(", ") };
        let first_name = first.map_or("the plugin".to_owned(), |layer| shown(&layer.path));
        let message = format!(
            "registered twice for {events}: in {first_name} and in {}",
            shown(&second.path)
        );
        Some(HOOKS.fail(message, way_to_keep_one(first, second)))
    }
}

fn way_to_keep_one(first: Option<&Layer>, second: &Layer) -> String {
    match first {
        Some(first) if first.path != second.path && second.scope != SettingsScope::Local => {
            let scope =
                if second.scope == SettingsScope::Managed { first.scope } else { second.scope };
            format!("Keep one, for example with `inctx uninstall --scope {}`.", scope.name())
        }
        None if matches!(second.scope, SettingsScope::Project | SettingsScope::Managed) => {
            "Keep one, for example with `claude plugin disable inctx`.".to_owned()
        }
        _ => format!("Run `{}`, which removes the repeats.", install_command(second.scope)),
    }
}

/// An entry that an earlier release wrote, which works and has a cost that today's have not.
fn outdated(hooks: &[(&Layer, Hook)], guard: bool) -> Option<Check> {
    hooks.iter().find_map(|(layer, hook)| {
        let cost = if layer.scope == SettingsScope::Project && !hook.call.is_optional {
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
