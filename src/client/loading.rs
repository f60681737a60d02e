//! The settings and environment switches that decide which instructions load.
//!
//! Each variable counts in the environment and in the settings' `env` table:
//!
//! - `CLAUDE_CODE_DISABLE_CLAUDE_MDS`, `CLAUDE_CODE_SAFE_MODE` and `CLAUDE_CODE_SIMPLE` turn off
//!   every instruction file, `MEMORY.md` included.
//! - `CLAUDE_CODE_DISABLE_ATTACHMENTS` turns off loading on a touch.
//! - `CLAUDE_CODE_DISABLE_AUTO_MEMORY` and `"autoMemoryEnabled": false` turn off `MEMORY.md`. The
//!   variable set to `0` overrides the setting.
//!
//! The flag `--bare` loads no instruction file and runs no hook, but it does run the statusline.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::folders;
use super::settings::{self, SettingsScope};
use crate::git::Checkout;
use crate::sys::{dirs, paths, read};

/// The built-in plugin that reads `AGENTS.md`: its id until 2.1.284, then its id since.
const AGENTS_PLUGIN: [&str; 2] = ["agents-md@builtin", "cc-plugin-agents-md@builtin"];

/// The variable without which `--add-dir` folders bring no instructions.
pub const ADDED_DIRS_SWITCH: &str = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD";

/// The "Project instructions" choice of `/config`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgentsMode {
    /// `AGENTS.md` stands in where there is no `CLAUDE.md`.
    #[default]
    Fallback,
    Both,
    Never,
    /// Only the organisation's files and auto memory load at launch.
    ManagedOnly,
}

/// A `Read` rule of `permissions.deny`: a gitignore pattern and the folder that it starts from.
#[derive(Debug, PartialEq, Eq)]
pub struct DeniedRead {
    pub base: PathBuf,
    pub pattern: String,
}

impl DeniedRead {
    /// `own_root` is what a single leading `/` means in the file that holds the rule.
    fn parse(rule: &str, cwd: &Path, own_root: &Path) -> Option<Self> {
        let pattern = match rule.strip_prefix("Read")? {
            "" | "(*)" => "//*",
            rest => rest.strip_prefix('(')?.strip_suffix(')')?,
        };
        let (base, pattern) = match pattern.as_bytes() {
            [b'/', b'/', ..] => (cwd.ancestors().last()?.to_owned(), &pattern[1..]),
            [b'~', b'/', ..] => (paths::real(&dirs::home()?), &pattern[1..]),
            [b'/', ..] => (own_root.to_owned(), pattern),
            _ => (cwd.to_owned(), pattern.strip_prefix("./").unwrap_or(pattern)),
        };
        Some(Self { base, pattern: pattern.to_owned() })
    }
}

/// What all the settings files and the environment come to.
#[derive(Debug, Default)]
pub struct LoadSettings {
    /// The patterns of `claudeMdExcludes`.
    pub excludes: Vec<String>,
    pub denied_reads: Vec<DeniedRead>,
    /// The organisation's instructions that are written into a managed settings file.
    pub managed_text: Option<(PathBuf, String)>,
    pub agents_mode: AgentsMode,
    /// Folders outside the working directory that the client may work in.
    pub extra_folders: Vec<String>,
    /// `autoMemoryDirectory` as written.
    pub memory_dir: Option<String>,
    /// Whether that setting is in the project's own files, and so may have come with a clone.
    pub memory_dir_is_projects: bool,
    /// The `model` setting as written.
    pub model: Option<String>,
    /// The files that the client does not ignore, lowest precedence first. They need not exist.
    pub usable_files: Vec<(SettingsScope, PathBuf)>,
    /// Files that the client ignores as a whole, each with the cause.
    pub problems: Vec<String>,
    memory_enabled: Option<bool>,
    env: BTreeMap<String, Value>,
    heeds_environment: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoadingSettings {
    claude_md: Option<String>,
    model: Value,
    claude_md_excludes: Vec<String>,
    auto_memory_directory: Option<String>,
    auto_memory_enabled: Option<bool>,
    env: BTreeMap<String, Value>,
    enabled_plugins: BTreeMap<String, Value>,
    plugin_configs: BTreeMap<String, Value>,
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    additional_directories: Vec<String>,
    deny: Vec<Value>,
}

impl LoadSettings {
    /// What a client started in `cwd` would go by.
    pub fn read(cwd: &Path) -> Self {
        Self::read_with(cwd, false, |path| read::bytes(path, settings::max_bytes(path)))
    }

    /// The same, with each file's bytes from `bytes_of`. With `project_only` it heeds the
    /// project's own files alone, and so is equal on every machine.
    pub fn read_with(
        cwd: &Path,
        project_only: bool,
        bytes_of: impl Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> Self {
        let mut layers = settings::layers(cwd);
        if project_only {
            layers.retain(|(scope, _)| {
                matches!(scope, SettingsScope::Project | SettingsScope::Local)
            });
        }
        let mut merged = Self { heeds_environment: !project_only, ..Self::default() };
        let mut plugin_on = true;
        for (scope, path) in layers {
            // In the home folder the project's file is the user's own.
            let is_projects = matches!(scope, SettingsScope::Project | SettingsScope::Local)
                && path.parent() != folders::config_dir().as_deref();
            let file: LoadingSettings = match settings::parse(&path, bytes_of(&path)) {
                Ok(file) => file.unwrap_or_default(),
                Err(error) => {
                    merged.problems.push(format!("{error:#}"));
                    continue;
                }
            };
            merged.usable_files.push((scope, path.clone()));
            if let Some(model) = file.model.as_str() {
                merged.model = Some(model.to_owned());
            }
            for id in AGENTS_PLUGIN {
                plugin_on = file.enabled_plugins.get(id).map_or(plugin_on, |on| on != false);
                // A repository may not set a plugin's options.
                if matches!(scope, SettingsScope::User | SettingsScope::Managed) {
                    let mode = file.plugin_configs.get(id).and_then(agents_mode);
                    merged.agents_mode = mode.unwrap_or(merged.agents_mode);
                }
            }
            let own_root = if scope == SettingsScope::User { paths::folder_of(&path) } else { cwd };
            let rules = file.permissions.deny.iter().filter_map(Value::as_str);
            merged
                .denied_reads
                .extend(rules.filter_map(|rule| DeniedRead::parse(rule, cwd, own_root)));
            if scope == SettingsScope::Managed
                && let Some(text) = file.claude_md
                && !text.trim().is_empty()
            {
                merged.managed_text = Some((path, text));
            }
            merged.excludes.extend(file.claude_md_excludes);
            merged.extra_folders.extend(file.permissions.additional_directories);
            if file.auto_memory_directory.is_some() {
                merged.memory_dir = file.auto_memory_directory;
                merged.memory_dir_is_projects = is_projects;
            }
            merged.memory_enabled = file.auto_memory_enabled.or(merged.memory_enabled);
            merged.env.extend(file.env);
        }
        if !plugin_on {
            merged.agents_mode = AgentsMode::Never;
        }
        merged
    }

    /// The variable that turns every instruction file off, if one is set.
    pub fn all_off(&self) -> Option<&'static str> {
        ["CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"]
            .into_iter()
            .find(|name| self.switch(name) == Some(true))
    }

    /// The variable that keeps a touch from loading anything, if one is set.
    pub fn on_demand_off(&self) -> Option<&'static str> {
        let name = "CLAUDE_CODE_DISABLE_ATTACHMENTS";
        self.all_off().or_else(|| (self.switch(name) == Some(true)).then_some(name))
    }

    /// The variable or setting that turns auto memory off, if one does.
    pub fn memory_off(&self) -> Option<&'static str> {
        let name = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        self.all_off().or_else(|| match self.switch(name) {
            Some(off) => off.then_some(name),
            None => (self.memory_enabled == Some(false)).then_some("autoMemoryEnabled"),
        })
    }

    /// Whether `--add-dir` folders bring their instructions.
    pub fn loads_added_dirs(&self) -> bool {
        self.switch(ADDED_DIRS_SWITCH) == Some(true)
    }

    /// A variable as the client sees it: the settings' `env` table wins over the environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        match self.env.get(name) {
            Some(Value::String(text)) => Some(text.clone()),
            Some(other) => Some(other.to_string()),
            None if self.heeds_environment => std::env::var(name).ok(),
            None => None,
        }
    }

    /// Whether a variable says yes or no, if it says either.
    pub fn switch(&self, name: &str) -> Option<bool> {
        let value = self.variable(name)?;
        match value.trim().to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

fn agents_mode(plugin: &Value) -> Option<AgentsMode> {
    let option = |name| plugin.get("options")?.get(name)?.as_str();
    Some(match (option("instructionFiles"), option("projectInstructions")) {
        (None, None) => return None,
        (Some("claude-md"), _) => AgentsMode::Never,
        (Some("claude-md-and-agents-md"), _) => AgentsMode::Both,
        (Some("managed-only"), _) => AgentsMode::ManagedOnly,
        // The option's first name still counts while the present one is at its default.
        (_, None | Some("agents-fallback")) => AgentsMode::Fallback,
        (_, Some("both")) => AgentsMode::Both,
        (_, Some("none")) => AgentsMode::ManagedOnly,
        (_, Some(_)) => AgentsMode::Never,
    })
}

/// Whether the user has approved this project's imports from outside the working directory.
/// It parses `.claude.json`, which can be many megabytes.
pub fn external_imports_approved(cwd: &Path) -> bool {
    #[derive(Deserialize)]
    struct ClientState {
        #[serde(default)]
        projects: BTreeMap<PathBuf, ProjectApprovals>,
    }
    #[derive(Deserialize)]
    struct ProjectApprovals {
        #[serde(rename = "hasClaudeMdExternalIncludesApproved")]
        approved: Option<bool>,
    }
    let root = Checkout::find(cwd).map_or_else(|| cwd.to_owned(), |checkout| checkout.main_root());
    let state =
        folders::global_state_file().and_then(|file| settings::read::<ClientState>(&file).ok()?);
    let mut projects = state.into_iter().flat_map(|state| state.projects);
    projects
        .any(|(folder, project)| paths::same_name(folder, &root) && project.approved == Some(true))
}
