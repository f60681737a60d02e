//! Absolute dates in a note: when it was written, and which of its plans have fallen due.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;

use super::words::prose;
use crate::dream::Context;
use crate::dream::memory::Note;
use crate::dream::memory::outline::{Role, bare};

const DATE_FIELDS: &[&str] = &[
    "date",
    "modified",
    "updated",
    "last_updated",
    "updated_at",
    "created",
    "created_at",
    "written",
];
const DATE_LABELS: &[&str] = &["date", "last updated", "updated", "written", "created", "recorded"];
const PLAN_WORDS: &[&str] = &[
    "deadline",
    "due",
    "until",
    "planned",
    "planning to",
    "plan to",
    "plans to",
    "plan is to",
    "scheduled",
    "will",
    "target",
    "eta",
    "expires",
    "going to",
    "todo",
    "upcoming",
    "begins",
    "starts",
    "ships",
    "need to",
    "must",
    "should",
];
const PAST_WORDS: &[&str] = &[
    "was",
    "were",
    "done",
    "completed",
    "shipped",
    "met",
    "decided",
    "due to",
    "added",
    "originally",
];
/// A note that mentions this many other days was written over time.
const DAYS_OF_A_LOG: usize = 3;

/// Every `YYYY-MM-DD` in a text, with its place.
pub fn iso_dates(text: &str) -> impl Iterator<Item = (usize, Date)> {
    memchr::memchr_iter(b'-', text.as_bytes()).filter_map(|dash| {
        let start = dash.checked_sub(4)?;
        let written = text.get(start..start + 10).filter(|date| date.as_bytes()[7] == b'-')?;
        let is_digit = |c: char| c.is_ascii_digit();
        let stands_alone =
            !text[..start].ends_with(is_digit) && !text[start + 10..].starts_with(is_digit);
        Some((start, written.parse().ok().filter(|_| stands_alone)?))
    })
}

/// The day on which some words were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub date: Date,
    /// The note says so, and nothing in it says otherwise.
    pub sure: bool,
    pub source: &'static str,
}

/// The date that a note gives for the whole of itself.
pub fn own_date(note: &Note, context: &Context) -> Option<Anchor> {
    let first = |text: &str| iso_dates(text).next().map(|(_, date)| date);
    let labelled = note.outline.statements.iter().take(3).filter_map(|statement| {
        let line = bare(note.line(statement.lines.start));
        let (at, date) = iso_dates(line).next()?;
        let label = line[..at].trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        DATE_LABELS.contains(&label.as_str()).then_some(date)
    });
    let title = note.title_line().filter(|line| note.outline.roles[*line] == Role::Heading(1));
    let mut stated = (DATE_FIELDS.iter().copied().filter_map(|key| first(note.field(key)?)))
        .chain(labelled)
        .chain(first(&note.name))
        .chain(title.and_then(|line| dateline(note.line(line), context)))
        .filter(|date| *date <= context.today);
    let date = stated.next()?;
    let others: BTreeSet<_> =
        days_of_events(&note.text).filter(|day| *day != date && *day <= context.today).collect();
    let sure = !note.assembled && stated.all(|other| other == date) && others.len() < DAYS_OF_A_LOG;
    let source = if sure { "the note's own date" } else { "one of the note's several dates" };
    Some(Anchor { date, sure, source })
}

/// The days that a text names, but for those that it plans for: those do not date it.
fn days_of_events(text: &str) -> impl Iterator<Item = Date> {
    let mut previous = 0;
    iso_dates(text).filter_map(move |(at, date)| {
        let before = &text[std::mem::replace(&mut previous, at)..at];
        let sentence = prose(before.rsplit(['\n', '.']).next()?);
        let is_plan =
            (sentence.has(PLAN_WORDS) || sentence.ends_with(&["by"])) && !sentence.has(PAST_WORDS);
        (!is_plan).then_some(date)
    })
}

/// The one past date in a heading or at the start of a log line, unless it is a plan's.
pub fn dateline(text: &str, context: &Context) -> Option<Date> {
    let mut dates = iso_dates(text);
    let (at, date) = dates.next()?;
    let is_plan = prose(&text[..at]).has(PLAN_WORDS);
    (date <= context.today && !is_plan && dates.next().is_none()).then_some(date)
}

/// The last day on which these lines are known to have been current.
pub fn last_date(note: &Note, lines: &Range<usize>, fallback: Date, context: &Context) -> Date {
    let dates = iso_dates(&note.text[note.outline.bytes(lines)]).map(|(_, date)| date);
    dates.max().unwrap_or(fallback).min(context.today)
}

#[derive(Debug, serde::Serialize)]
pub struct PassedPlan {
    /// Counted from 1.
    pub line: usize,
    pub date: Date,
    pub text: String,
}

/// Statements that look forward to a day that is over.
pub fn passed_plans(note: &Note, context: &Context) -> Vec<PassedPlan> {
    let written = own_date(note, context).filter(|own| own.sure).map(|own| own.date);
    let passed = |text: &str| {
        let (at, date) = iso_dates(text).max_by_key(|(_, date)| *date)?;
        let sentence = text[..at].rsplit(". ").next()?;
        let near: Vec<_> = sentence.split_whitespace().rev().take(12).collect();
        let is_aside =
            sentence.ends_with(['(', '`', '/', '_', '-']) || sentence.ends_with("as of ");
        let before = prose(&near.iter().rev().copied().collect::<Vec<_>>().join(" "));
        let looks_ahead =
            before.has(PLAN_WORDS) || near.first() == Some(&"by") || before.starts_with(&["plan"]);
        let was_ahead = written.is_none_or(|written| written != date);
        let is_event =
            near.first().is_some_and(|word| word.ends_with("ed") && !prose(word).has(PLAN_WORDS));
        let is_plan = !is_event && looks_ahead && was_ahead && !is_aside && !before.has(PAST_WORDS);
        (is_plan && date < context.today && !text.starts_with("[x]")).then_some(date)
    };
    let plans = note.outline.statements.iter().filter_map(|statement| {
        let text = note.say(statement);
        Some(PassedPlan { line: statement.lines.start + 1, date: passed(&text)?, text })
    });
    plans.collect()
}
