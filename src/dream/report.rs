//! What an apply did, and what a plan would do, in figures.

use std::path::PathBuf;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use super::Context;
use super::checks::Check;
use super::memory::{Memory, Note};
use super::plan::{self, Action, Kind, Plan, Rewrite};
use super::survey::IndexSize;
use crate::instructions::sent::{MEMORY_MAX_LINES, MEMORY_MAX_UNITS};

#[derive(Serialize)]
pub struct Totals {
    pub notes: usize,
    pub lines: usize,
    pub index: IndexSize,
}

impl Totals {
    pub fn of(memory: &Memory) -> Self {
        Self {
            notes: memory.notes().count(),
            lines: memory.line_count(),
            index: IndexSize::of(memory),
        }
    }
}

/// The before-and-after table of a plan.
#[derive(Serialize)]
pub struct Forecast {
    pub before: Totals,
    pub after_safe: Totals,
    pub after_all: Totals,
    /// Each file that changes, with its lines in those three states; none where it is absent.
    pub files: Vec<(String, [Option<usize>; 3])>,
}

impl Forecast {
    pub fn of(before: &Memory, actions: &[&Action], context: &Context) -> Self {
        let safe: Vec<_> = actions.iter().copied().filter(|action| action.safe).collect();
        let after_safe = &plan::outcome(before, &safe, &[], context);
        let after_all = &if safe.len() < actions.len() {
            plan::outcome(before, actions, &[], context)
        } else {
            after_safe.clone()
        };
        let mut names = [before.differences(after_safe), before.differences(after_all)].concat();
        names.sort_unstable();
        names.dedup();
        let lines = |name: &str| {
            [before, after_safe, after_all].map(|memory| memory.get(name).map(Note::line_count))
        };
        Self {
            before: Totals::of(before),
            after_safe: Totals::of(after_safe),
            after_all: Totals::of(after_all),
            files: names.into_iter().map(|name| (name.to_owned(), lines(name))).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Applied {
    /// None for a file that an edited plan wrote.
    pub id: Option<String>,
    pub kind: &'static str,
    pub file: String,
    pub why: String,
    /// What the index rebuild moved out of the text that loads at launch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<String>,
}

/// An action that the folder still calls for after an apply.
#[derive(Serialize)]
pub struct Awaiting {
    pub id: String,
    pub kind: Kind,
    pub file: String,
    pub why: String,
}

#[derive(Serialize)]
pub struct Merged {
    pub file: String,
    pub into: String,
}

#[derive(Serialize)]
pub struct Report {
    pub dir: PathBuf,
    pub actions: Vec<Applied>,
    pub modified: Vec<String>,
    pub created: Vec<String>,
    pub deleted: Vec<String>,
    pub merged: Vec<Merged>,
    pub before: Totals,
    pub after: Totals,
    /// The length of `awaiting`.
    pub remaining: usize,
    /// The next plan, whose ids are good for the folder as it is now.
    pub awaiting: Vec<Awaiting>,
    pub snapshot: Option<PathBuf>,
    pub next_run: Date,
    pub checks: Vec<Check>,
}

impl Report {
    pub fn new(
        before: &Memory,
        after: &Memory,
        actions: &[&Action],
        rewrites: &[Rewrite],
        context: &Context,
    ) -> Self {
        let taken = actions.iter().map(|action| Applied {
            id: Some(action.id.clone()),
            kind: action.kind.name(),
            file: action.file.clone(),
            why: action.why.clone(),
            moved: if action.kind == Kind::Index { action.details.clone() } else { Vec::new() },
        });
        let written = rewrites.iter().map(|rewrite| Applied {
            id: None,
            kind: "write",
            file: rewrite.file.clone(),
            why: rewrite.why.clone(),
            moved: Vec::new(),
        });
        let merged = |action: &&Action| -> Vec<_> {
            action
                .absorbed()
                .iter()
                .map(|file| Merged { file: file.clone(), into: action.file.clone() })
                .collect()
        };
        let merged: Vec<_> = actions.iter().flat_map(merged).collect();
        let absorbed: std::collections::HashSet<_> =
            merged.iter().map(|merged| merged.file.as_str()).collect();
        let changed = before.differences(after);
        let those = |was: bool, is: bool| -> Vec<String> {
            let fits = |name: &&&str| {
                before.get(name).is_some() == was
                    && after.get(name).is_some() == is
                    && !absorbed.contains(**name)
            };
            changed.iter().filter(fits).map(|name| (*name).to_owned()).collect()
        };
        let totals = Totals::of(after);
        // An index that is three quarters full can overflow within days.
        let is_filling = 4 * totals.index.lines > 3 * MEMORY_MAX_LINES
            || 4 * totals.index.units > 3 * MEMORY_MAX_UNITS;
        let awaiting: Vec<_> = Plan::of(after, context)
            .actions
            .into_iter()
            .map(|Action { id, kind, file, why, .. }| Awaiting { id, kind, file, why })
            .collect();
        Self {
            dir: before.dir.clone(),
            actions: taken.chain(written).collect(),
            modified: those(true, true),
            created: those(false, true),
            deleted: those(true, false),
            merged,
            before: Totals::of(before),
            after: totals,
            remaining: awaiting.len(),
            awaiting,
            snapshot: None,
            next_run: context.today.saturating_add(if is_filling { 7 } else { 30 }.days()),
            checks: Vec::new(),
        }
    }
}
