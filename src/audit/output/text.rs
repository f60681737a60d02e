//! The report for a person.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::excerpt;
use crate::audit::file::AuditedFile;
use crate::audit::finding::Finding;
use crate::audit::score::BUDGET;
use crate::audit::{Audit, Severity, actions};
use crate::instructions::Governs;
use crate::ui::table::Table;
use crate::ui::term::{plural, printable};

const MOST_LOADS: usize = 12;
const BOLD: Style = Style::new().bold();

pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    if audit.project.files.is_empty() {
        writeln!(
            out,
            "No instruction files load in {}.",
            printable(&audit.project.dir.to_string_lossy())
        )?;
        writeln!(
            out,
            "To start one, run `/init` in Claude Code, or create a CLAUDE.md of 50–80 lines:"
        )?;
        writeln!(
            out,
            "what the project is, its build and test commands, and what the code does not show."
        )?;
        return if audit.findings.is_empty() { Ok(()) } else { findings(audit, out) };
    }
    summary(audit, out)?;
    files(audit, out)?;
    findings(audit, out)?;
    metrics(audit, out)?;
    load_map(audit, out)?;
    recommended(audit, out)
}

fn heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    let style = BOLD.underline();
    writeln!(out, "\n{style}{title}{style:#}")
}

fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Info => Style::new(),
    }
}

fn count<'a>(findings: impl Iterator<Item = &'a Finding>, severity: Severity) -> usize {
    findings.filter(|finding| finding.severity == severity).count()
}

fn summary(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    let (project, score) = (&audit.project, audit.score());
    let style = BOLD.underline();
    writeln!(out, "{style}Summary{style:#}")?;
    let mut levels = BTreeMap::<_, usize>::new();
    project.files.iter().for_each(|file| *levels.entry(file.level).or_default() += 1);
    let levels: Vec<_> =
        levels.iter().map(|(level, count)| format!("{count} {}", level.name())).collect();
    writeln!(out, "Files        {} ({})", project.files.len(), levels.join(", "))?;
    let heaviest = project.load_map.heaviest();
    let (tokens, place) = (heaviest.tokens(&project.files), heaviest.place());
    writeln!(
        out,
        "Most loaded  {} / {BUDGET} lines ({tokens} tokens), {}",
        heaviest.lines,
        printable(&place)
    )?;
    let counts = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        format!(
            "{} {}",
            severity.symbol(),
            plural(count(audit.findings.iter(), severity), severity.name())
        )
    });
    writeln!(out, "Findings     {}", counts.join("  "))?;
    let style = match score.points {
        80.. => AnsiColor::Green.on_default(),
        50.. => colour(Severity::Warning),
        _ => colour(Severity::Error),
    };
    writeln!(
        out,
        "Score        {} / 100  {style}{} {}{style:#}",
        score.points,
        score.bar(),
        score.health()
    )
}

fn files(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Files discovered")?;
    let mut table = Table::new(&["Level", ">Lines", ">Tokens", "Changed", "File"]);
    for file in &audit.project.files {
        let date = audit.project.date_of(file).map(|date| date.strftime("%Y-%m-%d").to_string());
        let (lines, tokens) = (file.lines().to_string(), file.tokens().to_string());
        table.row([
            file.level.name().into(),
            lines,
            tokens,
            date.unwrap_or_default(),
            file.path.clone(),
        ]);
    }
    table.write(out)
}

fn findings(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Findings")?;
    if audit.findings.is_empty() {
        return writeln!(out, "None.");
    }
    let (sizes, faults): (Vec<_>, Vec<_>) = audit.findings.iter().partition(|f| f.is_size());
    let mut blocks: Vec<_> = faults.iter().map(|f| excerpt::render(&audit.project, f)).collect();
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    sizes.into_iter().for_each(|finding| by_rule.entry(finding.rule).or_default().push(finding));
    for (rule, found) in by_rule {
        let line = |finding: &&Finding| {
            let (style, symbol) = (colour(finding.severity), finding.severity.symbol());
            format!("  {style}{symbol:<2}{style:#} {}\n", printable(&finding.message))
        };
        let lines: String = found.iter().map(line).collect();
        blocks.push(format!("{BOLD}{rule}{BOLD:#}\n{lines}  = fix: {}", printable(&found[0].fix)));
    }
    writeln!(out, "{}", blocks.join("\n\n"))
}

fn metrics(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Per-file metrics")?;
    let mut table =
        Table::new(&[">Sections", ">Code", ">Imports", ">◆◆", ">◆", ">◇", "Loads", "File"]);
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    audit
        .findings
        .iter()
        .for_each(|finding| by_path.entry(&finding.path).or_default().push(finding));
    for file in &audit.project.files {
        let found =
            |severity| count(by_path.get(&file.path).into_iter().flatten().copied(), severity);
        let loads = match file.loaded.governs {
            Governs::Everything => "always",
            Governs::Folder(_) => "in its folder",
            Governs::Globs { .. } => "by glob",
        };
        let imports = file.imports.iter().filter(|import| import.looks_like_a_file()).count();
        let mut cells = vec![
            file.headings().count().to_string(),
            format!("{}%", code_share(file)),
            imports.to_string(),
        ];
        cells.extend(
            [Severity::Error, Severity::Warning, Severity::Info].map(|s| found(s).to_string()),
        );
        table.row(cells.into_iter().chain([loads.to_owned(), file.path.clone()]));
    }
    table.write(out)
}

/// The percentage of a file's lines that are in code blocks.
fn code_share(file: &AuditedFile) -> usize {
    let blocks = file.document.passages.iter().filter(|passage| passage.is_code());
    blocks.map(|block| file.document.lines_in(block).count()).sum::<usize>() * 100
        / file.lines().max(1)
}

fn load_map(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Context load map")?;
    let (files, loads) = (&audit.project.files, &audit.project.load_map.0);
    let mut table = Table::new(&[">Lines", ">Tokens", ">Files", "Working in"]);
    for load in loads.iter().take(MOST_LOADS) {
        let style = if load.lines > BUDGET { colour(Severity::Error) } else { Style::new() };
        let others = (load.others > 0).then(|| format!(" (and {} like it)", load.others));
        let figures =
            [load.lines as u64, load.tokens(files), load.files.len() as u64].map(|n| n.to_string());
        table.styled_row(
            style,
            figures.into_iter().chain([load.folder.clone() + &others.unwrap_or_default()]),
        );
    }
    table.write(out)?;
    if loads.len() > MOST_LOADS {
        writeln!(
            out,
            "`--format json` also lists {} that load less.",
            plural(loads.len() - MOST_LOADS, "folder")
        )?;
    }
    Ok(())
}

fn recommended(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Recommended actions")?;
    let actions = actions::recommended(audit);
    if actions.is_empty() {
        return writeln!(out, "None.");
    }
    for (action, number) in actions.iter().zip(1..) {
        writeln!(
            out,
            "{number:>2}. {BOLD}+{:<3}{BOLD:#} {}",
            action.gain,
            printable(&action.action)
        )?;
    }
    Ok(())
}
