//! Phases 1 and 2: orient and signal.

use std::io::{self, Write};

use super::{BOLD, DIM, PLAIN, YELLOW, phase, say, styled};
use crate::dream::memory::INDEX;
use crate::dream::memory::note::{LONG_LINES, SHORT_LINES};
use crate::dream::signal::redundancy::Likeness;
use crate::dream::signal::words::clip;
use crate::dream::survey::{FileSurvey, Signals, Size, Survey};
use crate::ui::table::Table;
use crate::ui::term::plural;

const QUOTED: usize = 70;

pub fn orient(out: &mut impl Write, survey: &Survey) -> io::Result<()> {
    say(out, &format!("Memory      {}", survey.dir.display()))?;
    say(out, &format!("Project     {}", survey.project.display()))?;
    say(
        out,
        &format!(
            "Last dream  {}",
            survey.last_dream.map_or("never".into(), |time| time.to_string())
        ),
    )?;
    phase(out, "1. Orient")?;
    let mut table = Table::new(&["File", ">Lines", "Type", "Modified", "Staleness", "Indexed"]);
    for file in &survey.files {
        let indexed = match &file.hub {
            Some(hub) => format!("through {hub}"),
            None => (if file.in_index { "yes" } else { "no" }).into(),
        };
        let kind = clip(file.kind.as_deref().unwrap_or("-"), 16);
        let cells = [
            file.name.clone(),
            file.lines.to_string(),
            kind,
            file.modified.to_string(),
            file.staleness.to_string(),
            indexed,
        ];
        table.styled_row(if file.in_index { PLAIN } else { YELLOW }, cells);
    }
    if !survey.files.is_empty() {
        table.write(out)?;
        writeln!(out)?;
    }
    say(
        out,
        &format!(
            "Total     {}, {} with the index",
            plural(survey.notes, "note"),
            plural(survey.lines, "line")
        ),
    )?;
    let index = &survey.index;
    let size = format!(
        "{} of {} lines, {} of {} UTF-16 units",
        index.size.lines, index.max_lines, index.size.units, index.max_units
    );
    say(
        out,
        &format!("Index     {}", if index.exists { size } else { format!("there is no {INDEX}") }),
    )?;
    for lost in &index.never_loaded {
        styled(
            out,
            YELLOW,
            &format!("  never loads, line {}: {}", lost.line, clip(&lost.text, 110)),
        )?;
    }
    for (label, names, meaning) in [
        ("Orphans ", &survey.orphans, "nothing leads to them"),
        ("Phantoms", &survey.phantoms, "indexed, but gone"),
    ] {
        match names.as_slice() {
            [] => say(out, &format!("{label}  none"))?,
            _ => styled(out, YELLOW, &format!("{label}  {} ({meaning})", names.join(", ")))?,
        }
    }
    Ok(())
}

pub fn signal(out: &mut impl Write, survey: &Survey) -> io::Result<()> {
    phase(out, "2. Signal")?;
    let of_index = evidence(&survey.index.signals);
    if !of_index.is_empty() {
        styled(out, BOLD, INDEX)?;
        of_index.iter().try_for_each(|line| say(out, &format!("  {line}")))?;
    }
    for file in &survey.files {
        let lines = [of_size_and_age(file), evidence(&file.signals)].concat();
        let style = if file.staleness.is_prunable() || !lines.is_empty() { BOLD } else { DIM };
        styled(out, style, &format!("{}: {}, {}", file.name, file.staleness, file.staleness_why))?;
        lines.iter().try_for_each(|line| say(out, &format!("  {line}")))?;
    }
    if survey.files.is_empty() && of_index.is_empty() {
        say(out, "There are no notes.")?;
    }
    Ok(())
}

fn of_size_and_age(file: &FileSurvey) -> Vec<String> {
    let size = file.size.map(|size| match size {
        Size::Short => format!("under {SHORT_LINES} lines: it can be merged with a related note"),
        Size::Long if file.headings.is_empty() => {
            format!("over {LONG_LINES} lines: prune it, or add headings to split it by")
        }
        Size::Long => format!(
            "over {LONG_LINES} lines: prune it, or split it by heading ({})",
            clip(&file.headings.join("; "), QUOTED)
        ),
    });
    let sections = file.stale_sections.iter();
    size.into_iter()
        .chain(
            sections.map(|s| format!("line {}: the section is {}, {}", s.line, s.staleness, s.why)),
        )
        .collect()
}

fn evidence(signals: &Signals) -> Vec<String> {
    let duplicates = signals.duplicates.iter().map(|found| {
        let verb = match found.likeness {
            Likeness::Exact => "repeats",
            Likeness::Near => "rewords",
            Likeness::Partial => "partly repeats",
        };
        (
            found.line,
            format!("{verb} {}:{}: {}", found.source, found.source_line, clip(&found.text, QUOTED)),
        )
    });
    let dates = signals.relative_dates.iter().map(|date| {
        let guess = if date.guessed { "probably " } else { "" };
        (date.line, format!("relative date \"{}\", {guess}{}", date.words, date.replacement))
    });
    let plans = (signals.passed_plans.iter()).map(|plan| {
        (
            plan.line,
            format!("a plan whose date, {}, has passed: {}", plan.date, clip(&plan.text, QUOTED)),
        )
    });
    let claims = signals.contradictions.iter().map(|claim| (claim.line, claim.message.clone()));
    let links = signals
        .dangling_links
        .iter()
        .map(|link| (link.line, format!("[[{}]] leads to no note", link.target)));
    let mut found: Vec<_> =
        duplicates.chain(dates).chain(plans).chain(claims).chain(links).collect();
    found.sort_by_key(|(line, _)| *line);
    let alone = signals.left_alone.iter().map(|why| format!("left alone: {why}"));
    alone.chain(found.into_iter().map(|(line, text)| format!("line {line}: {text}"))).collect()
}
