//! What an apply did and what a plan would do, as figures. Their field names are those of the JSON.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use super::checks::ApplyCheck;
use super::evidence::Evidence;
use super::inventory::IndexSize;
use super::memory::{Memory, Note};
use super::plan::{self, DreamAction, DreamKind};
use crate::edit::{Effect as _, Rewrite};
use crate::instructions::sent::{MEMORY_MAX_LINES, MEMORY_MAX_UNITS};

/// The size of a memory folder.
#[derive(Serialize)]
pub struct FolderSize {
    pub notes: usize,
    /// The lines of the notes and the index together.
    pub lines: usize,
    pub index: IndexSize,
}

impl FolderSize {
    fn of(memory: &Memory) -> Self {
        Self {
            notes: memory.notes().count(),
            lines: memory.line_count(),
            index: IndexSize::of(memory),
        }
    }

    /// An index that is three quarters full can overflow within days.
    fn days_to_next_dream(&self) -> i32 {
        let is_filling = 4 * self.index.lines > 3 * MEMORY_MAX_LINES
            || 4 * self.index.units > 3 * MEMORY_MAX_UNITS;
        if is_filling { 7 } else { 30 }
    }
}

/// The before-and-after table of a plan.
#[derive(Serialize)]
pub struct Forecast {
    pub before: FolderSize,
    pub after_safe: FolderSize,
    pub after_all: FolderSize,
    /// Each file that changes, with its lines in those three states, or `None` where it is absent.
    pub files: Vec<(String, [Option<usize>; 3])>,
}

impl Forecast {
    /// What the safe ones of these actions would leave, and what all of them would.
    pub fn of(before: &Memory, actions: &[&DreamAction], evidence: &Evidence) -> Self {
        let safe: Vec<_> = actions.iter().copied().filter(|action| action.safe).collect();
        let after_safe = &plan::outcome(before, &safe, &[], evidence);
        let after_all = &plan::outcome(before, actions, &[], evidence);
        let mut names = [before.differences(after_safe), before.differences(after_all)].concat();
        names.sort_unstable();
        names.dedup();
        let mut files = Vec::new();
        for name in names {
            let lines = [before, after_safe, after_all]
                .map(|memory| memory.get(name).map(Note::line_count));
            files.push((name.to_owned(), lines));
        }
        Self {
            before: FolderSize::of(before),
            after_safe: FolderSize::of(after_safe),
            after_all: FolderSize::of(after_all),
            files,
        }
    }
}

/// An action that was taken, or a file that an edited plan wrote.
#[derive(Serialize)]
pub struct TakenAction {
    /// A file that an edited plan wrote has no id.
    pub id: Option<String>,
    pub kind: String,
    pub file: String,
    pub why: String,
    /// What an action on the index moved out of the text that loads at launch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<String>,
}

impl TakenAction {
    fn of(action: &DreamAction) -> Self {
        let kind = action.effect.kind();
        Self {
            id: Some(action.id.clone()),
            kind: kind.to_string(),
            file: action.file.clone(),
            why: action.why.clone(),
            moved: if kind == DreamKind::Index { action.details.clone() } else { Vec::new() },
        }
    }

    fn of_rewrite(Rewrite { file, why, .. }: &Rewrite) -> Self {
        Self {
            id: None,
            kind: "write".into(),
            file: file.clone(),
            why: why.clone(),
            moved: Vec::new(),
        }
    }
}

/// An action that the folder still calls for after an apply.
#[derive(Serialize)]
pub struct AwaitingAction {
    pub id: String,
    pub kind: String,
    pub file: String,
    pub why: String,
}

impl AwaitingAction {
    fn of(DreamAction { id, effect, file, why, .. }: DreamAction) -> Self {
        Self { id, kind: effect.kind().to_string(), file, why }
    }
}

/// A note that went into another.
#[derive(Serialize)]
pub struct MergedNote {
    pub file: String,
    pub into: String,
}

/// What one apply did.
#[derive(Serialize)]
pub struct ApplyReport {
    pub dir: PathBuf,
    pub actions: Vec<TakenAction>,
    pub modified: Vec<String>,
    pub created: Vec<String>,
    /// The notes that are gone, other than those under `merged`.
    pub deleted: Vec<String>,
    pub merged: Vec<MergedNote>,
    pub before: FolderSize,
    pub after: FolderSize,
    /// The length of `awaiting`.
    pub remaining: usize,
    /// The next plan, whose ids are good for the folder as it is now.
    pub awaiting: Vec<AwaitingAction>,
    /// An apply that wrote nothing has no snapshot.
    pub snapshot: Option<PathBuf>,
    pub next_run: Date,
    pub checks: Vec<ApplyCheck>,
}

impl ApplyReport {
    /// Compares the folder before and after. The caller adds the snapshot and the checks.
    pub fn new(
        before: &Memory,
        after: &Memory,
        actions: &[&DreamAction],
        rewrites: &[Rewrite],
        evidence: &Evidence,
    ) -> Self {
        let mut merged = Vec::new();
        for action in actions {
            for file in action.effect.absorbed() {
                merged.push(MergedNote { file: file.clone(), into: action.file.clone() });
            }
        }
        let absorbed: HashSet<_> = merged.iter().map(|note| note.file.as_str()).collect();
        let mut modified = Vec::new();
        let mut created = Vec::new();
        let mut deleted = Vec::new();
        for name in before.differences(after).into_iter().filter(|name| !absorbed.contains(name)) {
            match (before.get(name), after.get(name)) {
                (None, _) => created.push(name.to_owned()),
                (_, None) => deleted.push(name.to_owned()),
                _ => modified.push(name.to_owned()),
            }
        }
        let taken = actions.iter().map(|action| TakenAction::of(action));
        let awaiting: Vec<_> =
            plan::actions(after, evidence).into_iter().map(AwaitingAction::of).collect();
        let size_after = FolderSize::of(after);
        Self {
            dir: before.dir.clone(),
            actions: taken.chain(rewrites.iter().map(TakenAction::of_rewrite)).collect(),
            modified,
            created,
            deleted,
            merged,
            before: FolderSize::of(before),
            next_run: evidence.today.date.saturating_add(size_after.days_to_next_dream().days()),
            after: size_after,
            remaining: awaiting.len(),
            awaiting,
            snapshot: None,
            checks: Vec::new(),
        }
    }
}
