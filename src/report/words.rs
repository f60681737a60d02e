//! The wording that the terminal and the page share.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::figures::{BlindEdit, FileRow, Report};
use crate::ui::format::{format_tokens, format_usd};

pub const ESTIMATE: &str = "an estimate, at API prices with the prompt cache";

/// The headings of [`cells`].
pub const COLUMNS: [&str; 9] = [
    "Tokens",
    "Sessions",
    "Loads",
    "Re-bills",
    "In context",
    "Turns dropped",
    "Blind edits",
    "Billed",
    "Cost",
];

/// One file's figures. Loads, billed tokens and cost include the subagents'.
pub fn cells(file: &FileRow) -> [String; 9] {
    let counts = file.counts;
    [
        format_tokens(file.tokens),
        count(file.sessions),
        count(counts.loads + counts.subagent_loads),
        count(counts.rebills),
        if file.reach.requests == 0 { "-".to_owned() } else { percent(file.request_share) },
        count(counts.turns_dropped),
        count(counts.blind_edits),
        format_tokens(file.billed_tokens),
        cost(file.spend.usd),
    ]
}

/// "12,345".
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 turn", "1,200 turns".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Only nothing shows as 0%, and only everything as 100%.
pub fn percent(part: f64) -> String {
    match part {
        ..=0.0 => "0%".to_owned(),
        ..0.01 => "<1%".to_owned(),
        ..1.0 => format!("{:.0}%", (part * 100.0).min(99.0)),
        _ => "100%".to_owned(),
    }
}

pub fn cost(usd: Option<f64>) -> String {
    usd.map_or_else(|| "-".to_owned(), format_usd)
}

pub fn local(time: Timestamp, format: &str) -> String {
    TimeZone::system().to_datetime(time).strftime(format).to_string()
}

impl Report {
    /// The project's name, or "all projects".
    pub(super) fn subject(&self) -> String {
        let short = |root: &String| crate::ui::term::short_path(root.as_ref(), "".as_ref());
        self.project.as_ref().map_or_else(|| "all projects".to_owned(), short)
    }

    /// "2026-05-16 to 2026-06-15".
    pub(super) fn period(&self) -> String {
        let first = self.since.or(self.sessions.last().map(|session| session.started));
        let [first, last] = [first.unwrap_or(self.until), self.until].map(|own| local(own, "%F"));
        if first >= last { first } else { format!("{first} to {last}") }
    }

    pub(super) fn missing(&self, edit: &BlindEdit) -> String {
        edit.missing.iter().map(|path| self.name(path)).collect::<Vec<_>>().join(", ")
    }

    /// What to try when there are no sessions.
    pub(super) fn nothing_found(&self) -> String {
        let since = self.since.map(|time| format!(" since {}", local(time, "%F %R")));
        let way_out = match (&self.project, &since) {
            (_, Some(_)) => "Try an earlier --since.",
            (Some(_), None) => {
                "Run this in a folder where you use Claude Code, or add --all-projects."
            }
            (None, None) => "Claude Code has left no transcript here, and inctx no ledger.",
        };
        format!("No sessions in {}{}. {way_out}", self.subject(), since.unwrap_or_default())
    }
}
