//! DATE FIX: one action for a note's sure dates, and one for its guesses.

use super::action::{DreamAction, Tidying};
use crate::dream::evidence::Evidence;
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::dates::{self, RelativeDate};
use crate::edit::Splice;

/// How many of its changes an action's reason spells out.
const CHANGES_NAMED: usize = 3;

/// The date fixes of every file that may be changed.
pub fn actions(memory: &Memory, evidence: &Evidence) -> Vec<DreamAction> {
    let resolver = LinkResolver::new(memory);
    let mut actions = Vec::new();
    for note in memory.files().filter(|note| note.locked.is_none()) {
        let found = dates::find(note, &resolver, &evidence.today);
        let (guessed, sure): (Vec<_>, Vec<_>) = found.into_iter().partition(|date| date.guessed);
        actions.extend(action(note, &sure));
        actions.extend(action(note, &guessed));
    }
    actions
}

/// The action that fixes these `dates`, which are all sure or all guessed.
fn action(note: &Note, dates: &[RelativeDate]) -> Option<DreamAction> {
    let is_guess = dates.first()?.guessed;
    let mut changes = Vec::new();
    for date in dates.iter().take(CHANGES_NAMED) {
        changes.push(format!("\"{}\" becomes \"{}\"", date.words, date.replacement));
    }
    if dates.len() > CHANGES_NAMED {
        changes.push(format!("and {} more", dates.len() - CHANGES_NAMED));
    }
    let mut origins: Vec<_> = dates.iter().map(|date| date.from).collect();
    origins.sort_unstable();
    origins.dedup();
    let how = if is_guess { "a guess" } else { "counted" };

    let splices = dates
        .iter()
        .map(|date| Splice { bytes: date.span.clone(), text: date.replacement.clone() });
    Some(DreamAction {
        why: format!("{}; {how} from {}", changes.join(", "), origins.join(" and ")),
        // The index keeps its words unless the user says otherwise.
        safe: !is_guess && note.name != INDEX,
        ..Tidying::FixDates(splices.collect()).in_note(note)
    })
}
