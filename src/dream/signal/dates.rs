//! The relative dates of a note, each with the day that it counts from.
//!
//! A note that was written on 2026-03-10 is changed like this:
//!
//! - "yesterday" becomes "2026-03-09", and "next Friday" becomes "2026-03-13".
//! - "last week" becomes "in the week of 2026-03-02", and "last month" becomes "in 2026-02".
//! - "it runs as root today" becomes "it runs as root as of 2026-03-10".
//! - "recently" and "will ship in 3 days" stay, and gain "(as of 2026-03-10)".
//!
//! The day of writing is only a guess, and the fix is not safe, if the note's dates disagree, if it
//! mentions three other past days, if the line is a standing rule, or if only the file's time is
//! known.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Date;
use serde::Serialize;

use super::calendar::{self, DayOfWriting, Today};
use super::quotes::QuoteTracker;
use super::{phrases, vocabulary};
use crate::dream::memory::index::Index;
use crate::dream::memory::links::LinkStyle;
use crate::dream::memory::outline::{Role, list_marker, without_marker};
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Note};

/// Words such as "yesterday", and what should stand in their place.
#[derive(Debug, Serialize)]
pub struct RelativeDate {
    /// The line, counted from 1.
    pub line: usize,
    pub words: String,
    pub replacement: String,
    /// The day of writing is not known for sure.
    pub guessed: bool,
    /// Where the day of writing comes from.
    pub from: &'static str,
    /// The bytes of the words in the note.
    #[serde(skip)]
    pub span: Range<usize>,
}

/// The relative dates in a note's own words, which leaves out code, quotations and link targets.
pub fn find(note: &Note, resolver: &LinkResolver, today: &Today) -> Vec<RelativeDate> {
    let days = LazyCell::new(|| DaysOfWriting::of(note, resolver, today));
    let mut found = Vec::new();
    let mut quotes = QuoteTracker::default();
    for line in 0..note.line_count() {
        // A quotation can run on over the lines of a paragraph, and no further.
        if note.outline.roles[line] != Role::Text || list_marker(note.line(line)).is_some() {
            quotes = QuoteTracker::default();
        }
        let Some(bytes) = own_words(note, line) else { continue };
        let text = &note.text[bytes.clone()];
        let is_standing_rule = LazyCell::new(|| speaks_of_any_day(text));
        let mut read_to = bytes.start;
        for (in_line, meaning) in phrases::find(text) {
            let span = bytes.start + in_line.start..bytes.start + in_line.end;
            quotes.read(note, read_to..span.start);
            read_to = span.start;
            if quotes.is_open()
                || note.outline.is_code(span.start)
                || is_in_link_target(note, span.start)
            {
                continue;
            }
            let mut day = days.at(line);
            if day.is_sure && *is_standing_rule {
                day.is_sure = false;
                day.origin = "the note's date, in a standing rule";
            }
            found.push(RelativeDate {
                line: line + 1,
                words: text[in_line.clone()].to_owned(),
                replacement: meaning.spell_out(text, &in_line, day.date),
                guessed: !day.is_sure,
                from: day.origin,
                span,
            });
        }
        quotes.read(note, read_to..bytes.end);
    }
    found
}

/// The bytes of a line that are prose. In the frontmatter only the description is.
fn own_words(note: &Note, line: usize) -> Option<Range<usize>> {
    let span = note.outline.span(line);
    let description = note.field_lines("description");
    match note.outline.roles[line] {
        Role::Text | Role::Heading(_) | Role::Table => Some(span),
        Role::Frontmatter if description.contains(&line) => {
            let mut value = note.line(line);
            if line == description.start {
                value = value.split_once(':')?.1;
            }
            // YAML's own quotes make no quotation.
            let value = value.trim_start();
            let unquoted = value.strip_prefix(['"', '\'']).unwrap_or(value);
            Some(span.end - unquoted.len()..span.end)
        }
        _ => None,
    }
}

/// Only the label of a Markdown link is prose. A wiki link or a mention is all target.
fn is_in_link_target(note: &Note, byte: usize) -> bool {
    note.link_at(byte).is_some_and(|link| {
        link.style != LinkStyle::Markdown || byte > link.span.start + link.label.len()
    })
}

/// "Never leave it until tomorrow" and "If it is due today" name no day.
fn speaks_of_any_day(line: &str) -> bool {
    const OPENERS: &[&str] = &["never", "always", "if", "when", "whenever", "how to apply"];
    vocabulary::prose(without_marker(line)).starts_with(OPENERS)
}

/// When each line of a note was written, as far as can be told.
struct DaysOfWriting {
    whole_note: DayOfWriting,
    by_line: HashMap<usize, DayOfWriting>,
}

impl DaysOfWriting {
    /// The date that starts a line wins over that of a heading, and that over the note's own.
    fn of(note: &Note, resolver: &LinkResolver, today: &Today) -> Self {
        let modified = DayOfWriting {
            date: today.day_of(note.modified),
            is_sure: false,
            origin: "the file's modification time",
        };
        let is_sure = !note.is_assembled;
        let mut by_line = HashMap::new();
        for (line, date) in heading_dates(note, today) {
            by_line.insert(line, DayOfWriting { date, is_sure, origin: "the date in its heading" });
        }
        for statement in &note.outline.statements {
            if let Some(date) = calendar::leading_date(note.line(statement.lines.start), today) {
                let day = DayOfWriting { date, is_sure, origin: "the date that starts its line" };
                by_line.extend(statement.lines.clone().map(|line| (line, day)));
            }
        }
        if note.name == INDEX {
            // An entry was written together with its note.
            let mut day_of_note = HashMap::new();
            for entry in Index::parse(note, resolver).entries {
                let day = entry.note.and_then(|note| {
                    *day_of_note
                        .entry(&note.name)
                        .or_insert_with(|| calendar::own_date(note, today))
                });
                by_line.extend(entry.lines.map(|line| (line, day.unwrap_or(modified))));
            }
        }
        Self { whole_note: calendar::own_date(note, today).unwrap_or(modified), by_line }
    }

    fn at(&self, line: usize) -> DayOfWriting {
        self.by_line.get(&line).copied().unwrap_or(self.whole_note)
    }
}

/// For each line in a section with a dated heading, that date. The main title does not count.
fn heading_dates(note: &Note, today: &Today) -> HashMap<usize, Date> {
    let mut dates = HashMap::new();
    for line in note.body..note.line_count() {
        let mut date = note.outline.parents[line].and_then(|heading| dates.get(&heading).copied());
        if note.heading(line).is_some() && Some(line) != note.main_title_line() {
            date = calendar::dateline(note.line(line), today).or(date);
        }
        dates.extend(date.map(|date| (line, date)));
    }
    dates
}
