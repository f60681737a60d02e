//! The headings and colours of the report for a person.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::audit::finding::Severity;

/// The style of labels.
pub const BOLD: Style = Style::new().bold();
/// The style of a section's title.
pub const TITLE: Style = BOLD.underline();

/// Writes a blank line and a title.
pub fn heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "\n{TITLE}{title}{TITLE:#}")
}

/// The colour of a severity on the terminal.
pub fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Info => Style::new(),
    }
}
