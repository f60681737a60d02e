//! The settings that decide which skills and agents the client lists.

use std::collections::BTreeMap;

use serde_json::Value;

use super::folders;
use super::layers::PLUGINS_ONLY;
use super::object::Object;
use super::settings::{self, SettingsScope};

/// What `skillOverrides` does to one skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkillOverride {
    On,
    NameOnly,
    Hidden,
}

/// What all the settings files come to.
#[derive(Debug, Default)]
pub struct ListingSettings {
    pub skill_overrides: BTreeMap<String, SkillOverride>,
    /// The share of the context window that the skills' entries may take.
    pub budget_fraction: Option<f64>,
    pub max_description: Option<usize>,
    pub without_bundled_skills: bool,
    /// The rules of `permissions.deny`, as written.
    pub denied: Vec<String>,
    /// A policy lets only the organisation and plugins define skills.
    pub skills_are_locked: bool,
    /// The same for agents.
    pub agents_are_locked: bool,
}

impl ListingSettings {
    /// Takes in one file. Files must come in rising order of precedence.
    pub fn merge(&mut self, scope: SettingsScope, file: &Value) {
        for (name, state) in file["skillOverrides"].as_object().into_iter().flatten() {
            let state = match state.as_str() {
                Some("off" | "user-invocable-only") => SkillOverride::Hidden,
                Some("name-only") => SkillOverride::NameOnly,
                _ => SkillOverride::On,
            };
            self.skill_overrides.insert(name.clone(), state);
        }
        if let Some(fraction) = file["skillListingBudgetFraction"].as_f64() {
            self.budget_fraction = Some(fraction);
        }
        if let Some(length) = file["skillListingMaxDescChars"].as_u64() {
            self.max_description = usize::try_from(length).ok();
        }
        if let Some(is_off) = file["disableBundledSkills"].as_bool() {
            self.without_bundled_skills = is_off;
        }
        self.denied.extend(strings(&file["permissions"]["deny"]));
        let locked = &file[PLUGINS_ONLY];
        if scope == SettingsScope::Managed && !locked.is_null() {
            let kinds = strings(locked);
            self.skills_are_locked = *locked == true || kinds.iter().any(|kind| kind == "skills");
            self.agents_are_locked = *locked == true || kinds.iter().any(|kind| kind == "agents");
        }
    }
}

/// How often the user has used each skill. It parses `.claude.json`, which can be many megabytes.
pub fn skill_uses() -> BTreeMap<String, u64> {
    let text = folders::global_state_file()
        .and_then(|file| settings::text(&file).ok())
        .map(|text| text.content)
        .unwrap_or_default();
    let usage = Object::parse(&text).unwrap_or_default().object("skillUsage");
    let mut uses = BTreeMap::new();
    for name in usage.keys() {
        uses.insert(name.clone(), usage.object(name).get("usageCount").unwrap_or(0));
    }
    uses
}

/// The strings of a list. A lone string is a list of one.
fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
