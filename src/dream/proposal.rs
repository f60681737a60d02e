//! Presents dream's actions to `edit`, which shows them and gets them approved.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::evidence::Evidence;
use super::memory::{INDEX, MAX_NOTE_BYTES, Memory};
use super::plan::{self, DreamAction, DreamKind, Tidying};
use super::report::Forecast;
use super::{view, write};
use crate::edit::{Effect as _, Plan, Rewrite, Tool};
use crate::sys::read::MIB;

/// A memory folder with the actions that would tidy it.
pub struct DreamProposal<'a> {
    memory: &'a Memory,
    evidence: &'a Evidence,
    actions: Vec<DreamAction>,
}

impl<'a> DreamProposal<'a> {
    /// Plans every action for the folder.
    pub fn new(memory: &'a Memory, evidence: &'a Evidence) -> Self {
        Self { memory, evidence, actions: plan::actions(memory, evidence) }
    }
}

impl Plan for DreamProposal<'_> {
    type Effect = Tidying;
    const TOOL: &'static Tool = &write::TOOL;

    fn root(&self) -> &Path {
        &self.memory.dir
    }

    fn actions(&self) -> &[DreamAction] {
        &self.actions
    }

    fn base(&self) -> BTreeMap<String, u64> {
        self.memory.files().map(|note| (note.name.clone(), note.hash)).collect()
    }

    fn check_rewrite(&self, Rewrite { file, text, .. }: &Rewrite) -> Result<()> {
        if let Some(refusal) = self.memory.refusal(file) {
            bail!(refusal);
        }
        let Some(text) = text else {
            ensure!(
                self.memory.get(file).is_some() && file != INDEX,
                "there is no such note to delete"
            );
            return Ok(());
        };
        ensure!(
            text.len() as u64 <= MAX_NOTE_BYTES,
            "its text is over {} MiB",
            MAX_NOTE_BYTES / MIB
        );
        ensure!(!text.contains('\0'), "its text holds a NUL character");
        Ok(())
    }

    fn depends_on(&self, action: &DreamAction, file: &str) -> bool {
        // The index actions run last, on whatever the folder then holds.
        let changes_it = action.file == file && action.effect.kind() != DreamKind::Index;
        changes_it
            || action.effect.absorbed().iter().any(|name| name == file)
            || action.effect.source() == Some(file)
    }

    fn diff_of_rewrites(&self, rewrites: &[Rewrite]) -> String {
        self.memory.diff(&plan::outcome(self.memory, &[], rewrites, self.evidence))
    }

    fn diff_after(&self, action: &DreamAction, approved: &[&DreamAction]) -> Option<String> {
        if action.effect.kind() != DreamKind::Index {
            return None;
        }
        let before = plan::outcome(self.memory, approved, &[], self.evidence);
        Some(before.diff(&plan::outcome(&before, &[action], &[], self.evidence)))
    }

    fn show_opening(&self, mut out: &mut dyn Write, offered: &[&DreamAction]) -> io::Result<()> {
        view::plan::opening(&mut out, self.memory, offered)
    }

    fn show_forecast(&self, mut out: &mut dyn Write, offered: &[&DreamAction]) -> io::Result<()> {
        view::plan::forecast(&mut out, &Forecast::of(self.memory, offered, self.evidence))
    }

    fn forecast_json(&self, offered: &[&DreamAction]) -> Result<serde_json::Value> {
        Ok(serde_json::to_value(Forecast::of(self.memory, offered, self.evidence))?)
    }
}
