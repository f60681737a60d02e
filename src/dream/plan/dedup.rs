//! DEDUP: a pointer at the source takes the place of a repeated statement.

use std::collections::BTreeMap;

use super::action::{DreamAction, Tidying};
use crate::dream::evidence::Evidence;
use crate::dream::memory::outline::{indent, list_marker};
use crate::dream::memory::{INDEX, Memory, Note, index, links};
use crate::dream::signal::redundancy::{self, Duplicate, Likeness};
use crate::dream::signal::vocabulary;
use crate::edit::Splice;
use crate::ui::term::plural;

/// How a statement repeats its source. Only the first way is beyond doubt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Manner {
    WordForWord,
    UnderAnotherHeading,
    InOtherWords,
}

impl Manner {
    /// A statement that only partly repeats its source stays, and so has no manner.
    fn of(duplicate: &Duplicate) -> Option<Self> {
        match duplicate.likeness {
            Likeness::Exact if duplicate.differs_in_topic => Some(Self::UnderAnotherHeading),
            Likeness::Exact => Some(Self::WordForWord),
            Likeness::Near => Some(Self::InOtherWords),
            Likeness::Partial => None,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::WordForWord => "word for word",
            Self::UnderAnotherHeading => "under another heading, where it may mean something else",
            Self::InOtherWords => "in other words",
        }
    }
}

/// One action for each note, source and manner. `dated` is `memory` after its safe date fixes, which
/// keep the numbers of its lines.
pub fn actions(memory: &Memory, dated: &Memory, evidence: &Evidence) -> Vec<DreamAction> {
    let duplicates = redundancy::find(dated, evidence);
    let mut actions = Vec::new();
    for note in memory.files() {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for duplicate in duplicates.get(&note.name).into_iter().flatten() {
            if let Some(manner) = Manner::of(duplicate) {
                let key = (manner, duplicate.in_instructions, &duplicate.source);
                groups.entry(key).or_default().push(duplicate);
            }
        }
        for ((manner, in_instructions, name), group) in groups {
            let source =
                if in_instructions { evidence.instruction_file(name) } else { dated.get(name) };
            actions.extend(source.map(|source| action(note, source, manner, &group)));
        }
    }
    actions
}

fn action(note: &Note, source: &Note, manner: Manner, duplicates: &[&Duplicate]) -> DreamAction {
    let mut details = Vec::new();
    if manner != Manner::WordForWord {
        for Duplicate { source_line, .. } in duplicates {
            let quoted = source.line(source_line - 1).trim();
            details.push(format!("{}:{source_line} says: {quoted}", source.name));
        }
    }
    let splices = splices(note, source, duplicates);
    let count = plural(duplicates.len(), "statement");
    DreamAction {
        why: format!("repeats {count} of {} {}", source.name, manner.describe()),
        // The index keeps its words, and text that we have moved once is not touched again unasked.
        safe: manner == Manner::WordForWord && note.name != INDEX && !note.is_assembled,
        details,
        ..Tidying::Dedup { splices, source: source.name.clone() }.in_note(note)
    }
}

/// Each statement is a splice of its own, so that a prune can take any of them whole.
fn splices(note: &Note, source: &Note, duplicates: &[&Duplicate]) -> Vec<Splice> {
    let mut splices = Vec::new();
    let mut previous_end = None;
    let mut previous_pointer = String::new();
    for duplicate in duplicates {
        let first = note.line(duplicate.lines.start);
        let marker = list_marker(first).unwrap_or(&first[..indent(first)]);
        let pointer = format!("{marker}{}{}", pointer(note, source, duplicate), note.line_end());
        let is_repeat = previous_end == Some(duplicate.lines.start) && previous_pointer == pointer;
        splices.push(Splice {
            bytes: note.outline.bytes(&duplicate.lines),
            text: if is_repeat { String::new() } else { pointer.clone() },
        });
        previous_end = Some(duplicate.lines.end);
        previous_pointer = pointer;
    }
    splices
}

/// The pointer that takes a statement's place, such as "See `CLAUDE.md`, under "Tools"."
fn pointer(note: &Note, source: &Note, duplicate: &Duplicate) -> String {
    let place = if duplicate.in_instructions {
        format!("`{}`", source.name)
    } else {
        links::markdown(&source.name.replace(['[', ']', '`'], ""), &note.name, &source.name)
    };
    match source.headings_above(duplicate.source_line - 1).pop() {
        Some(line) if duplicate.in_instructions || Some(line) != source.title_line() => {
            let heading = index::without_links(source.heading(line).unwrap_or_default());
            format!(
                "See {place}, under \"{}\".",
                vocabulary::clip(&heading.replace(['"', '`'], ""), 60)
            )
        }
        _ => format!("See {place}."),
    }
}
