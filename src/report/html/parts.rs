//! The pieces from which the page's sections are built.

use maud::{Markup, html};

use crate::ui::format::format_count;

/// This many of the dearest rows have a colour each, and the rest share one.
pub const COLOURS: usize = 6;
/// A table folds away the rows after this many.
const ROWS_SHOWN: usize = 12;

/// A part of the page, with its title and a sentence about it.
pub fn section(title: &str, about: &str, content: Markup) -> Markup {
    html! { section { h2 { (title) } p.about { (about) } (content) } }
}

/// The class that gives the row of this rank its colour.
pub fn colour(rank: usize) -> String {
    format!("c{}", rank.min(COLOURS))
}

/// A length for CSS.
pub fn percent_of(part: f64, whole: f64) -> String {
    format!("{:.2}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
}

/// A table whose rows after the first few are folded away.
pub fn table(headings: Markup, rows: &[Markup]) -> Markup {
    let (shown, rest) = rows.split_at(rows.len().min(ROWS_SHOWN));
    html! {
        div.card.table {
            div.scroll { table {
                thead { tr { (headings) } }
                tbody { @for row in shown { tr { (row) } } }
                tbody.rest { @for row in rest { tr { (row) } } }
            } }
            @if !rest.is_empty() {
                label.more { input type="checkbox"; " Show " (format_count(rest.len() as u64)) " more" }
            }
        }
    }
}
