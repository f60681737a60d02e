//! The words by which a note tells how far its subject has got.

use super::words::prose;
use crate::text::prose::Words;

const VOID_LABELS: &[&str] = &[
    "obsolete",
    "superseded",
    "outdated",
    "abandoned",
    "cancelled",
    "canceled",
    "status obsolete",
    "status superseded",
    "status deprecated",
    "status abandoned",
    "obsoleto",
    "veraltet",
];
/// Said of a preference, these are about something else.
pub const VOID_HINTS: &[&str] =
    &["superseded by", "was superseded", "is obsolete", "no longer needed"];
const VOID_PHRASES: &[&str] = &[
    "no longer relevant",
    "no longer applies",
    "no longer valid",
    "no longer true",
    "no longer accurate",
    "this is obsolete",
    "this note is obsolete",
    "this is outdated",
    "this note is outdated",
    "this is deprecated",
    "now obsolete",
    "was abandoned",
    "已废弃",
    "已过时",
];
const OPEN: &[&str] = &[
    "in progress",
    "wip",
    "pending",
    "blocked",
    "next step",
    "next steps",
    "next up",
    "is next",
    "ongoing",
    "awaiting",
    "waiting for",
    "waiting on",
    "not started",
    "not yet",
    "not done",
    "remaining",
    "still open",
    "working on",
    "open question",
    "open questions",
    "unresolved",
    "pendiente",
    "进行中",
    "待办",
];
pub const OPEN_LEADS: &[&str] = &["next", "current", "active", "open", "remain", "remains"];
const DONE: &[&str] = &[
    "done",
    "complete",
    "completed",
    "finished",
    "shipped",
    "merged",
    "resolved",
    "fixed",
    "released",
    "closed",
    "completado",
    "erledigt",
    "已完成",
];
const LOGS: &[&str] = &[
    "session log",
    "session notes",
    "session summary",
    "changelog",
    "work log",
    "debugging session",
];
pub const ARCHIVES: &[&str] = &["historical", "archived", "for the record"];
pub const DECISIONS: &[&str] = &["decided", "decision", "decisions", "chose", "chosen", "opted"];
pub const LESSONS: &[&str] = &[
    "how to apply",
    "gotcha",
    "gotchas",
    "lesson",
    "lessons",
    "pitfall",
    "pitfalls",
    "rules",
    "learnings",
];

/// Words with which a text calls itself void, as opposed to something that it speaks of.
pub fn void_marker(text: &str) -> Option<&'static str> {
    let phrases = prose(text);
    let lower = text.to_lowercase();
    let is_tag = |word: &&str| {
        [format!("({word}"), format!("[{word}]")].iter().any(|tag| lower.contains(tag))
            || lower
                .trim_start_matches(|c: char| !c.is_alphabetic())
                .strip_prefix(*word)
                .is_some_and(|rest| !rest.starts_with(|c: char| c == ' ' || c.is_alphabetic()))
    };
    let tag = || {
        ["deprecated", "obsolete", "superseded", "outdated", "abandoned", "stale"]
            .into_iter()
            .filter(|word| lower.contains(word))
            .find(is_tag)
    };
    VOID_LABELS
        .iter()
        .copied()
        .find(|label| phrases.starts_with(&[label]))
        .or_else(|| phrases.find(VOID_PHRASES))
        .or_else(tag)
}

pub fn open_work(words: &Words) -> Option<&'static str> {
    let is_denied = |marker: &&str| {
        ["no", "nothing", "none"]
            .iter()
            .any(|no| words.has(&[&format!("{no} {marker}"), &format!("{no} is {marker}")]))
    };
    words.find(OPEN).filter(|marker| !is_denied(marker))
}

/// In a sentence "complete", "fixed" and "closed" mostly describe a thing, not work on it.
pub fn reports_done(sentence: &Words) -> Option<&'static str> {
    (sentence.first(3).find(LOGS))
        .or(sentence.without(&["complete", "fixed", "closed"]).find(DONE))
        .or(sentence.first(2).find(DONE))
        .or(sentence.find(&[
            "is complete",
            "was fixed",
            "were fixed",
            "we fixed",
            "now fixed",
            "was closed",
        ]))
}

pub fn finished(title: &Words) -> Option<&'static str> {
    let is_label = title.iter().count() <= 3 || title.ends_with(&["history"]);
    title.find(DONE).or(title.find(LOGS)).or(title.find(&["history"]).filter(|_| is_label))
}

/// Whether a record of the past also holds something to act on.
pub fn teaches(text: &str, words: &Words) -> bool {
    words.has(LESSONS) || words.has(DECISIONS) || text.contains('⚠')
}
