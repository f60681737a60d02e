//! The headings and colours of the report for a person.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::audit::finding::Severity;

pub const BOLD: Style = Style::new().bold();
pub const TITLE: Style = BOLD.underline();

/// Writes a blank line and a title.
pub fn heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "\n{TITLE}{title}{TITLE:#}")
}

pub fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Info => Style::new(),
    }
}
