//! Phase 3: the plan.

use std::io::{self, Write};

use super::{BOLD, GREEN, YELLOW, phase, say};
use crate::dream::memory::Memory;
use crate::dream::plan::Action;
use crate::dream::report::{Forecast, Totals};
use crate::git::Checkout;
use crate::ui::table::Table;
use crate::ui::term::{self, plural, printable};

pub fn opening(out: &mut impl Write, memory: &Memory, actions: &[&Action]) -> io::Result<()> {
    phase(out, "3. Plan")?;
    if actions.is_empty() {
        return say(out, "Nothing to do.");
    }
    let safe = actions.iter().filter(|action| action.safe).count();
    say(out, &format!("{}, {safe} of them safe.", plural(actions.len(), "action")))?;
    say(
        out,
        match Checkout::find(&memory.dir) {
            None => {
                "Memory is not in git. An apply first takes a snapshot, which `inctx dream undo` restores."
            }
            Some(_) => {
                "Memory is not in git unless you commit it. An apply first takes a snapshot, which `inctx dream undo` restores."
            }
        },
    )
}

/// `diff` is the action's own, or that of the index after the actions approved so far.
pub fn action(out: &mut impl Write, number: usize, action: &Action, diff: &str) -> io::Result<()> {
    let (style, grade) =
        if action.safe { (GREEN, "safe") } else { (YELLOW, "needs your approval") };
    let (label, file, id) = (action.label(), printable(&action.file), &action.id);
    writeln!(out, "\n{BOLD}{number}. {label} {file}{BOLD:#}  id {id}  {style}{grade}{style:#}")?;
    for line in [&action.why].into_iter().chain(&action.details) {
        say(out, &format!("   {line}"))?;
    }
    term::write_unified(out, diff)
}

pub fn forecast(out: &mut impl Write, forecast: &Forecast) -> io::Result<()> {
    let mut table = Table::new(&["Lines", ">Before", ">After safe", ">After all"]);
    let cell = |lines: &Option<usize>| lines.map_or("-".into(), |lines| lines.to_string());
    for (name, lines) in &forecast.files {
        table.row([name.clone()].into_iter().chain(lines.iter().map(cell)));
    }
    let mut total = |label: &str, figure: fn(&Totals) -> usize| {
        let figures = [&forecast.before, &forecast.after_safe, &forecast.after_all].map(figure);
        table
            .styled_row(BOLD, [label.to_owned()].into_iter().chain(figures.map(|n| n.to_string())));
    };
    total("All files", |totals| totals.lines);
    total("Number of notes", |totals| totals.notes);
    total("Index in UTF-16 units", |totals| totals.index.units);
    writeln!(out)?;
    table.write(out)
}

pub fn how_to_apply(out: &mut impl Write, actions: &[&Action]) -> io::Result<()> {
    writeln!(out)?;
    say(out, "Nothing was changed. `inctx dream` asks about each action on a terminal.")?;
    if actions.iter().any(|action| action.safe) {
        say(out, "  inctx dream apply --yes                       takes the safe ones")?;
    }
    let example = actions.iter().find(|action| !action.safe).or(actions.first());
    example.map_or(Ok(()), |action| {
        say(
            out,
            &format!("  inctx dream apply --yes --only {}   takes those that you name", action.id),
        )
    })
}
