//! The answer of `inctx explain`, which is also its JSON. `docs/explain.md` lists the fields.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::reasons;
use crate::client::plugins::Component;
use crate::cost::model::Model;
use crate::cost::tokens;
use crate::instructions::listing::{Definition, Obstacle};
use crate::instructions::{Governs, Instruction, Kind, Reason, Scope, Site, Skipped};
use crate::sys::paths;

/// The `kind` of a listed skill or command, which is spelled as in `status`.
pub const SKILL_ENTRY: &str = "skill_entry";
/// The `kind` of a listed agent, which is spelled as in `status`.
pub const AGENT_ENTRY: &str = "agent_entry";

/// What would load and be listed, what nearly would, and the cost.
#[derive(Serialize)]
pub struct Explanation {
    #[serde(serialize_with = "paths::serialize")]
    pub cwd: PathBuf,
    pub model: String,
    pub files: Vec<PredictedFile>,
    pub items: Vec<PredictedItem>,
    pub skipped: Vec<SkippedFile>,
    /// The tokens of `files`, which every request carries once they have loaded.
    pub tokens: u64,
    pub launch_tokens: u64,
    /// The tokens of `items`. They are in no other figure.
    pub item_tokens: u64,
    pub tokens_estimated: bool,
    /// How many requests the dollar figures assume. The JSON calls a request a turn here, because
    /// scripts rely on those names.
    #[serde(rename = "turns")]
    pub requests: u64,
    /// The dollar figures are `null` for a model with no price.
    #[serde(rename = "ceiling_per_turn_usd")]
    pub ceiling_per_request_usd: Option<f64>,
    pub ceiling_usd: Option<f64>,
    pub cached_usd: Option<f64>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub any_touched: bool,
}

/// An instruction file that would load.
#[derive(Serialize)]
pub struct PredictedFile {
    #[serde(serialize_with = "paths::serialize")]
    pub path: PathBuf,
    pub kind: Kind,
    pub scope: Scope,
    pub reason: Reason,
    pub why: String,
    pub at_launch: bool,
    pub globs: Vec<String>,
    pub imported_by: Vec<Site>,
    pub lines: usize,
    pub tokens: u64,
    pub cut: bool,
}

impl PredictedFile {
    /// Describes a file that loads, with its tokens counted for this model.
    pub fn new(file: &Instruction, model: &Model, cwd: &Path) -> Self {
        Self {
            path: file.path.clone(),
            kind: file.kind,
            scope: file.scope,
            reason: file.reason,
            why: reasons::why_it_loads(file, cwd),
            at_launch: file.governs == Governs::Everything,
            globs: globs(&file.governs),
            imported_by: file.imported_by.clone(),
            lines: file.lines,
            tokens: model.scale(tokens::count_cached(&file.text)),
            cut: file.cut,
        }
    }
}

/// The entry of a skill or an agent that would be listed.
#[derive(Serialize)]
pub struct PredictedItem {
    pub kind: &'static str,
    pub name: String,
    pub owner: String,
    #[serde(serialize_with = "paths::serialize")]
    pub path: PathBuf,
    pub why: String,
    pub at_launch: bool,
    pub globs: Vec<String>,
    pub text: String,
    pub tokens: u64,
    /// Some or all of its description is missing.
    pub cut: bool,
    pub name_only: bool,
}

impl PredictedItem {
    /// Returns `None` for a definition that is not listed.
    pub fn new(definition: &Definition, model: &Model, cwd: &Path) -> Option<Self> {
        let text = definition.entry.clone()?;
        let name_only = definition.is_name_only();
        Some(Self {
            kind: item_kind(definition),
            name: definition.name.clone(),
            owner: definition.owner.to_string(),
            path: definition.path.clone(),
            why: reasons::why_it_is_listed(definition, cwd),
            at_launch: definition.governs == Governs::Everything,
            globs: globs(&definition.governs),
            tokens: model.scale(tokens::count_cached(&text)),
            text,
            cut: name_only || matches!(definition.obstacle, Some(Obstacle::CutShort { .. })),
            name_only,
        })
    }
}

/// A file that would not load or be listed, or not as its writer meant.
#[derive(Serialize)]
pub struct SkippedFile {
    #[serde(serialize_with = "paths::serialize")]
    pub path: PathBuf,
    pub cause: &'static str,
    pub why: String,
    /// It is in `files` or `items` too.
    pub loads: bool,
    pub importer: Option<Site>,
    /// Only a skill or an agent has a kind and a name, which are those of its item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl SkippedFile {
    /// Describes the near miss of an instruction file, with paths given from `cwd`.
    pub fn of_instruction(miss: &Skipped, cwd: &Path) -> Self {
        Self {
            path: miss.path.clone(),
            cause: miss.cause.code(),
            why: miss.cause.describe(cwd),
            loads: miss.cause.still_loads(),
            importer: miss.importer.clone(),
            kind: None,
            name: None,
        }
    }

    /// Returns `None` for a definition that is listed as it was written.
    pub fn of_definition(definition: &Definition, cwd: &Path) -> Option<Self> {
        let obstacle = definition.obstacle.as_ref()?;
        Some(Self {
            path: definition.path.clone(),
            cause: obstacle.code(),
            why: obstacle.describe(cwd),
            loads: definition.entry.is_some(),
            importer: None,
            kind: Some(item_kind(definition)),
            name: Some(definition.name.clone()),
        })
    }
}

fn item_kind(definition: &Definition) -> &'static str {
    if definition.kind == Component::Agent { AGENT_ENTRY } else { SKILL_ENTRY }
}

fn globs(governs: &Governs) -> Vec<String> {
    match governs {
        Governs::Globs { globs, .. } => globs.clone(),
        Governs::Everything | Governs::Folder(_) => Vec::new(),
    }
}
