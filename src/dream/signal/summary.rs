//! Says in one line what a note is about.

use super::{phrases, vocabulary};
use crate::dream::memory::{Note, index};

/// The note's description, or else its first statement that still makes sense elsewhere.
pub fn of(note: &Note) -> String {
    let statements = note.outline.statements.iter().map(|statement| note.text_of(statement));
    let (pointers, contents): (Vec<_>, Vec<_>) =
        statements.partition(|text| vocabulary::is_pointer(text));
    let mut candidates =
        note.field("description").map(str::to_owned).into_iter().chain(contents).chain(pointers);
    let text = candidates.find(|text| is_timeless(text)).unwrap_or_else(|| note.title());
    index::without_links(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Whether a text has no relative date, and so means the same wherever it is copied.
pub fn is_timeless(text: &str) -> bool {
    phrases::find(text).is_empty()
}
