//! The instruction files and skills of a project: those on disk today, and those that only its
//! sessions remember.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::holdings::Held;
use super::replay::Sessions;
use crate::client::plugins::Component;
use crate::instructions::listing::Definition;
use crate::instructions::{Governs, Kind, Loader, SkipCause, Skipped};
use crate::sys::{dirs, paths};

/// An instruction file or a skill.
#[derive(Clone)]
pub struct AskedRule {
    /// Its real path. A skill that is built into the client has none.
    pub path: Option<String>,
    /// The name under which the client lists it, if it is a skill.
    pub skill: Option<String>,
    /// The folder whose files it governs, and the globs that they must match. A launch file has none.
    pub scope: Option<(String, Vec<String>)>,
    /// What keeps the file from loading, or the skill from being listed, as it was meant to today.
    pub obstacle: Option<String>,
}

/// All the rules of one project.
pub struct AskedRules {
    pub root: PathBuf,
    pub all: Vec<AskedRule>,
    /// The index in `all` of the rule at each path.
    by_path: HashMap<String, usize>,
}

impl AskedRule {
    /// An instruction file of which only the path is known.
    pub fn of_file(path: &str) -> Self {
        Self { path: Some(path.to_owned()), skill: None, scope: None, obstacle: None }
    }

    /// What a context holds when it has the rule's text.
    pub fn held(&self) -> Held {
        match &self.skill {
            Some(name) => Held::Skill(name.clone()),
            None => Held::File(self.path.clone().unwrap_or_default()),
        }
    }

    /// A file that is named like an instruction file, and that the client does not load.
    pub fn of_near_miss(path: &Path, obstacle: String) -> Self {
        Self {
            scope: folder_meant(path).map(|folder| (name_of(folder), Vec::new())),
            obstacle: Some(obstacle),
            ..Self::of_file(&name_of(path))
        }
    }

    fn of_skill(skill: Definition, root: &Path) -> Self {
        Self {
            path: Some(name_of(&skill.path)),
            scope: scope_of(&skill.governs),
            obstacle: skill.obstacle.map(|obstacle| obstacle.describe(root)),
            skill: Some(skill.name),
        }
    }
}

impl AskedRules {
    /// Collects the rules of the project at `root` from the disk, and then from its sessions.
    pub fn gather(root: &Path, sessions: &Sessions) -> Self {
        let mut rules = Self { root: root.to_owned(), all: Vec::new(), by_path: HashMap::new() };
        rules.add_from_disk();
        rules.add_from_sessions(sessions);
        rules
    }

    /// The rule in the file at this real path.
    pub fn at(&self, path: &str) -> Option<&AskedRule> {
        self.by_path.get(path).map(|index| &self.all[*index])
    }

    /// The skill whose body a context holds.
    pub fn skill(&self, held: &Held) -> Option<&AskedRule> {
        self.all
            .iter()
            .filter(|rule| rule.held() == *held)
            .min_by_key(|rule| rule.obstacle.is_some())
    }

    fn add(&mut self, rule: AskedRule) {
        if let Some(path) = &rule.path {
            if self.by_path.contains_key(path) {
                return;
            }
            self.by_path.insert(path.clone(), self.all.len());
        }
        self.all.push(rule);
    }

    fn add_from_disk(&mut self) {
        let root = self.root.clone();
        let loader = Loader::new(&root);
        let folders = loader.folders_with_instructions();
        let launch = loader.launch();
        let on_demand = loader.discover_in(&folders);
        for file in launch.files.iter().chain(&on_demand.files) {
            self.add(AskedRule {
                scope: scope_of(&file.governs),
                ..AskedRule::of_file(&name_of(&file.path))
            });
        }
        for definition in loader.listing_in(&folders) {
            if definition.kind != Component::Agent {
                self.add(AskedRule::of_skill(definition, &root));
            }
        }
        for Skipped { path, cause, importer } in launch.skipped.iter().chain(&on_demand.skipped) {
            let path = paths::real(path);
            // An `@` word can also name a source file, which is no rule for that.
            let is_markdown = path.extension().is_some_and(|ending| ending == "md");
            if *cause == SkipCause::Utf16
                && let Some(index) = self.by_path.get(&name_of(&path))
            {
                self.all[*index].obstacle = Some(cause.describe(&root));
            }
            if cause.still_loads() || !path.is_file() || (importer.is_some() && !is_markdown) {
                continue;
            }
            let mut rule = AskedRule::of_near_miss(&path, cause.describe(&root));
            if let Some(importer) = importer {
                rule.scope = self.at(&name_of(&importer.file)).and_then(|rule| rule.scope.clone());
            }
            self.add(rule);
        }
    }

    fn add_from_sessions(&mut self, sessions: &Sessions) {
        let mut last_revision = None;
        for edit in sessions.all.iter().rev().flat_map(|session| &session.edits) {
            if last_revision == Some(edit.inventory.revision()) {
                continue;
            }
            last_revision = Some(edit.inventory.revision());
            for file in edit.inventory.files() {
                let scope = file.folder.clone().map(|folder| (folder, file.globs.clone()));
                self.add(AskedRule { scope, ..AskedRule::of_file(&file.path) });
            }
        }
        let contexts = sessions.all.iter().flat_map(|session| session.contexts.values());
        for held in contexts.flat_map(|context| context.holdings.all()) {
            if let Held::File(path) = held {
                let scope =
                    folder_meant(Path::new(path)).filter(|folder| folder.starts_with(&self.root));
                let scope = scope.map(|folder| (name_of(folder), Vec::new()));
                self.add(AskedRule { scope, ..AskedRule::of_file(path) });
            }
        }
        for (name, path) in &sessions.skills {
            if self.all.iter().all(|rule| rule.skill.as_ref() != Some(name)) {
                let skill = Some(name.clone());
                self.add(AskedRule { path: path.clone(), skill, scope: None, obstacle: None });
            }
        }
    }
}

/// Whether a path is named like an instruction file, wherever it lies.
pub fn looks_like_one(path: &Path) -> bool {
    Kind::by_name(path).is_some() || path.ends_with("AGENTS.md")
}

/// The folder that an instruction file would govern by its place. The user's own govern everything.
fn folder_meant(file: &Path) -> Option<&Path> {
    let beside = file.ancestors().find(|above| above.ends_with(".claude")).unwrap_or(file);
    let folder = beside.parent()?;
    let is_home = dirs::home().is_some_and(|home| paths::real(&home) == folder);
    if is_home { None } else { Some(folder) }
}

fn scope_of(governs: &Governs) -> Option<(String, Vec<String>)> {
    match governs {
        Governs::Everything => None,
        Governs::Folder(folder) => Some((name_of(folder), Vec::new())),
        Governs::Globs { base, globs } => Some((name_of(base), globs.clone())),
    }
}

/// A path as the ledger spells it.
pub fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
