//! DATE FIX: one action for a note's sure dates, and one for its guesses.

use super::action::{Action, Edit, Kind};
use crate::dream::Context;
use crate::dream::memory::links::Resolver;
use crate::dream::memory::{INDEX, Memory};
use crate::dream::signal::dates::{self, RelativeDate};

const NAMED: usize = 3;

pub fn actions(memory: &Memory, context: &Context) -> Vec<Action> {
    let resolver = Resolver::new(memory);
    let mut actions = Vec::new();
    for note in memory.files().filter(|note| note.locked.is_none()) {
        let (guessed, sure): (Vec<_>, Vec<_>) =
            dates::find(note, &resolver, context).into_iter().partition(|date| date.guessed);
        for (dates, is_sure) in [(sure, true), (guessed, false)] {
            if dates.is_empty() {
                continue;
            }
            let edit = |date: &RelativeDate| Edit {
                bytes: date.span.clone(),
                text: date.replacement.clone(),
            };
            let action = Action::editing(Kind::Date, note, dates.iter().map(edit).collect());
            actions.push(Action {
                why: why(&dates, is_sure),
                safe: is_sure && note.name != INDEX,
                ..action
            });
        }
    }
    actions
}

fn why(dates: &[RelativeDate], is_sure: bool) -> String {
    let change =
        |date: &RelativeDate| format!("\"{}\" becomes \"{}\"", date.words, date.replacement);
    let mut changes: Vec<_> = dates.iter().take(NAMED).map(change).collect();
    if dates.len() > NAMED {
        changes.push(format!("and {} more", dates.len() - NAMED));
    }
    let mut sources: Vec<_> = dates.iter().map(|date| date.from).collect();
    sources.sort_unstable();
    sources.dedup();
    let how = if is_sure { "counted" } else { "a guess" };
    format!("{}; {how} from {}", changes.join(", "), sources.join(" and "))
}
