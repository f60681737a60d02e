//! DEDUP: a pointer at the canonical source takes the place of a repeated statement.

use std::collections::{BTreeMap, HashMap};

use super::action::{Action, Edit, Kind};
use crate::dream::Context;
use crate::dream::memory::outline::{bullet, indent};
use crate::dream::memory::{Memory, Note, index, links};
use crate::dream::signal::redundancy::{Duplicate, Likeness};
use crate::dream::signal::words;
use crate::ui::term::plural;

/// The duplicates were found in `dated`, whose lines are numbered as those of `memory` are.
pub fn actions(
    memory: &Memory,
    dated: &Memory,
    duplicates: &HashMap<String, Vec<Duplicate>>,
    context: &Context,
) -> Vec<Action> {
    let mut actions = Vec::new();
    for note in memory.files() {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let all = duplicates.get(&note.name).into_iter().flatten();
        for duplicate in all.filter(|duplicate| duplicate.likeness != Likeness::Partial) {
            let key = (
                duplicate.likeness == Likeness::Near,
                duplicate.in_instructions,
                &duplicate.source,
            );
            groups.entry(key).or_default().push(duplicate);
        }
        for ((is_near, in_instructions, name), group) in groups {
            let mut sources = context.sources.iter().map(|source| &source.note);
            let source = if in_instructions {
                sources.find(|note| note.name == *name)
            } else {
                dated.get(name)
            };
            let Some(source) = source else { continue };
            let quote = |duplicate: &&Duplicate| {
                format!(
                    "{name}:{} says: {}",
                    duplicate.source_line,
                    source.line(duplicate.source_line - 1).trim()
                )
            };
            let how = if is_near { "in other words" } else { "word for word" };
            actions.push(Action {
                why: format!("repeats {} of {name} {how}", plural(group.len(), "statement")),
                // What we have moved once is not touched again unasked.
                safe: !is_near && !note.assembled,
                details: group.iter().filter(|_| is_near).map(quote).collect(),
                source: Some(name.clone()),
                ..Action::editing(Kind::Dedup, note, edits(note, source, &group))
            });
        }
    }
    actions
}

/// Each statement is an edit of its own, so that a prune can take any of them whole.
fn edits(note: &Note, source: &Note, duplicates: &[&Duplicate]) -> Vec<Edit> {
    let mut previous: Option<(usize, String)> = None;
    let edit = |duplicate: &&Duplicate| {
        let first = note.line(duplicate.lines.start);
        let marker = bullet(first).unwrap_or(&first[..indent(first)]);
        let pointer = format!("{marker}{}{}", pointer(note, source, duplicate), note.line_end());
        let repeats = previous.as_ref() == Some(&(duplicate.lines.start, pointer.clone()));
        previous = Some((duplicate.lines.end, pointer.clone()));
        Edit {
            bytes: note.outline.bytes(&duplicate.lines),
            text: if repeats { String::new() } else { pointer },
        }
    };
    duplicates.iter().map(edit).collect()
}

fn pointer(note: &Note, source: &Note, duplicate: &Duplicate) -> String {
    let place = match duplicate.in_instructions {
        true => format!("`{}`", source.name),
        false => {
            links::markdown(&source.name.replace(['[', ']', '`'], ""), &note.name, &source.name)
        }
    };
    let heading = (0..duplicate.source_line).rev().find(|line| source.heading(*line).is_some());
    match heading.filter(|line| Some(*line) != source.title_line() || duplicate.in_instructions) {
        Some(line) => {
            let heading = index::without_links(source.heading(line).unwrap_or_default());
            format!("See {place}, under \"{}\".", words::clip(&heading.replace(['"', '`'], ""), 60))
        }
        None => format!("See {place}."),
    }
}
