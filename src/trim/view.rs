//! A replay in words and tables.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use super::replay::{Comparison, ReplayBasis, Side, UncoveredCause};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::table::Table;
use crate::ui::term::{plural, printable, short_path, shorten};

/// A list on the terminal ends after this many entries. JSON has them all.
const MAX_LISTED: usize = 10;
const MAX_QUOTED: usize = 70;

/// One sentence that says what was replayed.
pub fn replayed(check: &Comparison) -> String {
    let days = plural(check.days.round() as usize, "day");
    let edits = plural(check.edits, "edit");
    match check.replayed {
        ReplayBasis::Sessions => {
            let requests = plural(check.requests as usize, "request");
            format!(
                "Replayed {} over {days}: {requests}, {edits}.",
                plural(check.replayed_count, "session")
            )
        }
        ReplayBasis::Commits => format!(
            "Replayed {} over {days}, each as a session that touches its files: {edits}.\n\
             Real sessions make more requests, so the dollars only show the proportion.",
            plural(check.replayed_count, "commit")
        ),
        ReplayBasis::Nothing => {
            "There is no session or commit to replay, so only the launch is compared.".into()
        }
    }
}

/// What one action saves and risks, in a few lines.
pub fn consequences(check: &Comparison) -> Vec<String> {
    let mut saving = amount(check.tokens_saved(), "at launch");
    if let Some(billed) = check.billed_tokens_saved() {
        saving += &format!("; {}", amount(billed, "in the replay").to_lowercase());
    }
    if let Some(usd) = check.usd_saved() {
        saving += &format!(" ({})", format_usd(usd.abs()));
    }
    let mut lines = vec![saving + "."];
    let covered =
        check.before.uncovered_edits.len().saturating_sub(check.after.uncovered_edits.len());
    if covered > 0 {
        lines.push(format!("{} would have had the text, and did not.", plural(covered, "edit")));
    }
    if check.replayed != ReplayBasis::Nothing {
        lines.push(newly_uncovered(check));
    }
    lines
}

/// The figures before and after, and what the change loses.
pub fn show_comparison(out: &mut impl Write, check: &Comparison, root: &Path) -> io::Result<()> {
    let mut table = Table::new(&["", ">Before", ">After", ">Change"]);
    add_row(&mut table, check, "Launch tokens", |side| Some(side.launch_tokens as f64), tokens);
    if check.before.listing_tokens + check.after.listing_tokens > 0 {
        add_row(
            &mut table,
            check,
            "Skill listing",
            |side| Some(side.listing_tokens as f64),
            tokens,
        );
    }
    add_row(&mut table, check, "Billed tokens", |side| Some(side.billed_tokens? as f64), tokens);
    add_row(&mut table, check, "Cost", |side| side.cost_usd, format_usd);
    add_row(&mut table, check, "Cost a month", |side| side.monthly_cost_usd, format_usd);
    if check.replayed != ReplayBasis::Nothing {
        let counts = [&check.before, &check.after].map(|side| side.uncovered_edits.len());
        let change = format!("{:+}", counts[1] as i64 - counts[0] as i64);
        table.row(["Uncovered edits".into(), counts[0].to_string(), counts[1].to_string(), change]);
    }
    writeln!(out)?;
    table.write(out)?;
    show_losses(out, check, root)?;
    if check.unpriced_requests > 0 {
        let requests = plural(check.unpriced_requests as usize, "request");
        writeln!(out, "\nThe cost leaves out {requests} with no known usage or price.")?;
    }
    if let Some(first) = check.left_out.first() {
        let sessions = plural(check.left_out.len(), "session");
        writeln!(out, "\n{sessions} could not be replayed, such as {}.", printable(first))?;
    }
    Ok(())
}

fn show_losses(out: &mut impl Write, check: &Comparison, root: &Path) -> io::Result<()> {
    let short = |path: &String| short_path(Path::new(path), root);
    let edits: Vec<_> = check.newly_uncovered().collect();
    if check.replayed != ReplayBasis::Nothing {
        writeln!(out, "\n{}", newly_uncovered(check))?;
    }
    for edit in edits.iter().rev().take(MAX_LISTED) {
        let missing: Vec<_> = edit.missing.iter().map(short).collect();
        let day = edit.time.strftime("%Y-%m-%d");
        writeln!(
            out,
            "  {day}  {}  ({}) without {}",
            short(&edit.path),
            cause(edit.cause),
            missing.join(", ")
        )?;
    }
    show_rest(out, edits.len())?;
    // Without this line, the table's count of uncovered edits could rise with no explanation.
    let never_covered = check.after.uncovered_edits.len() - edits.len();
    if never_covered > check.before.uncovered_edits.len() {
        let edits = plural(never_covered, "edit");
        writeln!(out, "{edits} would go without text that was not in context before either.")?;
    }
    if check.out_of_scope_edits > 0 {
        let edits = plural(check.out_of_scope_edits, "edit");
        writeln!(out, "{edits} would go without text that is now scoped to other files.")?;
    }
    if check.loads_nowhere.is_empty() {
        return writeln!(out, "Every paragraph still loads somewhere.");
    }
    writeln!(out, "\n{} would load nowhere:", plural(check.loads_nowhere.len(), "paragraph"))?;
    for lost in check.loads_nowhere.iter().take(MAX_LISTED) {
        writeln!(
            out,
            "  {}: {}",
            short(&lost.path),
            shorten(&printable(&lost.text), MAX_QUOTED, "…")
        )?;
    }
    show_rest(out, check.loads_nowhere.len())
}

fn show_rest(out: &mut impl Write, count: usize) -> io::Result<()> {
    if count > MAX_LISTED {
        writeln!(out, "  and {} more, which --json lists", count - MAX_LISTED)?;
    }
    Ok(())
}

fn add_row(
    table: &mut Table,
    check: &Comparison,
    label: &str,
    figure: fn(&Side) -> Option<f64>,
    format: fn(f64) -> String,
) {
    let (Some(before), Some(after)) = (figure(&check.before), figure(&check.after)) else { return };
    let change = if before > 0.0 {
        format!("{:+.0}%", (after / before - 1.0) * 100.0)
    } else {
        String::new()
    };
    table.row([label.to_owned(), format(before), format(after), change]);
}

fn tokens(count: f64) -> String {
    format_tokens(count as u64)
}

fn amount(saved: i64, place: &str) -> String {
    let verb = if saved < 0 { "Adds" } else { "Saves" };
    format!("{verb} {} tokens {place}", format_tokens(saved.unsigned_abs()))
}

fn newly_uncovered(check: &Comparison) -> String {
    let mut counts: BTreeMap<UncoveredCause, usize> = BTreeMap::new();
    check.newly_uncovered().for_each(|edit| *counts.entry(edit.cause).or_default() += 1);
    if counts.is_empty() {
        return "No edit would go without text that it had and that is meant for it.".to_owned();
    }
    let causes: Vec<_> =
        counts.iter().map(|(reason, count)| format!("{}: {count}", cause(*reason))).collect();
    let count: usize = counts.values().sum();
    format!(
        "{count} of {} would lose text that is meant for the file ({}).",
        plural(check.edits, "edit"),
        causes.join(", ")
    )
}

fn cause(cause: UncoveredCause) -> &'static str {
    match cause {
        UncoveredCause::NewFile => "new file",
        UncoveredCause::ShellEdit => "shell edit",
        UncoveredCause::Compaction => "dropped at compaction",
        UncoveredCause::NotRead => "not read first",
        UncoveredCause::LoadsNowhere => "loads nowhere",
    }
}
