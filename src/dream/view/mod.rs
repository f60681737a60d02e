//! The four phases on a terminal. Everything that comes from a note passes through `printable`.

pub mod plan;
pub mod report;
pub mod survey;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::ui::term::printable;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default();

pub fn say(out: &mut impl Write, text: &str) -> io::Result<()> {
    styled(out, PLAIN, text)
}

fn styled(out: &mut impl Write, style: Style, text: &str) -> io::Result<()> {
    writeln!(out, "{style}{}{style:#}", printable(&text.replace('\t', " ")))
}

fn phase(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out)?;
    styled(out, BOLD.underline(), title)
}
