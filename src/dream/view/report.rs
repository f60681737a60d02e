//! Prints phase 4: what was done, the checks, and what awaits approval.

use std::io::{self, Write};

use super::{BOLD, GREEN, RED, YELLOW, phase_title, say, say_in};
use crate::dream::checks::ApplyCheck;
use crate::dream::report::{ApplyReport, AwaitingAction, MergedNote};
use crate::dream::signal::vocabulary::clip;
use crate::sys::paths;
use crate::ui::term::plural;

const FAILURES_SHOWN: usize = 5;

/// Prints the whole report.
pub fn show(out: &mut impl Write, report: &ApplyReport) -> io::Result<()> {
    phase_title(out, "4. Execute")?;
    for action in &report.actions {
        say(out, &format!("{:<6} {}: {}", action.kind, action.file, action.why))?;
        for line in &action.moved {
            say_in(out, YELLOW, &format!("       {line}"))?;
        }
    }
    if report.actions.is_empty() {
        writeln!(out, "Nothing to do.")?;
    }
    writeln!(out)?;
    summary(out, report)?;
    writeln!(out)?;
    for result in &report.checks {
        check(out, result)?;
    }
    awaiting(out, &report.awaiting)
}

fn summary(out: &mut impl Write, report: &ApplyReport) -> io::Result<()> {
    let merged: Vec<_> = report
        .merged
        .iter()
        .map(|MergedNote { file, into }| format!("{file} into {into}"))
        .collect();
    for (label, names) in [
        ("Modified", &report.modified),
        ("Created", &report.created),
        ("Deleted", &report.deleted),
        ("Merged", &merged),
    ] {
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        say(out, &format!("{label:<9} {names}"))?;
    }
    let ApplyReport { before, after, .. } = report;
    writeln!(out, "Lines     {} before, {} after", before.lines, after.lines)?;
    let now =
        format!("{} and {} UTF-16 units", plural(after.index.lines, "line"), after.index.units);
    writeln!(out, "Index     {now}, from {} and {}", before.index.lines, before.index.units)?;
    if let Some(snapshot) = &report.snapshot {
        say(
            out,
            &format!("Snapshot  {} (`inctx dream undo` restores it)", paths::spell(snapshot)),
        )?;
    }
    writeln!(out, "Next run  {}", report.next_run)
}

fn check(out: &mut impl Write, check: &ApplyCheck) -> io::Result<()> {
    let (style, verdict) = if check.pass {
        (GREEN, "pass")
    } else if check.caused_by_apply {
        (RED, "FAIL")
    } else {
        (YELLOW, "open")
    };
    writeln!(out, "{style}{verdict}{style:#}  {}", check.name)?;
    for failure in check.failures.iter().take(FAILURES_SHOWN) {
        say(out, &format!("        {failure}"))?;
    }
    if check.failures.len() > FAILURES_SHOWN {
        writeln!(out, "        and {} more", check.failures.len() - FAILURES_SHOWN)?;
    }
    Ok(())
}

fn awaiting(out: &mut impl Write, actions: &[AwaitingAction]) -> io::Result<()> {
    if actions.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    say_in(out, BOLD, &format!("Awaiting your approval: {}", plural(actions.len(), "action")))?;
    for AwaitingAction { id, kind, file, why } in actions {
        say(out, &format!("  {id}  {kind:<6} {file}: {}", clip(why, 90)))?;
    }
    writeln!(
        out,
        "`inctx dream plan` shows their diffs, and `inctx dream apply --yes --only ID` takes one."
    )
}
