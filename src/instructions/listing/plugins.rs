//! What a plugin defines.

use std::path::Path;

use serde_json::Value;

use super::definition::Definition;
use super::header::Header;
use super::scan::{DefinitionFinder, file_name};
use crate::client::extensions::{self, PLUGIN_MANIFEST};
use crate::client::layers::Layers;
use crate::client::plugins::{self, Component, InstalledPlugin, SKILL_FILE};
use crate::client::settings;
use crate::instructions::setup::Setup;

/// The plugins that are turned on: the installed ones, and any skill's folder that has a manifest.
pub fn enabled(setup: &Setup) -> Vec<InstalledPlugin> {
    let mut found = Vec::new();
    if !setup.options.project_only
        && let Some(list) = extensions::installed_plugins_file()
    {
        found = plugins::installed(&list, &setup.cwd, &Layers::read(&setup.cwd));
        found.retain(|plugin| plugin.is_enabled);
    }
    let tree = setup.tree();
    for holder in setup.user_dir().into_iter().chain([setup.cwd.join(".claude")]) {
        for root in tree.children(&holder.join(Component::Skill.folder())) {
            let path = root.join(PLUGIN_MANIFEST);
            let bytes = tree.read(&path, settings::max_bytes(&path));
            if let Ok(Some(manifest)) = settings::parse::<Value>(&path, bytes) {
                found.push(InstalledPlugin::among_skills(root, manifest));
            }
        }
    }
    found
}

/// A plugin's definitions of one kind. The scanner must have the plugin as its owner.
pub fn definitions(
    scanner: &DefinitionFinder,
    plugin: &InstalledPlugin,
    kind: Component,
) -> Vec<Definition> {
    let tree = scanner.setup.tree();
    let mut places = plugin.places(kind);
    places.retain(|place| place.starts_with(&plugin.root) && tree.exists(place));
    if kind == Component::Skill && places.is_empty() {
        // Such a plugin may be a single skill.
        places.push(plugin.root.clone());
    }
    let mut found = Vec::new();
    for place in places {
        let skill_file = place.join(SKILL_FILE);
        if kind == Component::Skill && tree.is_file(&skill_file) {
            found.push(scanner.file(kind, &lone_skill_name(scanner, plugin, &place), &skill_file));
        } else if tree.is_file(&place) {
            found.push(scanner.file(kind, &file_name(&place.with_extension("")), &place));
        } else if place != plugin.root {
            found.extend(scanner.folder(kind, &place));
        }
    }
    found
}

/// A skill at the plugin's root has no folder of its own, so its frontmatter names it.
fn lone_skill_name(scanner: &DefinitionFinder, plugin: &InstalledPlugin, folder: &Path) -> String {
    let file = folder.join(SKILL_FILE);
    if folder == plugin.root
        && let Ok(header) = Header::read(scanner.setup.tree(), scanner.weight, &file)
        && let Some(name) = header.scalar("name")
    {
        return name.to_owned();
    }
    file_name(folder)
}
