//! Where the client looks for definitions, and which of them its settings switch off.
//!
//! The project's folders reach from the working directory up to the top of the repository. The
//! folders of `--add-dir` come last, and need no variable. These switches take definitions out of
//! the listing:
//!
//! - `skillOverrides` hides a skill or a command (`off`, `user-invocable-only`) or its description
//!   (`name-only`), but not a plugin's.
//! - In `permissions.deny`, `Agent(NAME)` hides that agent, and `Agent` and `Skill` hide all of
//!   their kind. `Read` rules and `claudeMdExcludes` hide nothing.
//! - A managed `strictPluginOnlyCustomization` hides commands, and the skills or agents of users
//!   and projects.
//! - `CLAUDE_CODE_SAFE_MODE` and `CLAUDE_CODE_SIMPLE` hide everything, and
//!   `CLAUDE_CODE_DISABLE_ATTACHMENTS` hides the skills.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::definition::{Definition, Obstacle, Owner};
use super::plugins;
use super::scan::{DefinitionFinder, file_name};
use crate::client::layers::PLUGINS_ONLY;
use crate::client::listing::{ListingSettings, SkillOverride};
use crate::client::plugins::{Component, InstalledPlugin};
use crate::client::settings;
use crate::git::Checkout;
use crate::instructions::loads::Governs;
use crate::instructions::parsed::Weight;
use crate::instructions::setup::Setup;
use crate::sys::{dirs, paths};

/// The definitions that a client started in one folder can find.
pub struct Catalogue<'a> {
    pub setup: &'a Setup,
    pub settings: ListingSettings,
    plugins: Vec<InstalledPlugin>,
    weight: Weight,
}

impl<'a> Catalogue<'a> {
    /// Reads the settings and the plugins' manifests, and no definition yet.
    pub fn new(setup: &'a Setup) -> Self {
        let tree = setup.tree();
        let mut settings = ListingSettings::default();
        for (scope, path) in &setup.settings.usable_files {
            let file = settings::parse::<Value>(path, tree.read(path, settings::max_bytes(path)));
            settings.merge(*scope, &file.ok().flatten().unwrap_or_default());
        }
        Self { setup, settings, plugins: plugins::enabled(setup), weight: Weight::default() }
    }

    /// What the organisation, the user, the project and added folders define. Of two with one
    /// name, the first counts.
    pub fn outside_plugins(&self, kind: Component) -> Vec<Definition> {
        let mut found = Vec::new();
        for (owner, folder) in self.folders(kind) {
            let mut of_owner = self.scanner(owner).folder(kind, &folder);
            if kind == Component::Agent {
                // Within one folder, a later agent replaces an earlier one.
                of_owner.reverse();
            }
            found.extend(of_owner);
        }
        found
    }

    /// What the plugins define.
    pub fn of_plugins(&self, kind: Component) -> Vec<Definition> {
        let mut found = Vec::new();
        for plugin in &self.plugins {
            let scanner = self.scanner(Owner::Plugin(plugin.name.clone()));
            found.extend(plugins::definitions(&scanner, plugin, kind));
        }
        found
    }

    /// What a folder below the working directory defines. The client heeds no `paths` there.
    pub fn nested(&self, kind: Component, folder: &Path) -> Vec<Definition> {
        let holder = folder.join(".claude").join(kind.folder());
        let mut found = self.scanner(Owner::Project).folder(kind, &holder);
        for definition in &mut found {
            definition.governs = Governs::Folder(folder.to_owned());
        }
        found
    }

    /// The name by which the client tells a skill from another of the same name: that of its
    /// nested or added folder, a colon and its own. Other skills have none.
    pub fn name_with_folder(&self, skill: &Definition) -> Option<String> {
        let folder = match &skill.governs {
            Governs::Folder(folder) => {
                folder.strip_prefix(&self.setup.cwd).ok()?.to_string_lossy().replace('\\', "/")
            }
            _ if skill.kind != Component::Skill => return None,
            _ => {
                let mut added = self.setup.options.added_dirs.iter();
                file_name(added.find(|dir| skill.found_as.starts_with(dir.join(".claude")))?)
            }
        };
        Some(format!("{folder}:{}", skill.name))
    }

    /// Takes a definition or its description out of the listing, if the settings say so.
    pub fn apply_settings(&self, definition: &mut Definition) {
        if let Some(switch) = self.switch_against(definition) {
            definition.unlist(Obstacle::SwitchedOff(switch));
        }
        if definition.entry.is_some() && self.override_of(definition) == SkillOverride::NameOnly {
            definition.entry = Some(definition.bare_entry());
            definition.obstacle = Some(Obstacle::NameOnly);
        }
    }

    /// The variable, setting or rule that hides a definition, if one does.
    fn switch_against(&self, definition: &Definition) -> Option<String> {
        let is_agent = definition.kind == Component::Agent;
        let mut variables = vec!["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];
        if !is_agent {
            variables.push("CLAUDE_CODE_DISABLE_ATTACHMENTS");
        }
        if definition.kind == Component::Skill && definition.owner == Owner::Managed {
            variables.push("CLAUDE_CODE_DISABLE_POLICY_SKILLS");
        }
        variables.retain(|name| self.setup.settings.switch(name) == Some(true));
        if let Some(variable) = variables.first() {
            return Some((*variable).to_owned());
        }
        if self.is_locked_out(definition) {
            return Some(PLUGINS_ONLY.to_owned());
        }
        if self.override_of(definition) == SkillOverride::Hidden {
            return Some("skillOverrides".to_owned());
        }
        // A rule against one skill blocks its use, but the skill stays in the listing.
        let name = &definition.name;
        let rules = if is_agent {
            vec!["Agent".into(), "Task".into(), format!("Agent({name})"), format!("Task({name})")]
        } else {
            vec!["Skill".to_owned()]
        };
        let rule = rules.iter().find(|rule| self.settings.denied.contains(rule))?;
        Some(format!("`{rule}` in permissions.deny"))
    }

    fn is_locked_out(&self, definition: &Definition) -> bool {
        match (&definition.owner, definition.kind) {
            (Owner::Plugin(_), _) => false,
            (_, Component::Command) => self.settings.skills_are_locked,
            (Owner::Managed, _) => false,
            (_, Component::Agent) => self.settings.agents_are_locked,
            _ => self.settings.skills_are_locked,
        }
    }

    fn override_of(&self, definition: &Definition) -> SkillOverride {
        if definition.kind == Component::Agent || matches!(definition.owner, Owner::Plugin(_)) {
            return SkillOverride::On;
        }
        self.settings.skill_overrides.get(&definition.name).copied().unwrap_or(SkillOverride::On)
    }

    fn scanner(&self, owner: Owner) -> DefinitionFinder<'_> {
        DefinitionFinder {
            setup: self.setup,
            settings: &self.settings,
            owner,
            weight: &self.weight,
        }
    }

    /// The folders of one kind, in falling order of precedence.
    fn folders(&self, kind: Component) -> Vec<(Owner, PathBuf)> {
        let below = Path::new(".claude").join(kind.folder());
        let managed = self.setup.managed_dir().map(|dir| (Owner::Managed, dir.join(&below)));
        let user = self.setup.user_dir().map(|dir| (Owner::User, dir.join(kind.folder())));
        let project = self.project_folders(&below).into_iter().map(|dir| (Owner::Project, dir));
        let mut folders: Vec<_> = managed.into_iter().collect();
        // The user's skill wins over the project's, but the project's agent over the user's.
        if matches!(kind, Component::Skill | Component::Command) {
            folders.extend(user.into_iter().chain(project));
        } else {
            folders.extend(project.chain(user));
        }
        let added = self.setup.options.added_dirs.iter();
        folders.extend(added.map(|dir| (Owner::Project, dir.join(&below))));
        folders
    }

    /// `below` in each folder from the working directory up to the top of the repository. Outside
    /// a repository the client stops below the home folder.
    fn project_folders(&self, below: &Path) -> Vec<PathBuf> {
        let checkout = Checkout::find(&self.setup.cwd);
        let home = dirs::home().map(|home| paths::real(&home));
        let mut folders = Vec::new();
        for folder in self.setup.cwd.ancestors() {
            if Some(folder) == home.as_deref() {
                break;
            }
            folders.push(folder.join(below));
            if let Some(checkout) = checkout.as_ref().filter(|checkout| checkout.root == folder) {
                // A worktree that lacks the folder borrows that of the main checkout.
                if !self.setup.tree().is_dir(&folder.join(below)) {
                    folders.push(checkout.main_root().join(below));
                }
                break;
            }
        }
        folders
    }
}
