//! The four phases on a terminal. Everything that comes from a note passes through `printable`.

pub mod inventory;
pub mod plan;
pub mod report;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::ui::term::printable;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default();

/// Prints one line that may hold a note's text.
fn say(out: &mut impl Write, text: &str) -> io::Result<()> {
    say_in(out, PLAIN, text)
}

/// Like [`say`], in a style.
fn say_in(out: &mut impl Write, style: Style, text: &str) -> io::Result<()> {
    writeln!(out, "{style}{}{style:#}", printable(&text.replace('\t', " ")))
}

fn phase_title(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out)?;
    say_in(out, BOLD.underline(), title)
}
