//! The settings files that hold in one folder, as far as they decide whether we run.
//!
//! These rules come from the client's documentation, and have not been tested on the client:
//!
//! - `disableAllHooks` in managed settings stops every hook and statusline.
//! - `disableAllHooks` elsewhere, or a managed `allowManagedHooksOnly`, leaves a managed
//!   statusline, the managed hooks, and the hooks of plugins that managed settings enable.
//! - A managed `strictPluginOnlyCustomization` that is `true` or lists `hooks` leaves the managed
//!   hooks and those of any plugin. The documentation does not say what it does to a statusline.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::registered::{self, HOOKS, Hook, Statusline};
use super::settings::{self, SettingsScope};
use crate::sys::paths;

/// The managed setting under which hooks come from plugins and managed settings alone.
pub const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";

/// A file, and the key in it that turns something off.
pub type Switch<'a> = (&'a Layer, &'static str);

/// One settings file that exists and parses.
pub struct Layer {
    pub scope: SettingsScope,
    pub path: PathBuf,
    pub settings: Value,
}

impl Layer {
    /// Whether this is the file at `path`, by whichever link.
    pub fn is_at(&self, path: &Path) -> bool {
        paths::real(&self.path) == paths::real(path)
    }
}

/// The settings files of one folder, in rising order of precedence.
#[derive(Default)]
pub struct Layers {
    layers: Vec<Layer>,
    /// One error for each file that the client ignores.
    pub unreadable: Vec<anyhow::Error>,
}

impl Layers {
    /// Reads the files that a client started in `project` merges.
    pub fn read(project: &Path) -> Self {
        Self::read_files(settings::layers(project))
    }

    /// Reads these files, which are in rising order of precedence.
    pub fn read_files(files: Vec<(SettingsScope, PathBuf)>) -> Self {
        let mut all = Self::default();
        let mut seen = Vec::new();
        for (scope, path) in files {
            // In the home folder the project's file is the user's.
            let real = paths::real(&path);
            if seen.contains(&real) {
                continue;
            }
            seen.push(real);
            match settings::read(&path) {
                Ok(Some(keys)) => {
                    all.layers.push(Layer { scope, path, settings: Value::Object(keys) });
                }
                Ok(None) => {}
                Err(error) => all.unreadable.push(error),
            }
        }
        all
    }

    /// The files, lowest precedence first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.layers.iter()
    }

    /// Our hooks, each with its file. The client runs those of all files.
    pub fn hooks(&self) -> Vec<(&Layer, Hook)> {
        let mut all = Vec::new();
        for layer in self.iter() {
            all.extend(registered::hooks(&layer.settings).into_iter().map(|hook| (layer, hook)));
        }
        all
    }

    /// The file whose statusline the client runs.
    pub fn statusline(&self) -> Option<&Layer> {
        self.iter()
            .rfind(|layer| !matches!(registered::statusline(&layer.settings), Statusline::Unset))
    }

    /// Whether these scopes, taken together, turn our plugin on.
    pub fn plugin_enabled(&self, scopes: &[SettingsScope]) -> bool {
        let layers = self.iter().rev().filter(|layer| scopes.contains(&layer.scope));
        layers.filter_map(|layer| registered::plugin_enabled(&layer.settings)).next() == Some(true)
    }

    /// What keeps our hooks from running.
    pub fn hooks_switched_off(&self) -> Option<Switch<'_>> {
        let managed = self.plugin_enabled(&[SettingsScope::Managed])
            || self.hooks().iter().any(|(layer, _)| layer.scope == SettingsScope::Managed);
        if managed || self.plugin_enabled(&SettingsScope::ALL) {
            return self.gate(managed);
        }
        self.gate(false).or_else(|| self.only_plugin_hooks())
    }

    /// What keeps the client from running its [`Self::statusline`].
    pub fn statusline_switched_off(&self) -> Option<Switch<'_>> {
        self.gate(self.statusline()?.scope == SettingsScope::Managed)
    }

    /// The policy under which hooks come from plugins and managed settings alone.
    pub fn only_plugin_hooks(&self) -> Option<Switch<'_>> {
        self.switch(PLUGINS_ONLY, SettingsScope::Managed)
    }

    /// The setting that turns off an entry. One that is `managed` yields only to managed settings.
    fn gate(&self, managed: bool) -> Option<Switch<'_>> {
        if managed {
            return self.switch("disableAllHooks", SettingsScope::Managed);
        }
        self.switch("allowManagedHooksOnly", SettingsScope::Managed)
            .or_else(|| self.switch("disableAllHooks", SettingsScope::User))
    }

    /// The file that has the last word on `key` among the scopes from `from` up, if it turns hooks
    /// off. A switch is `true`, or a list of the kinds that it locks.
    fn switch(&self, key: &'static str, from: SettingsScope) -> Option<Switch<'_>> {
        let layer = self.iter().rfind(|l| l.scope >= from && !l.settings[key].is_null())?;
        let value = &layer.settings[key];
        let locks_hooks = value.as_array().is_some_and(|kinds| kinds.contains(&HOOKS.into()));
        (*value == true || locks_hooks).then_some((layer, key))
    }
}
