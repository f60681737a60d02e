//! The headings, cells and sentences that the terminal and the page share.

use std::path::Path;

use super::figures::{Advice, Report};
use super::rows::{BlindEditRow, FileRow, ItemRow, OwnerRow};
use crate::client::item_kind::ItemKind;
use crate::ui::format::{format_count, format_tokens, format_usd, local_time};
use crate::ui::term::{printable, short_path};

/// What every figure in dollars is.
pub const ESTIMATE: &str = "an estimate, at API prices with the prompt cache";

/// The headings of [`file_cells`].
pub const FILE_COLUMNS: [&str; 9] = [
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
/// The headings of [`item_cells`].
pub const ITEM_COLUMNS: [&str; 6] = ["Tokens", "Requests", "Uses", "Repeats", "Billed", "Cost"];
/// The headings of [`Report::owner_cells`].
pub const OWNER_COLUMNS: [&str; 6] = ["Files", "Items", "Billed", "Never used", "Share", "Cost"];

/// What a cell shows for a figure that is unknown, or does not apply.
const NO_FIGURE: &str = "-";

/// One file's figures. Loads, billed tokens and cost include the subagents'.
pub fn file_cells(file: &FileRow) -> [String; 9] {
    let counts = file.counts;
    [
        format_tokens(file.tokens),
        format_count(file.sessions),
        format_count(counts.loads + counts.subagent_loads),
        format_count(counts.rebills),
        if file.reach.requests == 0 { NO_FIGURE.to_owned() } else { percent(file.request_share) },
        format_count(counts.turns_dropped),
        format_count(counts.blind_edits),
        format_tokens(file.billed_tokens),
        cost(file.spend.usd),
    ]
}

/// One item's figures, with the subagents'.
pub fn item_cells(item: &ItemRow) -> [String; 6] {
    [
        format_tokens(item.tokens),
        format_count(item.spend.requests),
        item.uses.map_or(NO_FIGURE.to_owned(), format_count),
        if item.kind == ItemKind::HookOutput {
            format_count(item.repeats)
        } else {
            NO_FIGURE.to_owned()
        },
        format_tokens(item.billed_tokens),
        cost(item.spend.usd),
    ]
}

/// An item's printable name with its kind, such as "deploy (skill listed)".
pub fn item_name(item: &ItemRow) -> String {
    printable(&format!("{} ({})", item.name, item.kind.words(1))).into_owned()
}

/// The printable sentences that follow a piece of advice's message, in their order.
pub fn paragraphs(advice: &Advice) -> Vec<String> {
    let mut paragraphs = vec![advice.why.clone()];
    paragraphs.extend(advice.how.clone());
    paragraphs.push(advice.sum.clone());
    paragraphs.extend(advice.risk.as_ref().map(|risk| format!("Risk: {risk}")));
    paragraphs.iter().map(|paragraph| printable(paragraph).into_owned()).collect()
}

/// A count with its noun: "1 turn", "1,200 turns".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_count(number), if number == 1 { "" } else { "s" })
}

/// A part as a percentage. Only nothing shows as 0%, and only everything as 100%.
pub fn percent(part: f64) -> String {
    match part {
        ..=0.0 => "0%".to_owned(),
        ..0.01 => "<1%".to_owned(),
        ..1.0 => format!("{:.0}%", (part * 100.0).min(99.0)),
        _ => "100%".to_owned(),
    }
}

/// Dollars, or a dash if they are not known.
pub fn cost(usd: Option<f64>) -> String {
    usd.map_or(NO_FIGURE.to_owned(), format_usd)
}

impl Report {
    /// One owner's figures. "Never used" is the part of its cost that went on unused items.
    pub(super) fn owner_cells(&self, owner: &OwnerRow) -> [String; 6] {
        [
            format_count(owner.files),
            format_count(owner.items),
            format_tokens(owner.billed_tokens),
            percent(self.weight(owner.unused) / self.weight(owner.spend).max(f64::MIN_POSITIVE)),
            percent(self.part_of_injected(owner.spend)),
            cost(owner.spend.usd),
        ]
    }

    /// A total of billed tokens, such as "about 1.2M tokens".
    pub(super) fn total_tokens(&self, tokens: u64) -> String {
        let about = if self.tokens_estimated { "about " } else { "" };
        format!("{about}{} tokens", format_tokens(tokens))
    }

    /// The project's name, or "all projects".
    pub(super) fn subject(&self) -> String {
        match &self.project {
            Some(root) => short_path(Path::new(root), Path::new("")),
            None => "all projects".to_owned(),
        }
    }

    /// The days that the report covers, such as "2026-05-16 to 2026-06-15".
    pub(super) fn period(&self) -> String {
        let start = self.since.or(self.sessions.last().map(|session| session.started));
        let first = local_time(start.unwrap_or(self.until), "%F");
        let last = local_time(self.until, "%F");
        if first >= last { first } else { format!("{first} to {last}") }
    }

    /// The names of the files that a blind edit went without.
    pub(super) fn missing(&self, edit: &BlindEditRow) -> String {
        edit.missing.iter().map(|path| self.name(path)).collect::<Vec<_>>().join(", ")
    }

    /// Says that there are no sessions, and what to try.
    pub(super) fn nothing_found(&self) -> String {
        let subject = self.subject();
        if let Some(since) = self.since {
            let since = local_time(since, "%F %R");
            return format!("No sessions in {subject} since {since}. Try an earlier --since.");
        }
        let way_out = if self.project.is_some() {
            "Run this in a folder where you use Claude Code, or add --all-projects."
        } else {
            "Claude Code has left no transcript here, and inctx no ledger."
        };
        format!("No sessions in {subject}. {way_out}")
    }
}
