//! Cost over time: a column for each day or run of days, stacked by file.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::{COLOURS, colour, percent_of, section};
use crate::report::figures::Report;
use crate::ui::format::{format_tokens, format_usd};

const MAX_COLUMNS: i64 = 92;
/// One day alone would be a slab.
const MIN_COLUMNS: i64 = 7;
const MAX_LABELS: usize = 7;

struct Column {
    start: Date,
    /// By the file's rank; the last is all the others.
    weights: [f64; COLOURS + 1],
}

impl Column {
    fn total(&self) -> f64 {
        self.weights.iter().sum()
    }
}

pub fn over_time(report: &Report) -> Markup {
    let Some((days, columns)) = columns(report) else { return html! {} };
    let amount = |weight: f64| match report.cost_usd {
        Some(_) => format_usd(weight),
        None => format_tokens(weight as u64),
    };
    let step = round_up(columns.iter().map(Column::total).fold(0.0, f64::max) / 4.0);
    let mut names: Vec<_> = report.loaded().take(COLOURS).map(|f| report.name(&f.path)).collect();
    if report.loaded().count() > COLOURS {
        names.push("all others".to_owned());
    }
    let label_every = columns.len().div_ceil(MAX_LABELS);
    let column = |index: usize, column: &Column| {
        let parts =
            || names.iter().zip(column.weights).enumerate().filter(|(_, (_, own))| *own > 0.0);
        html! {
            div.column.late[index * 2 >= columns.len()] {
                @for (rank, (_, weight)) in parts() {
                    i.(colour(rank)) style={ "height:" (percent_of(weight, step * 4.0)) } {}
                }
                @if index.is_multiple_of(label_every) { time { (column.start.strftime("%b %-d")) } }
                @if column.total() > 0.0 {
                    div.tip {
                        p { b { (column.start) } b { (amount(column.total())) } }
                        @for (rank, (name, weight)) in parts() {
                            p { span.key.(colour(rank)) { (name) } span { (amount(weight)) } }
                        }
                    }
                }
            }
        }
    };
    let chart = html! {
        div.card.chart {
            div.plot {
                div.axis { @for tick in (0..=4).rev() { span { (amount(step * f64::from(tick))) } } }
                div.columns { @for (index, own) in columns.iter().enumerate() { (column(index, own)) } }
            }
            p.legend { @for (rank, name) in names.iter().enumerate() { span.key.(colour(rank)) { (name) } } }
        }
    };
    let unit = if report.cost_usd.is_some() { "Dollars" } else { "Billed tokens" };
    let span = if days == 1 { "day".to_owned() } else { format!("{days} days") };
    section("Cost over time", &format!("{unit} per {span}, by file."), chart)
}

/// The days in a column, and the columns, quiet ones included.
fn columns(report: &Report) -> Option<(i64, Vec<Column>)> {
    let (earliest, latest) = (report.days.first()?.date, report.days.last()?.date);
    let date = |time| TimeZone::system().to_datetime(time).date();
    let last = report.since.map_or(latest, |_| date(report.until).max(latest));
    let first = earliest.min(last.saturating_sub((MIN_COLUMNS - 1).days()));
    let number = |date: Date| date.duration_since(first).as_hours() / 24;
    let days =
        if number(last) < MAX_COLUMNS { 1 } else { 7 * (number(last) / (7 * MAX_COLUMNS) + 1) };
    let empty = |index: i64| Column {
        start: first.saturating_add((index * days).days()),
        weights: Default::default(),
    };
    let mut columns: Vec<_> = (0..=number(last) / days).map(empty).collect();
    for (rank, file) in report.loaded().enumerate() {
        for (date, spend) in &file.days {
            let column = &mut columns[(number(*date) / days) as usize];
            column.weights[rank.min(COLOURS)] += report.weight(*spend);
        }
    }
    Some((days, columns))
}

/// The next round number, for an axis.
fn round_up(value: f64) -> f64 {
    let value = value.max(0.0001);
    let power = 10_f64.powf(value.log10().floor());
    let round = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].map(|factor| factor * power);
    round.into_iter().find(|round| *round >= value).unwrap_or(10.0 * power)
}
