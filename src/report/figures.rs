//! A report as a whole. The fields are those of `--json`.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::rows::{BlindEditRow, DayRow, FileRow, ItemRow, OwnerRow, SessionRow};
use super::spend::Spend;
use crate::session::many::LeftOut;
use crate::ui::term::short_path;

/// The figures of many sessions. The totals at its top are those of the instruction files alone.
#[derive(Default, Serialize)]
pub struct Report {
    /// The project's root, or `None` for all projects.
    pub project: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Timestamp,
    pub requests: u64,
    pub subagent_requests: u64,
    pub billed_tokens: u64,
    /// Some of the models have an older vocabulary than the tokenizer.
    pub tokens_estimated: bool,
    /// The cost includes the subagents'. It is `None` when no model has a price.
    pub cost_usd: Option<f64>,
    pub subagent_cost_usd: Option<f64>,
    /// The billed tokens of the files and the items together.
    pub injected_billed_tokens: u64,
    pub injected_cost_usd: Option<f64>,
    pub unpriced_models: Vec<String>,
    /// The dearest files come first, and those that never loaded come last.
    pub files: Vec<FileRow>,
    /// The dearest items come first.
    pub items: Vec<ItemRow>,
    /// The dearest owners come first.
    pub owners: Vec<OwnerRow>,
    pub advice: Vec<Advice>,
    /// The latest edits come first.
    pub blind_edits: Vec<BlindEditRow>,
    /// The latest sessions come first.
    pub sessions: Vec<SessionRow>,
    pub days: Vec<DayRow>,
    pub notes: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// What one row stands for, when a single table is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Breakdown {
    File,
    Item,
    Owner,
}

/// One thing to change, with the sum that supports it.
#[derive(Serialize)]
pub struct Advice {
    pub kind: AdviceKind,
    /// The file to change. A plugin or a server is switched off without one.
    pub path: Option<String>,
    /// What to do.
    pub message: String,
    /// What was seen.
    pub why: String,
    /// The setting or line to change, where the message does not say it.
    pub how: Option<String>,
    /// What the change would have come to over the report's period.
    pub sum: String,
    /// What Claude could lose by the change.
    pub risk: Option<String>,
    /// The change is negative for a saving.
    pub change_usd: Option<f64>,
}

/// The kinds of advice, which `docs/report.md` explains.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    MoveToRoot,
    ScopeRule,
    Shorten,
    ShortenSkill,
    DisablePlugin,
    DisableServer,
    Unlist,
    QuietHook,
}

impl Report {
    /// A short printable name for a path.
    pub(super) fn name(&self, path: &str) -> String {
        short_path(Path::new(path), Path::new(self.project.as_deref().unwrap_or("")))
    }

    /// The files that some session of the period had.
    pub(super) fn loaded(&self) -> impl Iterator<Item = &FileRow> {
        self.files.iter().filter(|file| !file.never_loaded)
    }

    /// The files that are on disk and that no session of the period had.
    pub(super) fn never_loaded(&self) -> impl Iterator<Item = &FileRow> {
        self.files.iter().filter(|file| file.never_loaded)
    }

    /// The items that somebody added to the client, or chose to use.
    pub(super) fn added_items(&self) -> impl Iterator<Item = &ItemRow> {
        self.items.iter().filter(|item| !item.is_built_in())
    }

    /// The added items that requests carried for nothing.
    pub(super) fn never_used(&self) -> impl Iterator<Item = &ItemRow> {
        self.added_items().filter(|item| item.never_used)
    }

    /// What rows are ranked by: dollars, or tokens when no model has a price.
    pub(super) fn weight(&self, spend: Spend) -> f64 {
        if self.cost_usd.is_some() { spend.usd.unwrap_or(0.0) } else { spend.tokens as f64 }
    }

    /// A spend as a part of what all the instruction files cost.
    pub(super) fn part_of_files(&self, spend: Spend) -> f64 {
        let all = self.cost_usd.unwrap_or(self.billed_tokens as f64);
        self.weight(spend) / all.max(f64::MIN_POSITIVE)
    }

    /// A spend as a part of what the files and the items cost together.
    pub(super) fn part_of_injected(&self, spend: Spend) -> f64 {
        let all = self.owners.iter().map(|owner| owner.spend).sum();
        self.weight(spend) / self.weight(all).max(f64::MIN_POSITIVE)
    }
}
