//! Phase 2: what is wrong with each note, with the evidence. Nothing here changes anything.

pub mod blocks;
pub mod calendar;
pub mod claims;
pub mod clauses;
pub mod dates;
mod elsewhere;
mod markers;
mod phrases;
pub mod progress;
pub mod redundancy;
pub mod rules;
pub mod staleness;
pub mod words;

use super::memory::{Note, index};

/// Whether words can be copied elsewhere and mean the same there.
pub fn is_timeless(text: &str) -> bool {
    phrases::find(text).is_empty()
}

/// What a note is about, in its own words and on one line.
pub fn summary(note: &Note) -> String {
    let statements = || note.outline.statements.iter().map(|statement| note.say(statement));
    let own = statements().filter(|text| !words::is_pointer(text));
    let description = note.field("description").map(str::to_owned);
    let mut texts = description.into_iter().chain(own).chain(statements());
    let text = texts.find(|text| is_timeless(text)).unwrap_or_else(|| note.title());
    index::without_links(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}
