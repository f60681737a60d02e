//! The report in a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::figures::{Breakdown, Report};
use super::labels::{self, ESTIMATE, FILE_COLUMNS, ITEM_COLUMNS, OWNER_COLUMNS, counted};
use super::rows::ItemRow;
use crate::ui::format::{format_count, format_tokens, format_usd, local_time};
use crate::ui::table::Table;
use crate::ui::term::write_wrapped;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const FILES_SHOWN: usize = 40;
/// Every other table shows this many rows.
const ROWS_SHOWN: usize = 10;
const ALL_ROWS: usize = usize::MAX;

impl Report {
    /// Writes the whole report with its long tables cut short, or else all of one table.
    pub fn write_text(&self, out: &mut impl Write, only: Option<Breakdown>) -> io::Result<()> {
        if self.sessions.is_empty() {
            return write_wrapped(out, PLAIN, 0, &self.nothing_found());
        }
        match only {
            None => self.write_all_parts(out)?,
            Some(Breakdown::File) => self.write_files(out, ALL_ROWS)?,
            Some(Breakdown::Owner) => self.write_owners(out, ALL_ROWS)?,
            Some(Breakdown::Item) => {
                write_items(out, self.items.iter().collect(), ALL_ROWS)?;
                self.write_remedies(out)?;
            }
        }
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        self.notes.iter().try_for_each(|note| write_wrapped(out, PLAIN, 0, note))
    }

    fn write_all_parts(&self, out: &mut impl Write) -> io::Result<()> {
        write_wrapped(
            out,
            BOLD,
            0,
            &format!("Instruction files in {}, {}", self.subject(), self.period()),
        )?;
        write!(
            out,
            "{}, {}",
            counted(self.sessions.len() as u64, "session"),
            counted(self.requests, "request")
        )?;
        if self.subagent_requests > 0 {
            write!(out, " and {} by subagents", format_count(self.subagent_requests))?;
        }
        writeln!(out, "\n")?;
        self.write_files(out, FILES_SHOWN)?;
        self.write_never_loaded(out)?;
        self.write_blind_edits(out)?;
        if !self.items.is_empty() {
            writeln!(out, "\n{BOLD}All injected text, the files included{BOLD:#}\n")?;
            self.write_owners(out, ROWS_SHOWN)?;
            // The unused items have a table of their own.
            let used: Vec<_> = self.added_items().filter(|item| !item.never_used).collect();
            if !used.is_empty() {
                writeln!(out)?;
                write_items(out, used, ROWS_SHOWN)?;
            }
            self.write_never_used(out)?;
        }
        for advice in &self.advice {
            writeln!(out)?;
            write_wrapped(out, BOLD, 0, &advice.message)?;
            for paragraph in labels::paragraphs(advice) {
                write_wrapped(out, PLAIN, 2, &paragraph)?;
            }
        }
        Ok(())
    }

    fn write_files(&self, out: &mut impl Write, shown: usize) -> io::Result<()> {
        if self.loaded().next().is_none() {
            return writeln!(out, "No instruction file was loaded.");
        }
        let expendable = [
            "Re-bills",
            "Loads",
            "Turns dropped",
            "In context",
            "Sessions",
            "Billed",
            "Blind edits",
        ];
        let mut table = table_of(&["File"], &FILE_COLUMNS).may_drop(&expendable);
        for file in self.loaded().take(shown) {
            table.row([self.name(&file.path)].into_iter().chain(labels::file_cells(file)));
        }
        table.write(out)?;
        write_rest(out, self.loaded().count(), shown, "--by file")?;
        let mut total = format!("Billed: {}", self.total_tokens(self.billed_tokens));
        if let Some(usd) = self.cost_usd {
            total += &format!(", {}", format_usd(usd));
            if let Some(usd) = self.subagent_cost_usd.filter(|usd| *usd > 0.0) {
                total += &format!(", {} of it in subagents", format_usd(usd));
            }
            total += &format!(" ({ESTIMATE})");
        }
        writeln!(out)?;
        write_wrapped(out, PLAIN, 0, &total)
    }

    fn write_owners(&self, out: &mut impl Write, shown: usize) -> io::Result<()> {
        let mut table = table_of(&["Owner"], &OWNER_COLUMNS).may_drop(&[
            "Files",
            "Items",
            "Billed",
            "Never used",
        ]);
        for owner in self.owners.iter().take(shown) {
            table.row([owner.owner.clone()].into_iter().chain(self.owner_cells(owner)));
        }
        table.write(out)?;
        write_rest(out, self.owners.len(), shown, "--by owner")?;
        let mut total =
            format!("Billed in all: {}", self.total_tokens(self.injected_billed_tokens));
        if let Some(usd) = self.injected_cost_usd {
            total += &format!(", {}", format_usd(usd));
        }
        writeln!(out, "\n{total}")
    }

    fn write_never_used(&self, out: &mut impl Write) -> io::Result<()> {
        let headings = ["Listed and never used", "Owner", ">Tokens", ">Requests", ">Cost"];
        let mut table = Table::new(&headings).may_drop(&["Requests", "Owner"]);
        for item in self.never_used().take(ROWS_SHOWN) {
            table.row([
                labels::item_name(item),
                item.owner.clone(),
                format_tokens(item.tokens),
                format_count(item.spend.requests),
                labels::cost(item.spend.usd),
            ]);
        }
        let rows = self.never_used().count();
        write_unless_empty(out, &table, rows)?;
        write_rest(out, rows, ROWS_SHOWN, "--by item")
    }

    /// The remedies are no table, since a setting that is cut short is of no use.
    fn write_remedies(&self, out: &mut impl Write) -> io::Result<()> {
        let mut lines = Vec::new();
        for item in self.never_used() {
            lines.extend(item.remedy.as_ref().map(|remedy| format!("{}: {remedy}", item.name)));
        }
        if !lines.is_empty() {
            writeln!(out, "\n{BOLD}To end the cost of what was never used{BOLD:#}")?;
        }
        lines.iter().try_for_each(|line| write_wrapped(out, PLAIN, 2, line))
    }

    fn write_never_loaded(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = Table::new(&["Never loaded", ">Tokens", ">Blind edits"]);
        for file in self.never_loaded().take(ROWS_SHOWN) {
            table.row([
                self.name(&file.path),
                format_tokens(file.tokens),
                format_count(file.counts.blind_edits),
            ]);
        }
        let rows = self.never_loaded().count();
        write_unless_empty(out, &table, rows)?;
        write_rest(out, rows, ROWS_SHOWN, "--json")
    }

    fn write_blind_edits(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = Table::new(&["Blind edit", "Without", "When"]).may_drop(&["When"]);
        for edit in self.blind_edits.iter().take(ROWS_SHOWN) {
            table.row([self.name(&edit.path), self.missing(edit), local_time(edit.time, "%F %R")]);
        }
        write_unless_empty(out, &table, self.blind_edits.len())?;
        write_rest(out, self.blind_edits.len(), ROWS_SHOWN, "--json")
    }
}

fn write_items(out: &mut impl Write, items: Vec<&ItemRow>, shown: usize) -> io::Result<()> {
    let mut table = table_of(&["Item", "Owner"], &ITEM_COLUMNS)
        .may_drop(&["Requests", "Billed", "Repeats", "Uses", "Owner"]);
    for item in items.iter().take(shown) {
        table.row(
            [labels::item_name(item), item.owner.clone()]
                .into_iter()
                .chain(labels::item_cells(item)),
        );
    }
    table.write(out)?;
    write_rest(out, items.len(), shown, "--by item")
}

/// A table with some columns of text, and then some of figures.
fn table_of(texts: &[&str], figures: &[&str]) -> Table {
    let figures: Vec<_> = figures.iter().map(|heading| format!(">{heading}")).collect();
    let mut headings = texts.to_vec();
    headings.extend(figures.iter().map(String::as_str));
    Table::new(&headings)
}

fn write_unless_empty(out: &mut impl Write, table: &Table, rows: usize) -> io::Result<()> {
    if rows == 0 {
        return Ok(());
    }
    writeln!(out)?;
    table.write(out)
}

/// Says how many rows a table left out, and which flag shows them.
fn write_rest(out: &mut impl Write, rows: usize, shown: usize, flag: &str) -> io::Result<()> {
    if rows <= shown {
        return Ok(());
    }
    writeln!(
        out,
        "{DIM}and {} more, which {flag} lists{DIM:#}",
        format_count((rows - shown) as u64)
    )
}
