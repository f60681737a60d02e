//! Cost over time: a column for each day or run of days, stacked by file.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::parts::{COLOURS, colour, percent_of, section};
use crate::report::figures::Report;
use crate::ui::format::{format_tokens, format_usd};

const MAX_COLUMNS: i64 = 92;
/// A chart has at least this many columns, since one day alone would fill it.
const MIN_COLUMNS: i64 = 7;
const MAX_LABELS: usize = 7;
/// The axis is divided into this many steps.
const STEPS: u8 = 4;

/// One day, or one run of days.
struct Bar {
    start: Date,
    /// The cost of each of the dearest files, and last that of all the others.
    weights: [f64; COLOURS + 1],
}

impl Bar {
    fn total(&self) -> f64 {
        self.weights.iter().sum()
    }
}

/// What is needed to draw any one column.
struct Chart<'r> {
    report: &'r Report,
    /// The name for each of a column's weights.
    names: Vec<String>,
    /// The value at the top of the axis.
    top: f64,
    columns: Vec<Bar>,
}

/// The section with the chart, unless nothing was billed.
pub fn over_time(report: &Report) -> Markup {
    let Some((days_in_column, columns)) = columns(report) else { return html! {} };
    let highest = columns.iter().map(Bar::total).fold(0.0, f64::max);
    let step = round_up(highest / f64::from(STEPS));
    let mut names: Vec<_> =
        report.loaded().take(COLOURS).map(|file| report.name(&file.path)).collect();
    if report.loaded().count() > COLOURS {
        names.push("all others".to_owned());
    }
    let chart = Chart { report, names, top: step * f64::from(STEPS), columns };
    let card = html! {
        div.card.chart {
            div.plot {
                div.axis { @for tick in (0..=STEPS).rev() { span { (chart.amount(step * f64::from(tick))) } } }
                div.columns { @for index in 0..chart.columns.len() { (chart.column(index)) } }
            }
            p.legend { @for (rank, name) in chart.names.iter().enumerate() { span.key.(colour(rank)) { (name) } } }
        }
    };
    let unit = if report.cost_usd.is_some() { "Dollars" } else { "Billed tokens" };
    let span =
        if days_in_column == 1 { "day".to_owned() } else { format!("{days_in_column} days") };
    section("Cost over time", &format!("{unit} per {span}, by file."), card)
}

impl Chart<'_> {
    fn amount(&self, weight: f64) -> String {
        if self.report.cost_usd.is_some() {
            format_usd(weight)
        } else {
            format_tokens(weight as u64)
        }
    }

    /// One column with its tooltip, which opens to the left in the chart's later half.
    fn column(&self, index: usize) -> Markup {
        let column = &self.columns[index];
        let ranks: Vec<_> =
            (0..self.names.len()).filter(|rank| column.weights[*rank] > 0.0).collect();
        let has_label = index.is_multiple_of(self.columns.len().div_ceil(MAX_LABELS));
        html! {
            div.column.late[index * 2 >= self.columns.len()] {
                @for &rank in &ranks {
                    i.(colour(rank)) style={ "height:" (percent_of(column.weights[rank], self.top)) } {}
                }
                @if has_label { time { (column.start.strftime("%b %-d")) } }
                @if !ranks.is_empty() {
                    div.tip {
                        p { b { (column.start) } b { (self.amount(column.total())) } }
                        @for &rank in &ranks {
                            p { span.key.(colour(rank)) { (self.names[rank]) } span { (self.amount(column.weights[rank])) } }
                        }
                    }
                }
            }
        }
    }
}

/// The number of days in a column, and the columns, with those in which nothing was billed.
fn columns(report: &Report) -> Option<(i64, Vec<Bar>)> {
    let mut last = report.days.last()?.date;
    if report.since.is_some() {
        last = last.max(TimeZone::system().to_datetime(report.until).date());
    }
    let first = report.days.first()?.date.min(last.saturating_sub((MIN_COLUMNS - 1).days()));
    let span = days_between(first, last);
    // A long period gets columns of one or more whole weeks.
    let days_in_column = if span < MAX_COLUMNS { 1 } else { 7 * (span / (7 * MAX_COLUMNS) + 1) };
    let mut columns = Vec::new();
    for index in 0..=span / days_in_column {
        let start = first.saturating_add((index * days_in_column).days());
        columns.push(Bar { start, weights: Default::default() });
    }
    for (rank, file) in report.loaded().enumerate() {
        for (date, spend) in &file.days {
            let column = &mut columns[(days_between(first, *date) / days_in_column) as usize];
            column.weights[rank.min(COLOURS)] += report.weight(*spend);
        }
    }
    Some((days_in_column, columns))
}

fn days_between(first: Date, last: Date) -> i64 {
    last.duration_since(first).as_hours() / 24
}

/// The next round number, for an axis.
fn round_up(value: f64) -> f64 {
    // A logarithm would link the system's mathematics library, and every start would load it.
    let mut powers = (-4..=f64::MAX_10_EXP).map(|exponent| 10_f64.powi(exponent));
    let power = powers.find(|power| value < 10.0 * power).unwrap_or(1.0);
    let round = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].map(|factor| factor * power);
    round.into_iter().find(|candidate| *candidate >= value).unwrap_or(10.0 * power)
}
