//! A plan as JSON. `plan --json` prints it, somebody edits it, and `apply --plan` reads it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::action::{Action, Effect};
use super::plan::{Plan, Rewrite};
use super::tool::Tool;
use crate::sys::error::Hint;
use crate::sys::{paths, read};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 128 * read::MIB;

/// The whole file. An unknown field is refused, since it is probably a mistyped `writes`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanFile {
    version: u64,
    dir: PathBuf,
    #[serde(default)]
    actions: Vec<ListedAction>,
    #[serde(default)]
    writes: Vec<ListedWrite>,
    /// This is for the person who edits the plan, and is ignored on reading.
    #[serde(default)]
    summary: Value,
    /// The hash of every file that the plan was made from.
    base: BTreeMap<String, String>,
}

/// Only `id` and `approved` have an effect. The other fields describe the action.
#[derive(Serialize, Deserialize)]
struct ListedAction {
    id: String,
    kind: Option<String>,
    file: Option<String>,
    why: Option<String>,
    safe: Option<bool>,
    approved: Option<bool>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    details: Vec<String>,
    diff: Option<String>,
    #[serde(flatten)]
    figures: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedWrite {
    file: String,
    text: Option<String>,
    #[serde(default)]
    delete: bool,
    why: Option<String>,
}

impl PlanFile {
    /// The file for these actions of a plan, with the safe ones approved.
    pub fn new<P: Plan>(plan: &P, actions: &[&Action<P::Effect>]) -> Result<Self> {
        Ok(Self {
            version: VERSION,
            dir: plan.root().to_owned(),
            actions: actions.iter().map(|action| ListedAction::of(action)).collect(),
            writes: Vec::new(),
            summary: plan.forecast_json(actions)?,
            base: written_base(plan),
        })
    }

    /// Reads a file that may have comments, since people edit it.
    pub fn read(path: &Path, tool: &Tool) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot read the plan {}", paths::spell(path))).hint(format!(
            "Nothing was changed. Start from the output of `{} plan --json`; new text goes in `writes`.",
            tool.command
        ))
    }

    fn parse(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let text = read::text(path, MAX_BYTES)?.content;
        let options = jsonc_parser::ParseOptions::default();
        let Versioned { version } = jsonc_parser::parse_to_serde_value(&text, &options)?;
        ensure!(
            version == VERSION,
            "it has format version {version}, and this inctx reads version {VERSION}"
        );
        Ok(jsonc_parser::parse_to_serde_value(&text, &options)?)
    }

    /// Fails unless the file was made for this folder, and the folder is still as it was then.
    pub fn check_base<P: Plan>(&self, plan: &P) -> Result<()> {
        let hint =
            format!("Nothing was changed. Make a new plan with `{} plan --json`.", P::TOOL.command);
        if paths::real(&self.dir) != plan.root() {
            let (theirs, ours) = (paths::spell(&self.dir), paths::spell(plan.root()));
            return Err(anyhow!("the plan is for {theirs}, not for {ours}")).hint(hint);
        }
        let now = written_base(plan);
        match self.base.iter().find(|(name, hash)| now.get(*name) != Some(hash)) {
            Some((name, _)) => Err(anyhow!("{name} has changed since the plan")).hint(hint),
            None => Ok(()),
        }
    }

    /// The ids of the actions that the file approves.
    pub fn approved_ids<P: Plan>(&self, plan: &P) -> Result<Vec<String>> {
        let by_id: HashMap<_, _> =
            plan.actions().iter().map(|action| (&action.id, action)).collect();
        let mut ids = Vec::new();
        for listed in &self.actions {
            let action = by_id.get(&listed.id);
            if let Some(action) = action {
                listed.check_describes(action).hint(
                    "Nothing was changed. An action is taken or left as it is; new text goes in `writes`.",
                )?;
            }
            // An unknown id counts as approved, so that it is reported and not passed over.
            if listed.approved.unwrap_or(action.is_none_or(|action| action.safe)) {
                ids.push(listed.id.clone());
            }
        }
        Ok(ids)
    }

    /// What the file asks to be written, if all of it may be.
    pub fn into_rewrites<P: Plan>(self, plan: &P) -> Result<Vec<Rewrite>> {
        const CORRECT_IT: &str = "Nothing was changed. Correct that entry of `writes`.";
        let existing = plan.base();
        let mut names = HashSet::new();
        let mut rewrites = Vec::new();
        for write in self.writes {
            let file = write.file.clone();
            // Some file systems take names that differ only in case for the same file.
            if !names.insert(file.to_lowercase()) {
                return Err(anyhow!("the plan writes {file} twice")).hint(CORRECT_IT);
            }
            let is_newer = existing.contains_key(&file) && !self.base.contains_key(&file);
            let rewrite = write.into_rewrite(plan, is_newer);
            rewrites.push(
                rewrite
                    .with_context(|| format!("the plan cannot write {file}"))
                    .hint(CORRECT_IT)?,
            );
        }
        Ok(rewrites)
    }
}

fn written_base(plan: &impl Plan) -> BTreeMap<String, String> {
    plan.base().into_iter().map(|(name, hash)| (name, format!("{hash:016x}"))).collect()
}

impl ListedAction {
    fn of(action: &Action<impl Effect>) -> Self {
        Self {
            id: action.id.clone(),
            kind: Some(action.effect.kind().to_string()),
            file: Some(action.file.clone()),
            why: Some(action.why.clone()),
            safe: Some(action.safe),
            approved: Some(action.safe),
            needs: action.needs.clone(),
            details: action.details.clone(),
            diff: Some(action.diff.clone()),
            figures: action.effect.figures(),
        }
    }

    /// Whoever edits an action's description expects another result than they would get.
    fn check_describes(&self, action: &Action<impl Effect>) -> Result<()> {
        let id = &self.id;
        let figures = action.effect.figures();
        if let Some(field) = self.figures.keys().find(|field| !figures.contains_key(*field)) {
            bail!("the plan gives the action {id} an unknown field `{field}`");
        }
        let is_same =
            self.kind.as_ref().is_none_or(|kind| *kind == action.effect.kind().to_string())
                && self.file.as_ref().is_none_or(|file| *file == action.file)
                && self.diff.as_ref().is_none_or(|diff| *diff == action.diff);
        ensure!(is_same, "the plan gives the action {id} another kind, file or diff");
        Ok(())
    }
}

impl ListedWrite {
    fn into_rewrite(self, plan: &impl Plan, is_newer_than_plan: bool) -> Result<Rewrite> {
        ensure!(self.text.is_some() != self.delete, "give either `text` or `\"delete\": true`");
        let why = self.why.unwrap_or_else(|| "the edited plan asks for it".into());
        let rewrite = Rewrite { file: self.file, text: self.text, why };
        plan.check_rewrite(&rewrite)?;
        ensure!(!is_newer_than_plan, "it was made after the plan");
        Ok(rewrite)
    }
}
