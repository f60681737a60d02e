//! What the client's JSON files declare of MCP servers, hooks and plugins.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::object::Object;
use super::{command, folders};
use crate::sys::{dirs, paths};

/// The kinds of file that declare something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeclaringFile {
    Settings,
    /// `.claude.json`.
    GlobalState,
    /// A project's `.mcp.json`.
    ProjectServers,
    /// A plugin's file of servers, which may leave out the `mcpServers` around them.
    PluginServers,
    PluginManifest,
    InstalledPlugins,
}

/// The little that matters of one file, for one project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileDeclarations {
    /// The names of MCP servers.
    pub servers: Vec<String>,
    /// Turned off for every file of this scope.
    pub disabled_in_scope: Vec<String>,
    /// Turned off if they come from a project's `.mcp.json`.
    pub disabled_in_project_file: Vec<String>,
    /// Servers in the per-project part of `.claude.json`.
    pub private_servers: Vec<String>,
    /// Turned off with `/mcp` in this project, wherever they come from.
    pub disabled_everywhere: Vec<String>,
    /// Hook events, less those that hold only inctx's hooks.
    pub hook_events: usize,
    /// Plugin ids, and whether each is turned on.
    pub plugin_switches: Vec<(String, bool)>,
    pub plugins: Vec<Plugin>,
}

/// A plugin as its installation or its manifest describes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    /// `name@marketplace` in an installation, `name` in a manifest.
    pub id: String,
    pub root: PathBuf,
    pub servers: Vec<String>,
    /// More files of servers, relative to the root.
    pub server_files: Vec<String>,
}

/// The folder where the client was started, and the main work tree around it.
#[derive(Clone, Copy)]
pub struct ProjectFolders<'a> {
    pub dir: &'a Path,
    pub repository: &'a Path,
}

/// The file of MCP servers in a project or a plugin.
pub const SERVERS_FILE: &str = ".mcp.json";
/// The file in which a plugin describes itself.
pub const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";

/// The file that lists the installed plugins. The marketplaces beside it are only catalogues.
pub fn installed_plugins_file() -> Option<PathBuf> {
    let folder = dirs::from_env("CLAUDE_CODE_PLUGIN_CACHE_DIR");
    Some(folder.or_else(|| Some(folders::config_dir()?.join("plugins")))?.join(INSTALLED_PLUGINS))
}

const INSTALLED_PLUGINS: &str = "installed_plugins.json";

/// The name under which the client runs a plugin's server, and turns it off.
pub fn plugin_server_name(plugin_id: &str, server: &str) -> String {
    let plugin = plugin_id.split_once('@').map_or(plugin_id, |(name, _)| name);
    format!("plugin:{plugin}:{server}")
}

impl FileDeclarations {
    /// Reads one file of this kind.
    pub fn parse(
        source: DeclaringFile,
        json: &str,
        project: ProjectFolders,
    ) -> serde_json::Result<Self> {
        let file = Object::parse(json)?;
        Ok(match source {
            DeclaringFile::Settings => Self {
                hook_events: foreign_hook_events(&file.object("hooks")),
                plugin_switches: plugin_switches(&file.object("enabledPlugins")),
                ..Self::servers_of(&file)
            },
            DeclaringFile::GlobalState => Self::global_state(&file, project),
            DeclaringFile::ProjectServers => Self::servers_of(&file),
            DeclaringFile::PluginServers => {
                let servers = file.get("mcpServers").unwrap_or(file);
                let is_server = |name: &&String| servers.get::<Object>(name).is_some();
                let servers = servers.keys().filter(is_server).cloned().collect();
                Self { servers, ..Self::default() }
            }
            DeclaringFile::PluginManifest => {
                let id = file.text("name").unwrap_or_default();
                Self { plugins: vec![Plugin { id, ..plugin_servers(&file) }], ..Self::default() }
            }
            DeclaringFile::InstalledPlugins => {
                let all = file.object("plugins");
                let plugins = all.keys().filter_map(|id| installation(id, all.list(id), project));
                Self { plugins: plugins.collect(), ..Self::default() }
            }
        })
    }

    fn servers_of(file: &Object) -> Self {
        Self {
            servers: file.object("mcpServers").keys().cloned().collect(),
            disabled_in_scope: file.list("disabledMcpServers"),
            disabled_in_project_file: file.list("disabledMcpjsonServers"),
            ..Self::default()
        }
    }

    fn global_state(file: &Object, project: ProjectFolders) -> Self {
        let projects = file.object("projects");
        let entry = |folder: &Path| -> Option<Object> {
            // On Windows the keys have forward slashes, and a drive letter in either case.
            projects.get(projects.keys().find(|key| paths::same_name(key, folder))?)
        };
        let real_entry =
            |folder: &Path| entry(folder).or_else(|| entry(&paths::canonical(folder)?));
        let entry = real_entry(project.repository).or_else(|| real_entry(project.dir));
        let (user, private) =
            (Self::servers_of(file), Self::servers_of(&entry.unwrap_or_default()));
        Self {
            private_servers: private.servers,
            disabled_everywhere: private.disabled_in_scope,
            disabled_in_project_file: private.disabled_in_project_file,
            ..user
        }
    }
}

fn foreign_hook_events(hooks: &Object) -> usize {
    let is_ours = |hook: &Object| match (hook.text("command"), hook.get("args")) {
        (Some(program), Some(args)) => command::OurCommand::direct(&program, args).is_some(),
        (line, _) => line.is_some_and(|line| command::is_ours(&line)),
    };
    let holds_only_ours = |event: &str| {
        let groups: Vec<Object> = hooks.list(event);
        let handlers: Vec<Object> = groups.iter().flat_map(|group| group.list("hooks")).collect();
        !handlers.is_empty() && handlers.iter().all(is_ours)
    };
    hooks.keys().filter(|event| !holds_only_ours(event)).count()
}

fn plugin_switches(switches: &Object) -> Vec<(String, bool)> {
    // A list of version constraints also turns a plugin on.
    let is_on = |id: &str| switches.get(id).unwrap_or(switches.get::<Vec<String>>(id).is_some());
    switches.keys().map(|id| (id.clone(), is_on(id))).collect()
}

/// A plugin can be installed in several versions: this project's wins, then the user's.
fn installation(id: &str, installs: Vec<Object>, project: ProjectFolders) -> Option<Plugin> {
    let distance = |install: &Object| match install.get::<PathBuf>("projectPath") {
        Some(folder) if folder == project.dir || folder == project.repository => 0,
        None => 1,
        Some(_) => 2,
    };
    let install = installs.into_iter().min_by_key(distance)?;
    let from_marketplace = plugin_servers(&install.object("entryDeclarations"));
    Some(Plugin { id: id.to_owned(), root: install.get("installPath")?, ..from_marketplace })
}

/// A plugin's `mcpServers` is an object of servers, the name of a file, or a list of both.
fn plugin_servers(description: &Object) -> Plugin {
    let inline: Vec<Object> = description.list("mcpServers");
    Plugin {
        servers: inline.iter().flat_map(Object::keys).cloned().collect(),
        server_files: description.list("mcpServers"),
        ..Plugin::default()
    }
}
