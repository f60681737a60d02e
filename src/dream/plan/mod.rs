//! Phase 3: the actions that would tidy a folder, and the folder that any choice of them gives.
//!
//! Each stage is planned on what the safe actions before it leave behind: dates, then duplicates,
//! then merges, then the index. That is why a second apply has nothing to do.

mod action;
mod dates;
mod dedup;
pub mod file;
mod index;
mod merge;
mod prune;
mod renames;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, anyhow};

pub use action::{Action, Kind};
use action::{Effect, diff_of_files};
pub use file::Rewrite;

use super::Context;
use super::memory::{Memory, Note};
use crate::sys::error::Hint;
use crate::sys::read::Encoding;

pub struct Plan {
    /// In the order of their kinds.
    pub actions: Vec<Action>,
}

impl Plan {
    pub fn of(memory: &Memory, context: &Context) -> Self {
        let mut actions = dates::actions(memory, context);
        let dated = outcome(memory, &safe(&actions), &[], context);
        actions.extend(dedup::actions(memory, &dated, context));
        let tidied = outcome(memory, &safe(&actions), &[], context);

        let merges = merge::actions(memory, &tidied, &actions, context);
        let absorbed: HashSet<_> = merges.iter().flat_map(Action::absorbed).cloned().collect();
        actions.retain(|action| {
            action.source.as_ref().is_none_or(|source| !absorbed.contains(source))
        });
        actions.extend(merges);

        let merged = outcome(memory, &safe(&actions), &[], context);
        actions.extend(index::actions(memory, &merged, context));
        actions.extend(renames::actions(memory, context));
        actions.extend(prune::actions(memory, &tidied, context));
        actions.sort_by_key(|action| action.kind as u8);
        Self { actions }
    }

    pub fn all(&self) -> Vec<&Action> {
        self.actions.iter().collect()
    }

    /// The actions with these ids, in the plan's order.
    pub fn select(&self, ids: &[String]) -> Result<Vec<&Action>> {
        let wanted: HashSet<_> = ids.iter().map(|id| id.trim()).collect();
        let known: HashSet<_> = self.actions.iter().map(|action| action.id.as_str()).collect();
        if let Some(id) = ids.iter().find(|id| !known.contains(id.trim())) {
            return Err(anyhow!(
                "no action has the id {id}: it is mistyped, or its file has changed since the plan"
            ))
            .hint("Nothing was changed. Run `inctx dream plan` for the current ids.");
        }
        let chosen: Vec<_> =
            self.actions.iter().filter(|action| wanted.contains(action.id.as_str())).collect();
        for action in &chosen {
            if let Some(needed) = action.needs.iter().find(|id| !wanted.contains(id.as_str())) {
                return Err(anyhow!(
                    "{} needs {needed}, which fixes the dates of a note that it merges",
                    action.id
                ))
                .hint("Nothing was changed. Take both.");
            }
        }
        Ok(chosen)
    }
}

fn safe(actions: &[Action]) -> Vec<&Action> {
    actions.iter().filter(|action| action.safe).collect()
}

/// The folder after these actions and rewrites. The index is rebuilt last, for what is then there.
pub fn outcome(
    memory: &Memory,
    actions: &[&Action],
    rewrites: &[Rewrite],
    context: &Context,
) -> Memory {
    let mut edits: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    let (mut deleted, mut merges) = (Vec::new(), Vec::new());
    for action in actions {
        match &action.effect {
            Effect::Edit(list) => edits.entry(&action.file).or_default().extend(list),
            Effect::Delete => deleted.push(action.file.as_str()),
            Effect::Absorb(others) => merges.push((action.file.as_str(), others.as_slice())),
            Effect::UpdateIndex | Effect::RebuildIndex => {}
        }
    }
    let mut after = memory.clone();
    for (note, edits) in
        edits.into_iter().filter_map(|(name, edits)| Some((memory.get(name)?, edits)))
    {
        after.put(note.with_text(action::edited(&note.text, 0..note.text.len(), edits)));
    }
    for rewrite in rewrites {
        let encoding = memory.get(&rewrite.file).map_or(Encoding::Utf8, |note| note.encoding);
        match &rewrite.text {
            Some(text) => {
                after.put(Note::new(&rewrite.file, text.clone(), encoding, context.file_time()))
            }
            None => deleted.push(&rewrite.file),
        }
    }
    merge::carry_out(&mut after, &merges, &deleted);
    if actions.iter().any(|action| action.kind == Kind::Index) {
        index::update(&mut after, context);
    }
    if actions.iter().any(|action| matches!(action.effect, Effect::RebuildIndex)) {
        index::rebuild(&mut after, context);
    }
    after
}

/// The diffs of every file in which two folders differ.
pub fn diff_of_folders(before: &Memory, after: &Memory) -> String {
    let names = before.differences(after);
    names.into_iter().map(|name| diff_of_files(before.get(name), after.get(name))).collect()
}
