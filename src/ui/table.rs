//! Aligned columns for the terminal.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::term::printable;

pub struct Table {
    right_aligned: Vec<bool>,
    rows: Vec<(Style, Vec<String>)>,
}

impl Table {
    /// A heading that starts with `>` aligns its column to the right.
    pub fn new(headings: &[&str]) -> Self {
        let names = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned());
        Self {
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            rows: vec![(Style::new().bold(), names.collect())],
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(Style::new(), cells);
    }

    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().map(|cell| printable(&cell).into_owned());
        self.rows.push((style, cells.collect()));
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let widest = |column: usize| {
            self.rows.iter().filter_map(|(_, cells)| cells.get(column)).map(|c| c.width()).max()
        };
        let widths: Vec<_> = (0..self.right_aligned.len()).filter_map(widest).collect();
        for (style, cells) in &self.rows {
            let mut line = String::new();
            for ((cell, width), right) in cells.iter().zip(&widths).zip(&self.right_aligned) {
                let gap = " ".repeat(width - cell.width());
                line += &if *right { format!("{gap}{cell}  ") } else { format!("{cell}{gap}  ") };
            }
            writeln!(out, "{style}{}{style:#}", line.trim_end())?;
        }
        Ok(())
    }
}
