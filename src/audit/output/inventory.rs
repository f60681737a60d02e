//! The tables that end the report for a person: what loads where, and each file's figures.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;

use super::style::{colour, heading};
use crate::audit::assessment::Audit;
use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::Severity;
use crate::audit::project::AuditedProject;
use crate::audit::score::BUDGET;
use crate::instructions::Governs;
use crate::ui::table::Table;
use crate::ui::term::plural;

const MOST_LOADS: usize = 12;

/// Writes the tables of what loads where, of the metrics and of the files.
pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    load_map(&audit.project, out)?;
    metrics(audit, out)?;
    files(&audit.project, out)
}

fn load_map(project: &AuditedProject, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Context load map")?;
    let loads = &project.load_map.0;
    let mut table = Table::new(&[">Lines", ">Tokens", ">Files", "Working in"]);
    for load in loads.iter().take(MOST_LOADS) {
        let style = if load.size > BUDGET { colour(Severity::Error) } else { Style::new() };
        let mut place = load.folder.clone();
        if load.others > 0 {
            place += &format!(" (and {} like it)", load.others);
        }
        table.styled_row(
            style,
            [load.lines.to_string(), load.tokens.to_string(), load.files.len().to_string(), place],
        );
    }
    table.write(out)?;
    if loads.len() > MOST_LOADS {
        let rest = plural(loads.len() - MOST_LOADS, "folder");
        writeln!(out, "`--json` also lists {rest} that load less.")?;
    }
    Ok(())
}

fn metrics(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Per-file metrics")?;
    let mut counts: HashMap<(&str, Severity), usize> = HashMap::new();
    for finding in &audit.findings {
        *counts.entry((&finding.path, finding.severity)).or_default() += 1;
    }
    let mut table =
        Table::new(&[">Sections", ">Code", ">Imports", ">◆◆", ">◆", ">◇", "Loads", "File"])
            .may_drop(&["Code", "Imports", "Sections"]);
    for file in audit.project.instruction_files() {
        let imports = file.imports.iter().filter(|import| import.looks_like_a_file()).count();
        let mut cells = vec![
            file.document.sections().len().to_string(),
            format!("{}%", code_share(file)),
            imports.to_string(),
        ];
        for severity in Severity::GRAVEST_FIRST {
            cells.push(counts.get(&(file.path.as_str(), severity)).unwrap_or(&0).to_string());
        }
        let loads = match file.governs {
            Governs::Everything => "always",
            Governs::Folder(_) => "in its folder",
            Governs::Globs { .. } => "by glob",
        };
        cells.extend([loads.to_owned(), file.path.clone()]);
        table.row(cells);
    }
    table.write(out)
}

/// The percentage of a file's lines that are in code blocks.
fn code_share(file: &AuditedFile) -> usize {
    let blocks = file.document.passages.iter().filter(|passage| passage.is_code());
    let code_lines: usize = blocks.map(|block| file.document.lines_in(block).count()).sum();
    code_lines * 100 / file.lines().max(1)
}

fn files(project: &AuditedProject, out: &mut impl Write) -> io::Result<()> {
    heading(out, "Files discovered")?;
    let mut table =
        Table::new(&["Level", ">Lines", ">Tokens", "Changed", "File"]).may_drop(&["Changed"]);
    for file in project.instruction_files() {
        let date = project.date_of(file).map(|date| date.strftime("%Y-%m-%d").to_string());
        table.row([
            file.level.name().to_owned(),
            file.lines().to_string(),
            file.tokens().to_string(),
            date.unwrap_or_default(),
            file.path.clone(),
        ]);
    }
    table.write(out)?;
    let mut definitions = Vec::new();
    for level in [LoadRole::Skill, LoadRole::Command, LoadRole::Agent] {
        let count = project.files.iter().filter(|file| file.level == level).count();
        if count > 0 {
            definitions.push(plural(count, level.name()));
        }
    }
    if !definitions.is_empty() {
        writeln!(out, "Also checked: {}.", definitions.join(", "))?;
    }
    Ok(())
}
