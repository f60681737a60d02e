//! Moves the prose of an index that is rebuilt into notes of its own.

use super::account::IndexChange;
use super::overflow::Overflow;
use crate::dream::memory::{Memory, Note, index};
use crate::dream::signal::chunks::{self, Chunk};
use crate::dream::signal::{clauses, summary};
use crate::ui::term::plural;

/// A section with this many lines of prose gets a note of its own.
const OWN_NOTE_LINES: usize = 4;
/// Any further sections share one note, or their entries would fill the index again.
const MOST_OWN_NOTES: usize = 40;
/// How many characters the entry for moved prose may quote of it.
const QUOTED_CHARS: usize = 70;

/// Moves the prose to new notes, line for line, and returns their entries.
pub fn move_prose(
    memory: &mut Memory,
    file: &Note,
    prose: &[&Chunk],
    account: &mut IndexChange,
) -> Vec<String> {
    let mut homes: Vec<(String, Vec<&Chunk>)> = Vec::new();
    let mut shared = Vec::new();
    for section in prose.chunk_by(|a, b| heading_of(file, a) == heading_of(file, b)) {
        let lines: usize = section.iter().map(|chunk| chunk.lines.len()).sum();
        match heading_of(file, section[0]) {
            Some(heading) if lines >= OWN_NOTE_LINES && homes.len() < MOST_OWN_NOTES => {
                homes.push((index::without_links(heading), section.to_vec()));
            }
            _ => shared.extend(section),
        }
    }
    if !shared.is_empty() {
        homes.push(("Notes from the index".into(), shared));
    }

    let mut entries = Vec::new();
    for (title, chunks) in &homes {
        let note = Overflow::for_prose(memory, title, prose_hook(file, chunks));
        note.append(memory, file, &chunks::with_headings(file, chunks));
        entries.push(note.entry());
    }
    if !homes.is_empty() {
        account.moved.push(format!(
            "prose moves to {} ({}): Claude reads it on demand, no longer at launch",
            plural(homes.len(), "new note"),
            plural(prose.iter().map(|chunk| chunk.lines.len()).sum(), "line"),
        ));
    }
    entries
}

/// The nearest heading above a chunk, unless that is the title or the heading of a group.
fn heading_of<'a>(file: &'a Note, chunk: &Chunk) -> Option<&'a str> {
    let line = chunks::own_headings(file, chunk).pop()?;
    file.heading(line)
}

/// What the index goes on saying of prose that has left it: its headings, or its first clause.
fn prose_hook(file: &Note, chunks: &[&Chunk]) -> String {
    let mut headings: Vec<_> = chunks.iter().filter_map(|chunk| heading_of(file, chunk)).collect();
    headings.dedup();
    let lead = if headings.len() > 1 {
        headings.join("; ")
    } else {
        let first = file.outline.statements_in(&chunks[0].lines).first();
        first.map(|statement| file.text_of(statement).replace('\n', " ")).unwrap_or_default()
    };
    let hook = clauses::shorten(&index::without_links(&lead), QUOTED_CHARS);
    let is_usable = (1..=QUOTED_CHARS).contains(&hook.chars().count()) && !hook.ends_with(':');
    if is_usable && summary::is_timeless(&hook) { hook } else { "moved out of this index".into() }
}
