//! Phase 4: what was done, and the checks.

use std::io::{self, Write};

use super::{BOLD, GREEN, RED, YELLOW, phase, say, styled};
use crate::dream::report::{Awaiting, Report};
use crate::dream::signal::words::clip;
use crate::dream::store::{Restored, Snapshot};
use crate::ui::term::{plural, printable};

const FAILURES_SHOWN: usize = 5;

pub fn report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    phase(out, "4. Execute")?;
    for action in &report.actions {
        say(out, &format!("{:<6} {}: {}", action.kind, action.file, action.why))?;
        action.moved.iter().try_for_each(|line| styled(out, YELLOW, &format!("       {line}")))?;
    }
    if report.actions.is_empty() {
        say(out, "Nothing to do.")?;
    }
    writeln!(out)?;
    let merged: Vec<_> = report
        .merged
        .iter()
        .map(|merged| format!("{} into {}", merged.file, merged.into))
        .collect();
    let lists = [
        ("Modified", &report.modified),
        ("Created", &report.created),
        ("Deleted", &report.deleted),
        ("Merged", &merged),
    ];
    for (label, names) in lists {
        say(
            out,
            &format!(
                "{label:<9} {}",
                if names.is_empty() { "none".into() } else { names.join(", ") }
            ),
        )?;
    }
    let (before, after) = (&report.before, &report.after);
    say(out, &format!("Lines     {} before, {} after", before.lines, after.lines))?;
    say(
        out,
        &format!(
            "Index     {} and {} UTF-16 units, from {} and {}",
            plural(after.index.lines, "line"),
            after.index.units,
            before.index.lines,
            before.index.units
        ),
    )?;
    if let Some(snapshot) = &report.snapshot {
        say(out, &format!("Snapshot  {} (`inctx dream undo` restores it)", snapshot.display()))?;
    }
    say(out, &format!("Next run  {}", report.next_run))?;
    writeln!(out)?;
    for check in &report.checks {
        let (style, verdict) = if check.pass {
            (GREEN, "pass")
        } else if check.caused_by_apply {
            (RED, "FAIL")
        } else {
            (YELLOW, "open")
        };
        writeln!(out, "{style}{verdict}{style:#}  {}", check.name)?;
        for failure in check.failures.iter().take(FAILURES_SHOWN) {
            writeln!(out, "        {}", printable(failure))?;
        }
        if check.failures.len() > FAILURES_SHOWN {
            writeln!(out, "        and {} more", check.failures.len() - FAILURES_SHOWN)?;
        }
    }
    awaiting(out, &report.awaiting)
}

fn awaiting(out: &mut impl Write, actions: &[Awaiting]) -> io::Result<()> {
    if actions.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    styled(out, BOLD, &format!("Awaiting your approval: {}", plural(actions.len(), "action")))?;
    for Awaiting { id, kind, file, why } in actions {
        say(out, &format!("  {id}  {:<6} {file}: {}", kind.name(), clip(why, 90)))?;
    }
    say(
        out,
        "`inctx dream plan` shows their diffs, and `inctx dream apply --yes --only ID` takes one.",
    )
}

pub fn undoing(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    say(out, &format!("To undo the dream of {}:", snapshot.taken.strftime("%Y-%m-%d %H:%M UTC")))?;
    for record in &snapshot.files {
        say(
            out,
            &format!(
                "  {} {}",
                if record.before.is_some() { "restore" } else { "remove " },
                record.name
            ),
        )?;
    }
    Ok(())
}

pub fn left(out: &mut impl Write, restored: &Restored) -> io::Result<()> {
    if restored.left.is_empty() {
        return Ok(());
    }
    let (names, old) = (restored.left.join(", "), restored.snapshot.path.join("files"));
    styled(
        out,
        YELLOW,
        &format!(
            "Changed meanwhile, and left as they are: {names}. Their old text is in {}.",
            old.display()
        ),
    )
}
