//! The report as one page: no script, and nothing fetched. `maud` escapes all that is put in it.

mod chart;
mod sessions;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::advice::{Action, Advice};
use super::figures::{FileRow, Report};
use super::words::{self, COLUMNS, ESTIMATE, count, counted};
use crate::sys::error::Hint;
use crate::sys::write;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::printable;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// The dearest files have a colour each, and the rest share one.
const COLOURS: usize = 6;
const ROWS_SHOWN: usize = 12;
const MAX_BLIND_EDITS: usize = 500;

impl Report {
    pub fn save_html(&self, path: &Path) -> Result<()> {
        if path.extension().is_some_and(|own| own.eq_ignore_ascii_case("md")) && path.exists() {
            return Err(anyhow!("the page would overwrite {}", path.display()))
                .hint("--html names the file to write, such as report.html.");
        }
        let page = page(self).into_string();
        // A pipe or a device is written to, and never replaced.
        let is_special = path.metadata().is_ok_and(|own| !own.is_file());
        let saved = if is_special {
            std::fs::write(path, page)
        } else {
            write::replace(path, page.as_bytes())
        };
        saved
            .map_err(|error| std::io::Error::from(error.kind()))
            .with_context(|| format!("cannot write {}", path.display()))
            .hint("Give --html a file in a folder that exists and that you can write to.")
    }
}

fn page(report: &Report) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { "inctx report: " (report.subject()) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.eyebrow { b { "inctx" } " report · " (report.period()) }
                    h1 { "Instruction files in " span { (report.subject()) } }
                }
                main {
                    (notes(report))
                    @if report.sessions.is_empty() {
                        p.card.empty { (report.nothing_found()) }
                    } @else {
                        (headline(report))
                        (advice(report))
                        (files(report))
                        (chart::over_time(report))
                        (never_loaded(report))
                        (blind_edits(report))
                        (sessions::all(report))
                    }
                }
                footer {
                    "Cost is " (ESTIMATE) ". On a subscription it is the API equivalent. "
                    "Written by inctx " (env!("CARGO_PKG_VERSION")) " on "
                    (words::local(report.until, "%F at %R")) "."
                }
            }
        }
    }
}

fn section(title: &str, about: &str, content: Markup) -> Markup {
    html! { section { h2 { (title) } p.about { (about) } (content) } }
}

/// The class that gives the file of this rank its colour.
fn colour(rank: usize) -> String {
    format!("c{}", rank.min(COLOURS))
}

fn percent_of(part: f64, whole: f64) -> String {
    format!("{:.2}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
}

fn notes(report: &Report) -> Markup {
    html! {
        @if !report.left_out.is_empty() || !report.notes.is_empty() {
            ul.notes {
                @for own in &report.left_out {
                    li { (printable(&format!("The session {} is left out: {}.", own.session_id, own.why))) }
                }
                @for note in &report.notes { li { (printable(note)) } }
            }
        }
    }
}

fn headline(report: &Report) -> Markup {
    let tile = |label: &str, figure: String, remark: String| {
        html! { div.card { dt { (label) } dd { strong { (figure) } span { (remark) } } } }
    };
    let about = if report.tokens_estimated { "about " } else { "" };
    let billed = format!("{about}{} tokens billed", format_tokens(report.billed_tokens));
    let requests = report.requests.saturating_add(report.subagent_requests);
    let compactions = report.sessions.iter().map(|session| session.compactions).sum();
    let rebills = report.files.iter().map(|file| file.counts.rebills).sum();
    let blind = report.sessions.iter().filter(|session| session.blind_edits > 0).count() as u64;
    html! {
        dl.tiles {
            (tile("Cost", words::cost(report.cost_usd), billed))
            (tile("Sessions", count(report.sessions.len() as u64), counted(requests, "request")))
            (tile("Re-bills", count(rebills), counted(compactions, "compaction")))
            (tile("Blind edits", count(report.blind_edits.len() as u64), format!("in {}", counted(blind, "session"))))
        }
    }
}

fn advice(report: &Report) -> Markup {
    let card = |advice: &Advice| {
        let (class, label) = match (advice.kind, advice.change_usd) {
            (Action::MoveToRoot, usd) => {
                ("keeps", usd.map(|usd| format!("costs {}", format_usd(usd))))
            }
            (_, usd) => ("saves", usd.map(|usd| format!("saves {}", format_usd(-usd)))),
        };
        html! {
            li.card {
                h3 { (advice.message) }
                @if let Some(label) = label { span.badge.(class) { (label) } }
                p { (advice.why) }
                p.sum { (advice.sum) }
            }
        }
    };
    let cards = html! { ul.advice { @for own in &report.advice { (card(own)) } } };
    html! {
        @if !report.advice.is_empty() {
            (section("What to change", "Each sum is what the change would have come to over this period.", cards))
        }
    }
}

/// A table whose rows after the first few are folded away.
fn table(headings: Markup, rows: &[Markup]) -> Markup {
    let (shown, rest) = rows.split_at(rows.len().min(ROWS_SHOWN));
    html! {
        div.card.table {
            div.scroll { table {
                thead { tr { (headings) } }
                tbody { @for row in shown { tr { (row) } } }
                tbody.rest { @for row in rest { tr { (row) } } }
            } }
            @if !rest.is_empty() {
                label.more { input type="checkbox"; " Show " (count(rest.len() as u64)) " more" }
            }
        }
    }
}

fn files(report: &Report) -> Markup {
    let dearest = report.files.first().map_or(0.0, |file| report.weight(file.spend));
    let row = |(rank, file): (usize, &FileRow)| {
        let width = percent_of(report.weight(file.spend), dearest);
        html! {
            th.file.(colour(rank)) scope="row" {
                (report.name(&file.path))
                span.bar style={ "width:" (width) } {}
            }
            @for cell in words::cells(file) { td.zero[cell == "0"] { (cell) } }
        }
    };
    let rows: Vec<_> = report.loaded().enumerate().map(row).collect();
    let headings = html! { th { "File" } @for heading in COLUMNS { th.number { (heading) } } };
    let about = "Every request pays again for every file in its context. A re-bill is a load after \
                 a session's first, and “in context” is the share of requests that carried the file.";
    let none = || html! { p.card.empty { "No instruction file was loaded." } };
    section("Cost by file", about, if rows.is_empty() { none() } else { table(headings, &rows) })
}

fn never_loaded(report: &Report) -> Markup {
    let row = |file: &FileRow| {
        let edits = file.counts.blind_edits;
        html! {
            th scope="row" { (report.name(&file.path)) }
            td { (format_tokens(file.tokens)) }
            td.zero[edits == 0] { (count(edits)) }
        }
    };
    let rows: Vec<_> = report.never_loaded().map(row).collect();
    let headings = html! { th { "File" } th.number { "Tokens" } th.number { "Blind edits" } };
    let about = "These cost nothing, and Claude saw none of them in this period.";
    html! { @if !rows.is_empty() { (section("Never loaded", about, table(headings, &rows))) } }
}

fn blind_edits(report: &Report) -> Markup {
    let rows = report.blind_edits.iter().take(MAX_BLIND_EDITS).map(|edit| {
        html! {
            th scope="row" { (report.name(&edit.path)) }
            td.words { (report.missing(edit)) }
            td { (words::local(edit.time, "%F %R")) }
        }
    });
    let rows: Vec<_> = rows.collect();
    let headings = html! { th { "Changed" } th { "Without" } th.number { "When" } };
    let mut about =
        "A file changed while instructions that govern it were not in context.".to_owned();
    if report.blind_edits.len() > rows.len() {
        about += &format!(" These are the latest {MAX_BLIND_EDITS}; --json lists all.");
    }
    html! { @if !rows.is_empty() { (section("Blind edits", &about, table(headings, &rows))) } }
}
