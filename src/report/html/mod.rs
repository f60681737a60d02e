//! The report as one page: no script, and nothing fetched. `maud` escapes all that is put in it.

mod chart;
mod parts;
mod sessions;
mod tables;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::{Advice, AdviceKind, Report};
use super::labels::{self, ESTIMATE, counted};
use crate::session::many::LeftOut;
use crate::sys::error::Hint;
use crate::sys::{paths, write};
use crate::ui::format::{format_count, format_usd, local_time};
use crate::ui::term::printable;

/// The browser is told to fetch and run nothing, should any markup get past the escaping.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl Report {
    /// Writes the page to this file.
    pub fn save_html(&self, path: &Path) -> Result<()> {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")) && path.exists()
        {
            return Err(anyhow!("the page would overwrite {}", paths::spell(path)))
                .hint("--html names the file to write, such as report.html.");
        }
        let page = page(self).into_string();
        // A pipe or a device is written to, and never replaced.
        let is_special = path.metadata().is_ok_and(|file| !file.is_file());
        let saved = if is_special {
            std::fs::write(path, page)
        } else {
            write::replace(path, page.as_bytes())
        };
        saved
            .map_err(|error| std::io::Error::from(error.kind()))
            .with_context(|| format!("cannot write {}", paths::spell(path)))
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
                    h1 { "Instructions in " span { (report.subject()) } }
                }
                main {
                    (notes(report))
                    @if report.sessions.is_empty() {
                        p.card.empty { (report.nothing_found()) }
                    } @else {
                        (headline(report))
                        (advice(report))
                        (tables::files(report))
                        (chart::over_time(report))
                        (tables::owners(report))
                        (tables::items(report))
                        (tables::never_used(report))
                        (tables::never_loaded(report))
                        (tables::blind_edits(report))
                        (sessions::all(report))
                    }
                }
                footer {
                    "Cost is " (ESTIMATE) ". On a subscription it is the API equivalent. "
                    "Written by inctx " (env!("CARGO_PKG_VERSION")) " on "
                    (local_time(report.until, "%F at %R")) "."
                }
            }
        }
    }
}

fn notes(report: &Report) -> Markup {
    html! {
        @if !report.left_out.is_empty() || !report.notes.is_empty() {
            ul.notes {
                @for LeftOut { session_id, why } in &report.left_out {
                    li { (printable(&format!("The session {session_id} is left out: {why}."))) }
                }
                @for note in &report.notes { li { (printable(note)) } }
            }
        }
    }
}

fn headline(report: &Report) -> Markup {
    let requests = report.requests.saturating_add(report.subagent_requests);
    let compactions = report.sessions.iter().map(|session| session.compactions).sum();
    let rebills = report.files.iter().map(|file| file.counts.rebills).sum();
    let blind_sessions = report.sessions.iter().filter(|session| session.blind_edits > 0).count();
    html! {
        dl.tiles {
            (tile("Instruction files", labels::cost(report.cost_usd), report.total_tokens(report.billed_tokens)))
            @if !report.items.is_empty() {
                (tile("All injected text", labels::cost(report.injected_cost_usd), report.total_tokens(report.injected_billed_tokens)))
            }
            (tile("Sessions", format_count(report.sessions.len() as u64), counted(requests, "request")))
            (tile("Re-bills", format_count(rebills), counted(compactions, "compaction")))
            (tile("Blind edits", format_count(report.blind_edits.len() as u64), format!("in {}", counted(blind_sessions as u64, "session"))))
        }
    }
}

fn tile(label: &str, figure: String, remark: String) -> Markup {
    html! { div.card { dt { (label) } dd { strong { (figure) } span { (remark) } } } }
}

fn advice(report: &Report) -> Markup {
    if report.advice.is_empty() {
        return html! {};
    }
    let cards = html! { ul.advice { @for advice in &report.advice { (advice_card(advice)) } } };
    let about = "Each sum is what the change would have come to over this period.";
    parts::section("What to change", about, cards)
}

fn advice_card(advice: &Advice) -> Markup {
    html! {
        li.card {
            h3 { (printable(&advice.message)) }
            @if let Some(usd) = advice.change_usd {
                @if advice.kind == AdviceKind::MoveToRoot {
                    span.badge.keeps { "costs " (format_usd(usd)) }
                } @else {
                    span.badge.saves { "saves " (format_usd(-usd)) }
                }
            }
            @for paragraph in labels::paragraphs(advice) { p.sum[paragraph == advice.sum] { (paragraph) } }
        }
    }
}
