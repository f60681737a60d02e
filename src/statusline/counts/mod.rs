//! How much is configured for a project: CLAUDE.md files, rules, MCP servers and hooks.
//!
//! `disabledMcpjsonServers` turns off servers from `.mcp.json`. `disabledMcpServers` turns off the
//! servers of its own scope. In the repository's part of `.claude.json`, where `/mcp` writes it, it
//! turns off any server.

mod declarations;
mod markdown;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use declarations::{Declarations, StampedDeclarations};

use crate::client::extensions::{self, DeclaringFile, Plugin, ProjectFolders};
use crate::client::folders;
use crate::client::settings::{self, SettingsScope};

/// How many of each kind are configured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SetupCounts {
    pub claude_md: usize,
    pub rules: usize,
    pub mcps: usize,
    pub hooks: usize,
}

impl SetupCounts {
    /// Counts for one project. Folders of CLAUDE.md files and rules are read only `with_markdown`,
    /// since the default line takes those two counts from the ledger.
    pub fn of(project: ProjectFolders, with_markdown: bool) -> Self {
        let mut declarations = Declarations::open(project);
        let settings = settings(&mut declarations, project);
        let hooks = settings.iter().filter(|(scope, _)| *scope != SettingsScope::Managed);
        let hooks = hooks.map(|(_, file)| file.declared.hook_events).sum();
        let mcps = servers(&mut declarations, &settings, project).len();
        declarations.save();
        let (claude_md, rules) = if with_markdown { markdown::count(project.dir) } else { (0, 0) };
        Self { claude_md, rules, mcps, hooks }
    }

    /// The total, which the configured threshold is compared with.
    pub fn sum(self) -> usize {
        self.claude_md + self.rules + self.mcps + self.hooks
    }
}

type SettingsFiles = [(SettingsScope, Rc<StampedDeclarations>)];

/// The settings files in rising order of precedence. A file that serves two scopes stands once.
fn settings(
    declarations: &mut Declarations,
    project: ProjectFolders,
) -> Vec<(SettingsScope, Rc<StampedDeclarations>)> {
    let mut files: Vec<(SettingsScope, Rc<StampedDeclarations>)> = Vec::new();
    for (scope, path) in settings::layers_under(project.dir, Some(project.repository)) {
        if let Some(file) = declarations.read(DeclaringFile::Settings, path)
            && !files.iter().any(|(_, other)| other.real_path == file.real_path)
        {
            files.push((scope, file));
        }
    }
    files
}

/// The names of the servers that are configured and not turned off.
fn servers(
    declarations: &mut Declarations,
    settings: &SettingsFiles,
    project: ProjectFolders,
) -> BTreeSet<String> {
    let state =
        folders::global_state_file().and_then(|p| declarations.read(DeclaringFile::GlobalState, p));
    let mut scoped: Vec<_> =
        settings.iter().map(|(scope, file)| (*scope, &file.declared)).collect();
    scoped.extend(state.iter().map(|file| (SettingsScope::User, &file.declared)));

    let mut names = BTreeSet::new();
    for (scope, declared) in &scoped {
        let is_on = |name: &&String| {
            !scoped
                .iter()
                .any(|(other, file)| other == scope && file.disabled_in_scope.contains(name))
        };
        names.extend(declared.servers.iter().filter(is_on).cloned());
        names.extend(declared.private_servers.iter().cloned());
    }
    // The client reads one in every folder up to, but not in, the root of the file system.
    for folder in project.dir.ancestors().filter(|folder| folder.parent().is_some()) {
        let path = folder.join(extensions::SERVERS_FILE);
        let Some(file) = declarations.read(DeclaringFile::ProjectServers, path) else { continue };
        let is_on = |name: &&String| {
            !scoped.iter().any(|(_, file)| file.disabled_in_project_file.contains(name))
        };
        names.extend(file.declared.servers.iter().filter(is_on).cloned());
    }
    for plugin in enabled_plugins(declarations, settings) {
        names.extend(plugin_servers(declarations, &plugin));
    }
    for name in scoped.iter().flat_map(|(_, declared)| &declared.disabled_everywhere) {
        names.remove(name);
    }
    names
}

fn enabled_plugins(declarations: &mut Declarations, settings: &SettingsFiles) -> Vec<Plugin> {
    let mut switches = BTreeMap::new();
    for (id, on) in settings.iter().flat_map(|(_, file)| &file.declared.plugin_switches) {
        switches.insert(id, *on);
    }
    if !switches.values().any(|is_on| *is_on) {
        return Vec::new();
    }
    let list = extensions::installed_plugins_file()
        .and_then(|path| declarations.read(DeclaringFile::InstalledPlugins, path));
    let installed = list.iter().flat_map(|file| &file.declared.plugins);
    installed.filter(|plugin| switches.get(&plugin.id) == Some(&true)).cloned().collect()
}

fn plugin_servers(declarations: &mut Declarations, installed: &Plugin) -> Vec<String> {
    let manifest = installed.root.join(extensions::PLUGIN_MANIFEST);
    let manifest = declarations.read(DeclaringFile::PluginManifest, manifest);
    let manifest = manifest.as_ref().and_then(|file| file.declared.plugins.first());
    let descriptions = || manifest.into_iter().chain([installed]);

    let mut servers: Vec<_> = descriptions().flat_map(|plugin| plugin.servers.clone()).collect();
    let files = descriptions().flat_map(|plugin| &plugin.server_files).map(String::as_str);
    for name in files.chain([extensions::SERVERS_FILE]) {
        if let Some(file) =
            declarations.read(DeclaringFile::PluginServers, installed.root.join(name))
        {
            servers.extend(file.declared.servers.iter().cloned());
        }
    }
    let id = &manifest.filter(|manifest| !manifest.id.is_empty()).unwrap_or(installed).id;
    servers.iter().map(|server| extensions::plugin_server_name(id, server)).collect()
}
