//! The page's tables. One that has no rows is left out.

use maud::{Markup, html};

use super::parts::{colour, percent_of, section, table};
use crate::report::figures::Report;
use crate::report::labels::{self, FILE_COLUMNS, ITEM_COLUMNS, OWNER_COLUMNS};
use crate::report::spend::Spend;
use crate::ui::format::{format_count, format_tokens, local_time};
use crate::ui::term::printable;

const MAX_BLIND_EDITS: usize = 500;

/// A row that is ranked by its cost, and has a bar for that under its name.
struct CostRow {
    name: String,
    remark: Option<String>,
    spend: Spend,
    cells: Vec<String>,
}

/// What each instruction file cost.
pub fn files(report: &Report) -> Markup {
    let title = "Cost by file";
    let about = "Every request pays again for every file in its context. A re-bill is a load after \
                 a session's first, and “in context” is the share of requests that carried the file.";
    if report.loaded().next().is_none() {
        return section(title, about, html! { p.card.empty { "No instruction file was loaded." } });
    }
    let rows = report.loaded().map(|file| CostRow {
        name: report.name(&file.path),
        remark: None,
        spend: file.spend,
        cells: labels::file_cells(file).into(),
    });
    section(title, about, cost_table(report, "File", &FILE_COLUMNS, rows.collect()))
}

/// What the files and items of each owner cost.
pub fn owners(report: &Report) -> Markup {
    if report.items.is_empty() {
        return html! {};
    }
    let rows = report.owners.iter().map(|owner| CostRow {
        name: printable(&owner.owner).into_owned(),
        remark: None,
        spend: owner.spend,
        cells: report.owner_cells(owner).into(),
    });
    let about = "All injected text, the files included, by whom to ask for a change. “Never used” is \
                 the part of an owner's cost that went on skills, agents and tools that nobody called.";
    section("Cost by owner", about, cost_table(report, "Owner", &OWNER_COLUMNS, rows.collect()))
}

/// What each item cost that is neither built in nor unused.
pub fn items(report: &Report) -> Markup {
    let used = report.added_items().filter(|item| !item.never_used);
    let rows = used.map(|item| CostRow {
        name: labels::item_name(item),
        remark: Some(printable(&item.owner).into_owned()),
        spend: item.spend,
        cells: labels::item_cells(item).into(),
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return html! {};
    }
    let about = "The skills, hooks, agents and tools that were used, without the client's own. A \
                 repeat is a run of a hook that printed the same text as the run before.";
    section("Cost by item", about, cost_table(report, "Item", &ITEM_COLUMNS, rows))
}

/// The items that requests carried for nothing, each with its remedy.
pub fn never_used(report: &Report) -> Markup {
    let rows = report.never_used().map(|item| {
        html! {
            th scope="row" { (labels::item_name(item)) " " span.owner { (printable(&item.owner)) } }
            td.words { (printable(item.remedy.as_deref().unwrap_or(""))) }
            td { (format_tokens(item.tokens)) }
            td { (format_count(item.spend.requests)) }
            td { (labels::cost(item.spend.usd)) }
        }
    });
    let headings =
        html! { th { "Item" } th { "To end the cost" } (figures(&["Tokens", "Requests", "Cost"])) };
    let about = "Requests offered these to Claude, and nobody used them in this period.";
    unless_empty("Listed and never used", about, headings, rows.collect())
}

/// The instruction files on disk that no session had.
pub fn never_loaded(report: &Report) -> Markup {
    let rows = report.never_loaded().map(|file| {
        html! {
            th scope="row" { (report.name(&file.path)) }
            td { (format_tokens(file.tokens)) }
            td.zero[file.counts.blind_edits == 0] { (format_count(file.counts.blind_edits)) }
        }
    });
    let headings = html! { th { "File" } (figures(&["Tokens", "Blind edits"])) };
    let about = "These cost nothing, and Claude saw none of them in this period.";
    unless_empty("Never loaded", about, headings, rows.collect())
}

/// The latest blind edits.
pub fn blind_edits(report: &Report) -> Markup {
    let rows = report.blind_edits.iter().take(MAX_BLIND_EDITS).map(|edit| {
        html! {
            th scope="row" { (report.name(&edit.path)) }
            td.words { (report.missing(edit)) }
            td { (local_time(edit.time, "%F %R")) }
        }
    });
    let headings = html! { th { "Changed" } th { "Without" } (figures(&["When"])) };
    let mut about =
        "A file changed while instructions that govern it were not in context.".to_owned();
    if report.blind_edits.len() > MAX_BLIND_EDITS {
        about += &format!(" These are the latest {MAX_BLIND_EDITS}; --json lists all.");
    }
    unless_empty("Blind edits", &about, headings, rows.collect())
}

/// A table of rows that come with the dearest first.
fn cost_table(report: &Report, subject: &str, columns: &[&str], rows: Vec<CostRow>) -> Markup {
    let dearest = rows.first().map_or(0.0, |row| report.weight(row.spend));
    let rows = rows.iter().enumerate().map(|(rank, row)| {
        html! {
            th.ranked.(colour(rank)) scope="row" {
                (row.name)
                @if let Some(remark) = &row.remark { " " span.owner { (remark) } }
                span.bar style={ "width:" (percent_of(report.weight(row.spend), dearest)) } {}
            }
            @for cell in &row.cells { td.zero[["0", "0%", "-"].contains(&cell.as_str())] { (cell) } }
        }
    });
    table(html! { th { (subject) } (figures(columns)) }, &rows.collect::<Vec<_>>())
}

/// The headings of columns of figures.
fn figures(headings: &[&str]) -> Markup {
    html! { @for heading in headings { th.number { (heading) } } }
}

fn unless_empty(title: &str, about: &str, headings: Markup, rows: Vec<Markup>) -> Markup {
    html! { @if !rows.is_empty() { (section(title, about, table(headings, &rows))) } }
}
