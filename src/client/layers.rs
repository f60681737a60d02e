//! The settings files that hold in one folder, as far as they decide whether we run.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::registered::{self, Hook, Statusline};
use super::settings::{self, Scope};
use crate::sys::paths;

pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    pub settings: Value,
}

/// In rising order of precedence.
#[derive(Default)]
pub struct Layers {
    layers: Vec<Layer>,
    pub unreadable: Vec<anyhow::Error>,
}

impl Layers {
    pub fn read(project: &Path) -> Self {
        let (mut all, mut seen) = (Self::default(), Vec::new());
        for (scope, path) in settings::layers(project) {
            // In the home folder the project's file is the user's.
            let real = paths::real(&path);
            if seen.contains(&real) {
                continue;
            }
            seen.push(real);
            match settings::read(&path) {
                Ok(found) => {
                    all.layers.extend(found.map(|settings| Layer { scope, path, settings }))
                }
                Err(error) => all.unreadable.push(error),
            }
        }
        all
    }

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
    pub fn plugin_enabled(&self, scopes: &[Scope]) -> bool {
        let layers = self.iter().rev().filter(|layer| scopes.contains(&layer.scope));
        layers.filter_map(|layer| registered::plugin_enabled(&layer.settings)).next() == Some(true)
    }

    /// The file and the key that keep our hooks and statusline from running.
    pub fn hooks_switched_off(&self) -> Option<(&Layer, &'static str)> {
        let on = |key: &'static str, from: Scope| {
            let layer = self.iter().rfind(|l| l.scope >= from && l.settings[key].is_boolean())?;
            (layer.settings[key] == true).then_some((layer, key))
        };
        // Hooks that an administrator registers yield to nobody else.
        if self.hooks().iter().any(|(layer, _)| layer.scope == Scope::Managed) {
            return on("disableAllHooks", Scope::Managed);
        }
        on("allowManagedHooksOnly", Scope::Managed).or_else(|| on("disableAllHooks", Scope::User))
    }
}
