//! Whom to ask for a change to a skill, an agent, an output style or a hook.
//!
//! The transcript gives their names, and only the disk says who brought them.

mod definitions;
mod hooks;
#[cfg(all(test, unix))]
mod tests;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::definitions::NamedFile;
use super::layers::Layers;
use super::plugins::{self, Component, InstalledPlugin, SKILL_FILE};
use super::settings::SettingsScope;
use super::{extensions, folders};
use crate::git::Checkout;
use crate::sys::dirs;

/// The owners that have no name of their own, as a plugin and an MCP server do.
pub const CLIENT: &str = "client";
/// The owner of what an organisation's policy brings.
pub const MANAGED: &str = "managed";
/// The owner of what lies in the user's own settings and folders.
pub const USER: &str = "user";
/// The owner of what lies in the project.
pub const PROJECT: &str = "project";

/// Who brought something, and the file in which they can change it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ownership {
    /// `client`, `managed`, `user`, `project`, `plugin:NAME` or `mcp:NAME`.
    pub owner: String,
    pub path: Option<String>,
}

impl Ownership {
    fn new(owner: &str, path: &Path) -> Self {
        Self { owner: owner.to_owned(), path: Some(path.to_string_lossy().into_owned()) }
    }
}

type ByName = HashMap<String, Ownership>;

/// The owners in one project. Each kind is read from the disk once, when it is first asked for.
/// An answer is `None` when the disk does not have the thing: it is built in, or it is gone.
pub struct Owners {
    project: PathBuf,
    user_folder: Option<PathBuf>,
    managed_folder: PathBuf,
    plugin_list: Option<PathBuf>,
    layers: OnceCell<Layers>,
    plugins: OnceCell<Vec<InstalledPlugin>>,
    hook_tables: OnceCell<Vec<HookTable>>,
    skills: OnceCell<ByName>,
    agents: OnceCell<ByName>,
    output_styles: OnceCell<ByName>,
    nested_folders: Vec<PathBuf>,
    nested_skills: OnceCell<ByName>,
}

/// The hooks of one file.
struct HookTable {
    ownership: Ownership,
    events: Value,
    plugin_root: Option<PathBuf>,
}

impl Owners {
    /// For a client started in `project`. It reads nothing yet.
    pub fn new(project: &Path) -> Self {
        Self {
            project: project.to_owned(),
            user_folder: folders::config_dir(),
            managed_folder: folders::managed_dir().join(".claude"),
            plugin_list: extensions::installed_plugins_file(),
            layers: OnceCell::new(),
            plugins: OnceCell::new(),
            hook_tables: OnceCell::new(),
            skills: OnceCell::new(),
            agents: OnceCell::new(),
            output_styles: OnceCell::new(),
            nested_folders: Vec::new(),
            nested_skills: OnceCell::new(),
        }
    }

    /// Adds a nested folder of skills, such as `api/.claude/skills`, that the client has found.
    pub fn add_skill_folder(&mut self, folder: impl AsRef<Path>) {
        if !self.nested_folders.iter().any(|known| known == folder.as_ref()) {
            self.nested_folders.push(folder.as_ref().to_owned());
            self.nested_skills.take();
        }
    }

    /// The settings file or plugin file that declares a hook. A matcher after `event` is ignored.
    pub fn of_hook(&mut self, event: &str, command: &str) -> Option<Ownership> {
        let event = event.split(':').next()?;
        let tables = self.hook_tables.get_or_init(|| self.read_hook_tables());
        let table = tables.iter().find(|table| {
            hooks::declares(&table.events, event, command, table.plugin_root.as_deref())
        })?;
        Some(table.ownership.clone())
    }

    /// The file of a skill or a command, by the name under which the client lists it.
    pub fn of_skill(&mut self, name: &str) -> Option<Ownership> {
        let skills = self.skills.get_or_init(|| self.read(&[Component::Skill, Component::Command]));
        let nested = self.nested_skills.get_or_init(|| self.read_nested_skills());
        skills.get(name).or_else(|| nested.get(name)).cloned()
    }

    /// The file of an agent, by the name under which the client lists it.
    pub fn of_agent(&mut self, name: &str) -> Option<Ownership> {
        self.agents.get_or_init(|| self.read(&[Component::Agent])).get(name).cloned()
    }

    /// The file of an output style.
    pub fn of_output_style(&mut self, name: &str) -> Option<Ownership> {
        self.output_styles.get_or_init(|| self.read(&[Component::OutputStyle])).get(name).cloned()
    }

    /// The owner of a skill's folder, told by where it lies. The folder may be gone, or be spelled
    /// as on another system.
    pub fn of_skill_folder(&mut self, folder: impl AsRef<Path>) -> Option<Ownership> {
        let folder = folder.as_ref();
        let spelled = folder.to_string_lossy();
        let parts: Vec<_> = spelled.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
        let is_users = self
            .user_folder
            .as_ref()
            .is_some_and(|user| folder.parent() == Some(&user.join("skills")));
        let owner = if is_users {
            USER.to_owned()
        } else if folder.starts_with(&self.managed_folder) {
            MANAGED.to_owned()
        } else if let Some(plugin) = self.plugin_around(folder) {
            plugin_owner(&plugin.name)
        } else {
            owner_by_spelling(&parts)?
        };
        if owner == CLIENT {
            return Some(Ownership { owner, path: None });
        }
        let separator = if spelled.contains('/') { '/' } else { '\\' };
        let path = format!("{}{separator}{SKILL_FILE}", spelled.trim_end_matches(separator));
        Some(Ownership { owner, path: Some(path) })
    }

    /// A project can be a plugin's own folder, and its `.claude` is then still the project's.
    fn plugin_around(&self, folder: &Path) -> Option<&InstalledPlugin> {
        self.plugins().iter().find(|plugin| {
            plugin
                .places(Component::Skill)
                .iter()
                .any(|place| folder == place || folder.parent() == Some(place))
        })
    }

    fn layers(&self) -> &Layers {
        self.layers.get_or_init(|| Layers::read(&self.project))
    }

    fn plugins(&self) -> &[InstalledPlugin] {
        self.plugins.get_or_init(|| match &self.plugin_list {
            Some(list) => plugins::installed(list, &self.project, self.layers()),
            None => Vec::new(),
        })
    }

    fn read_hook_tables(&self) -> Vec<HookTable> {
        let mut tables = Vec::new();
        for layer in self.layers().iter().rev() {
            let owner = match layer.scope {
                SettingsScope::Local => PROJECT,
                scope => scope.name(),
            };
            let ownership = Ownership::new(owner, &layer.path);
            let events = layer.settings["hooks"].clone();
            tables.push(HookTable { ownership, events, plugin_root: None });
        }
        for plugin in self.plugins() {
            for (path, events) in plugin.hook_tables() {
                let ownership = Ownership::new(&plugin_owner(&plugin.name), &path);
                tables.push(HookTable {
                    ownership,
                    events,
                    plugin_root: Some(plugin.root.clone()),
                });
            }
        }
        tables
    }

    /// Of two definitions with one name, the first is the one that the client uses.
    fn read(&self, components: &[Component]) -> ByName {
        let mut by_name = ByName::new();
        for &component in components {
            for (owner, folder) in self.claude_folders(component) {
                let place = folder.join(component.folder());
                for NamedFile { name, path } in definitions::list(&place, component, false) {
                    by_name.entry(name).or_insert_with(|| Ownership::new(owner, &path));
                }
            }
            for plugin in self.plugins() {
                for place in plugin.places(component) {
                    for NamedFile { name, path } in definitions::list(&place, component, true) {
                        let ownership = Ownership::new(&plugin_owner(&plugin.name), &path);
                        by_name.entry(format!("{}:{name}", plugin.name)).or_insert(ownership);
                    }
                }
            }
        }
        by_name
    }

    /// A nested skill whose name is taken is listed after its folder, as `apps/web:deploy`.
    fn read_nested_skills(&self) -> ByName {
        let mut by_name = ByName::new();
        for folder in &self.nested_folders {
            let holder = folder.ancestors().nth(2).unwrap_or(folder);
            let holder = holder.strip_prefix(&self.project).unwrap_or(holder);
            let holder = holder.to_string_lossy().replace('\\', "/");
            for NamedFile { name, path } in definitions::list(folder, Component::Skill, false) {
                for name in [format!("{holder}:{name}"), name] {
                    by_name.entry(name).or_insert_with(|| Ownership::new(PROJECT, &path));
                }
            }
        }
        by_name
    }

    /// The `.claude` folders with their owners, in falling order of precedence. The user's skills
    /// hide the project's, while the project's agents and styles hide the user's.
    fn claude_folders(&self, component: Component) -> Vec<(&'static str, PathBuf)> {
        let mut folders = vec![(MANAGED, self.managed_folder.clone())];
        let checkout = Checkout::find(&self.project);
        let home = dirs::home();
        for folder in self.project.ancestors().take_while(|above| home.as_deref() != Some(above)) {
            folders.push((PROJECT, folder.join(".claude")));
            if checkout.as_ref().is_some_and(|checkout| checkout.root == folder) {
                break;
            }
        }
        // A worktree without a folder of its own uses that of the main work tree.
        if let Some(checkout) = checkout
            && checkout.main_root() != checkout.root
        {
            folders.push((PROJECT, checkout.main_root().join(".claude")));
        }
        if let Some(user) = self.user_folder.clone() {
            let user_wins = matches!(component, Component::Skill | Component::Command);
            folders.insert(if user_wins { 1 } else { folders.len() }, (USER, user));
        }
        folders
    }
}

fn plugin_owner(name: &str) -> String {
    format!("plugin:{name}")
}

/// The owner that the parts of a skill's path suggest, on whichever machine it was.
fn owner_by_spelling(parts: &[&str]) -> Option<String> {
    for start in 0..parts.len() {
        match parts[start..] {
            ["plugins", "cache", _, name, _, ..]
            | ["plugins", "marketplaces", _, "plugins" | "external_plugins", name, ..] => {
                return Some(plugin_owner(name));
            }
            ["bundled-skills", ..] => return Some(CLIENT.to_owned()),
            _ => {}
        }
    }
    let holder = parts.windows(2).rposition(|pair| pair == [".claude", "skills"])?;
    let is_home = matches!(parts[..holder], ["root"] | ["home" | "Users", _] | [_, "Users", _]);
    Some(if is_home { USER } else { PROJECT }.to_owned())
}
