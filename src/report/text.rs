//! The report in a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::figures::Report;
use super::words::{self, COLUMNS, ESTIMATE, count, counted};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::table::Table;
use crate::ui::term::printable;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const FILES_SHOWN: usize = 40;
const OTHERS_SHOWN: usize = 10;

impl Report {
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        if self.sessions.is_empty() {
            return writeln!(out, "{}", self.nothing_found());
        }
        writeln!(out, "{BOLD}Instruction files in {}{BOLD:#}, {}", self.subject(), self.period())?;
        let (sessions, requests) = (self.sessions.len() as u64, counted(self.requests, "request"));
        write!(out, "{}, {requests}", counted(sessions, "session"))?;
        if self.subagent_requests > 0 {
            write!(out, " and {} by subagents", count(self.subagent_requests))?;
        }
        writeln!(out, "\n")?;
        self.write_files(out)?;
        self.write_never_loaded(out)?;
        self.write_blind_edits(out)?;
        self.write_advice(out)?;
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
    }

    fn write_files(&self, out: &mut impl Write) -> io::Result<()> {
        if self.loaded().next().is_none() {
            return writeln!(out, "No instruction file was loaded.");
        }
        let headings = COLUMNS.map(|heading| format!(">{heading}"));
        let headings: Vec<_> =
            ["File"].into_iter().chain(headings.iter().map(String::as_str)).collect();
        let mut table = Table::new(&headings).may_drop(&[
            "Re-bills",
            "Loads",
            "Turns dropped",
            "In context",
            "Sessions",
        ]);
        for file in self.loaded().take(FILES_SHOWN) {
            table.row([self.name(&file.path)].into_iter().chain(words::cells(file)));
        }
        table.write(out)?;
        write_rest(out, self.loaded().count(), FILES_SHOWN)?;
        let about = if self.tokens_estimated { "about " } else { "" };
        write!(out, "\n{BOLD}Billed:{BOLD:#} {about}{} tokens", format_tokens(self.billed_tokens))?;
        if let Some(usd) = self.cost_usd {
            write!(out, ", {}", format_usd(usd))?;
            if let Some(usd) = self.subagent_cost_usd.filter(|usd| *usd > 0.0) {
                write!(out, ", {} of it in subagents", format_usd(usd))?;
            }
            write!(out, " {DIM}({ESTIMATE}){DIM:#}")?;
        }
        writeln!(out)
    }

    fn write_never_loaded(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = Table::new(&["Never loaded", ">Tokens", ">Blind edits"]);
        for file in self.never_loaded().take(OTHERS_SHOWN) {
            table.row([
                self.name(&file.path),
                format_tokens(file.tokens),
                count(file.counts.blind_edits),
            ]);
        }
        write_section(out, &table, self.never_loaded().count())
    }

    fn write_blind_edits(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = Table::new(&["Blind edit", "Without", "When"]);
        for edit in self.blind_edits.iter().take(OTHERS_SHOWN) {
            table.row([
                self.name(&edit.path),
                self.missing(edit),
                words::local(edit.time, "%F %R"),
            ]);
        }
        write_section(out, &table, self.blind_edits.len())
    }

    fn write_advice(&self, out: &mut impl Write) -> io::Result<()> {
        self.advice.iter().try_for_each(|advice| {
            writeln!(out, "\n{BOLD}{}{BOLD:#}\n  {}\n  {}", advice.message, advice.why, advice.sum)
        })
    }
}

fn write_section(out: &mut impl Write, table: &Table, rows: usize) -> io::Result<()> {
    if rows > 0 {
        writeln!(out)?;
        table.write(out)?;
    }
    write_rest(out, rows, OTHERS_SHOWN)
}

fn write_rest(out: &mut impl Write, rows: usize, shown: usize) -> io::Result<()> {
    match rows.saturating_sub(shown) {
        0 => Ok(()),
        rest => writeln!(out, "{DIM}and {} more, which --json lists{DIM:#}", count(rest as u64)),
    }
}
