//! The report for a person: what can be believed first, and the inventory last.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::AnsiColor;

use super::style::{BOLD, TITLE, colour, heading};
use super::{excerpt, inventory, summary};
use crate::audit::actions::{self, NextStep};
use crate::audit::assessment::Audit;
use crate::audit::finding::{Finding, Severity};
use crate::client::plugins::HOW_TO_GET_A_SKILL;
use crate::sys::paths;
use crate::ui::term::printable;

/// So many actions stand on the first screen.
const FIRST_ACTIONS: usize = 3;

const HOW_TO_START: &str = "\
To start one, run `/init` in Claude Code, or create a CLAUDE.md of 50–80 lines:
what the project is, its build and test commands, and what the code does not show.";

const OFFER_OF_THE_SKILL: &str =
    "Claude can make the edits that need judgement, with the skill `/inctx:audit`.";

/// Writes the whole report for the terminal.
pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    let project = &audit.project;
    if project.instruction_files().is_empty() && audit.base.is_none() {
        writeln!(out, "No instruction files load in {}.", printable(&paths::spell(&project.dir)))?;
        writeln!(out, "{HOW_TO_START}")?;
        return if audit.findings.is_empty() { Ok(()) } else { findings(audit, out) };
    }
    write_summary(audit, out)?;
    let actions = actions::recommended(audit);
    let (first, further) = actions.split_at(actions.len().min(FIRST_ACTIONS));
    write_actions(out, "Recommended actions", first, 1)?;
    findings(audit, out)?;
    write_actions(out, "Further actions", further, FIRST_ACTIONS + 1)?;
    if audit.base.is_some() {
        return Ok(());
    }
    if audit.findings.iter().any(|finding| finding.edit.is_none()) {
        writeln!(out, "\n{OFFER_OF_THE_SKILL} {HOW_TO_GET_A_SKILL}")?;
    }
    inventory::write(audit, out)
}

fn write_summary(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{TITLE}Summary{TITLE:#}")?;
    for (label, text) in summary::lines(audit) {
        writeln!(out, "{label:<13}{}", printable(&text))?;
    }
    let score = audit.score();
    let style = match score.points {
        80.. => AnsiColor::Green.on_default(),
        50.. => colour(Severity::Warning),
        _ => colour(Severity::Error),
    };
    let health = format!("{style}{} {}{style:#}", score.bar(), score.health());
    writeln!(out, "Score        {} / 100  {health}, {}", score.points, summary::losses(audit))
}

fn write_actions(
    out: &mut impl Write,
    title: &str,
    actions: &[NextStep],
    first_number: usize,
) -> io::Result<()> {
    if !actions.is_empty() {
        heading(out, title)?;
    }
    for (NextStep { gain, action }, number) in actions.iter().zip(first_number..) {
        writeln!(out, "{number:>2}. {BOLD}+{gain:<3}{BOLD:#} {}", printable(action))?;
    }
    Ok(())
}

fn findings(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, if audit.base.is_some() { "New findings" } else { "Findings" })?;
    let mut blocks = Vec::new();
    let mut sizes_by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in audit.new_findings() {
        if finding.is_size() {
            sizes_by_rule.entry(finding.rule).or_default().push(finding);
        } else {
            blocks.push(excerpt::render(&audit.project, finding));
        }
    }
    blocks.extend(sizes_by_rule.values().map(|sizes| size_block(sizes)));
    if blocks.is_empty() {
        return writeln!(out, "None.");
    }
    writeln!(out, "{}", blocks.join("\n\n"))
}

/// The findings of one size rule, a line each, with their one fix.
fn size_block(findings: &[&Finding]) -> String {
    let mut block = format!("{BOLD}{}{BOLD:#}\n", findings[0].rule);
    for finding in findings {
        let style = colour(finding.severity);
        let symbol = finding.severity.symbol();
        block += &format!("  {style}{symbol:<2}{style:#} {}\n", printable(&finding.message));
    }
    block + "  = fix: " + &printable(&findings[0].fix)
}
