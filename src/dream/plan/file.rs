//! The plan as JSON: written by `dream plan --json`, edited, and read by `dream apply --plan`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Action, Kind, Plan};
use crate::dream::memory::{INDEX, MAX_NOTE_BYTES, Memory};
use crate::sys::error::Hint;
use crate::sys::read::{self, MIB};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 128 * MIB;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanFile {
    version: u64,
    dir: PathBuf,
    #[serde(default)]
    actions: Vec<Listed>,
    #[serde(default)]
    writes: Vec<Write>,
    /// For the reader alone.
    #[serde(default)]
    summary: serde_json::Value,
    /// A hash of every file that the plan was made from.
    base: BTreeMap<String, String>,
}

/// All but `id` and `approved` describe the action, and cannot change it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    id: String,
    kind: Option<Kind>,
    file: Option<String>,
    why: Option<String>,
    safe: Option<bool>,
    approved: Option<bool>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    details: Vec<String>,
    diff: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Write {
    file: String,
    text: Option<String>,
    #[serde(default)]
    delete: bool,
    why: Option<String>,
}

/// New text for a file, or its deletion, which an edited plan asks for.
pub struct Rewrite {
    pub file: String,
    pub text: Option<String>,
    pub why: String,
}

fn hash(note: &crate::dream::memory::Note) -> String {
    format!("{:016x}", note.hash)
}

impl PlanFile {
    pub fn new(memory: &Memory, actions: &[&Action], summary: serde_json::Value) -> Self {
        let listed = |action: &Action| Listed {
            id: action.id.clone(),
            kind: Some(action.kind),
            file: Some(action.file.clone()),
            why: Some(action.why.clone()),
            safe: Some(action.safe),
            approved: Some(action.safe),
            needs: action.needs.clone(),
            details: action.details.clone(),
            diff: Some(action.diff.clone()),
        };
        Self {
            version: VERSION,
            dir: memory.dir.clone(),
            actions: actions.iter().copied().map(listed).collect(),
            writes: Vec::new(),
            summary,
            base: memory.files().map(|note| (note.name.clone(), hash(note))).collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let parse = || -> Result<Self> {
            let text = read::text(path, MAX_BYTES)?.content;
            let options = jsonc_parser::ParseOptions::default();
            let Versioned { version } = jsonc_parser::parse_to_serde_value(&text, &options)?;
            ensure!(
                version == VERSION,
                "it has format version {version}, and this inctx reads version {VERSION}"
            );
            Ok(jsonc_parser::parse_to_serde_value(&text, &options)?)
        };
        parse()
            .with_context(|| format!("cannot read the plan {}", path.display()))
            .hint("Nothing was changed. Start from the output of `inctx dream plan --json`; new text goes in `writes`.")
    }

    /// The approved actions, with those named in `also`, and the rewrites, if all is still as planned.
    pub fn choose<'a>(
        self,
        memory: &Memory,
        plan: &'a Plan,
        also: &[String],
    ) -> Result<(Vec<&'a Action>, Vec<Rewrite>)> {
        const AGAIN: &str = "Nothing was changed. Make a new plan with `inctx dream plan --json`.";
        self.check_base(memory).hint(AGAIN)?;
        let current: HashMap<_, _> =
            plan.actions.iter().map(|action| (&action.id, action)).collect();
        let mut ids = also.to_vec();
        for listed in &self.actions {
            let action = current.get(&listed.id);
            if action.is_some_and(|action| !listed.describes(action)) {
                return Err(anyhow!("the plan gives the action {} another kind, file or diff", listed.id))
                    .hint("Nothing was changed. An action is taken or left as it is; new text goes in `writes`.");
            }
            if listed.approved.unwrap_or(action.is_none_or(|action| action.safe)) {
                ids.push(listed.id.clone());
            }
        }
        let actions = plan.select(&ids)?;
        let mut names = HashSet::new();
        let rewrites: Result<Vec<_>> = (self.writes.into_iter())
            .map(|write| {
                let file = write.file.clone();
                ensure!(names.insert(file.to_lowercase()), "the plan writes {file} twice");
                write
                    .checked(memory, &self.base)
                    .with_context(|| format!("the plan cannot write {file}"))
            })
            .collect();
        let rewrites = rewrites.hint("Nothing was changed. Correct that entry of `writes`.")?;
        for rewrite in &rewrites {
            let depends = |action: &&&Action| {
                action.kind != Kind::Index && action.touches(&rewrite.file)
                    || action.source.as_ref() == Some(&rewrite.file)
            };
            if let Some(action) = actions.iter().find(depends) {
                return Err(anyhow!(
                    "the plan writes {}, on which the approved action {} depends",
                    rewrite.file,
                    action.id
                ))
                .hint("Nothing was changed. Set `\"approved\": false` on that action.");
            }
        }
        Ok((actions, rewrites))
    }

    fn check_base(&self, memory: &Memory) -> Result<()> {
        let is_ours = crate::sys::paths::real(&self.dir) == memory.dir;
        ensure!(
            is_ours,
            "the plan is for {}, not for {}",
            self.dir.display(),
            memory.dir.display()
        );
        for (name, planned) in &self.base {
            ensure!(
                memory.get(name).map(hash).as_ref() == Some(planned),
                "{name} has changed since the plan"
            );
        }
        Ok(())
    }
}

impl Listed {
    fn describes(&self, action: &Action) -> bool {
        self.kind.is_none_or(|kind| kind == action.kind)
            && self.file.as_ref().is_none_or(|file| *file == action.file)
            && self.diff.as_ref().is_none_or(|diff| *diff == action.diff)
    }
}

impl Write {
    fn checked(self, memory: &Memory, base: &BTreeMap<String, String>) -> Result<Rewrite> {
        if let Some(refusal) = memory.refusal(&self.file) {
            bail!(refusal);
        }
        let exists = memory.get(&self.file).is_some();
        ensure!(!exists || base.contains_key(&self.file), "it was made after the plan");
        match (&self.text, self.delete) {
            (Some(text), false) => {
                ensure!(
                    text.len() as u64 <= MAX_NOTE_BYTES,
                    "its text is over {} MiB",
                    MAX_NOTE_BYTES / MIB
                );
                ensure!(!text.contains('\0'), "its text holds a NUL character");
            }
            (None, true) => {
                ensure!(exists && self.file != INDEX, "there is no such note to delete")
            }
            _ => bail!("give either `text` or `\"delete\": true`"),
        }
        Ok(Rewrite {
            file: self.file,
            text: self.text,
            why: self.why.unwrap_or("the edited plan asks for it".into()),
        })
    }
}
