//! Aligned columns that fit the terminal.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::term::{self, printable};

const GAP: &str = "  ";
const ELLIPSIS: &str = "…";

/// No cell is wider than this, even in a pipe, since one long cell pads every row.
const MAX_CELL: usize = 200;
/// Text is shortened to this before an expendable column is dropped.
const READABLE_TEXT: usize = 24;
/// Text is shortened to this before any other column is dropped.
const MIN_TEXT: usize = 10;

/// A heading and rows. Where they are too wide, text is shortened and then columns are dropped.
/// A figure is never cut.
pub struct Table {
    right_aligned: Vec<bool>,
    /// The columns that may be dropped, the least important first.
    expendable: Vec<usize>,
    rows: Vec<(Style, Vec<String>)>,
}

/// A column that is shown.
struct Column {
    index: usize,
    width: usize,
    is_text: bool,
}

impl Table {
    /// A table with these headings and no rows. A heading that starts with `>` is that of a figure,
    /// which is aligned to the right.
    pub fn new(headings: &[&str]) -> Self {
        let names = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned());
        Self {
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            expendable: Vec::new(),
            rows: vec![(Style::new().bold(), names.collect())],
        }
    }

    /// Names the columns that a narrow terminal can do without, the least important first.
    pub fn may_drop(mut self, headings: &[&str]) -> Self {
        for heading in headings {
            let index = self.rows[0].1.iter().position(|name| name == heading);
            debug_assert!(index.is_some(), "no column is called {heading}");
            self.expendable.extend(index);
        }
        self
    }

    /// Adds a row. Its cells may hold users' text, since they are made printable here.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(Style::new(), cells);
    }

    /// Like [`Self::row`], for a row that is shown in a style.
    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().map(|cell| printable(&cell).into_owned());
        self.rows.push((style, cells.collect()));
    }

    /// Writes the table for stdout, whose width it takes.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_within(out, term::columns().unwrap_or(usize::MAX))
    }

    fn write_within(&self, out: &mut impl Write, room: usize) -> io::Result<()> {
        let columns = self.layout(room);
        for (style, cells) in &self.rows {
            let mut line = String::new();
            for column in &columns {
                let cell = fit(cells.get(column.index).map_or("", String::as_str), column);
                let padding = " ".repeat(column.width.saturating_sub(cell.width()));
                let parts = if column.is_text { [cell, padding] } else { [padding, cell] };
                line.extend(parts);
                line += GAP;
            }
            writeln!(out, "{style}{}{style:#}", line.trim_end())?;
        }
        Ok(())
    }

    fn layout(&self, room: usize) -> Vec<Column> {
        let mut columns = Vec::new();
        for (index, is_figure) in self.right_aligned.iter().enumerate() {
            let cells = self.rows.iter().filter_map(|(_, cells)| cells.get(index));
            let width = cells.map(|cell| cell.width()).max().unwrap_or(0).min(MAX_CELL);
            columns.push(Column { index, width, is_text: !is_figure });
        }
        for index in &self.expendable {
            if total_width(&columns, READABLE_TEXT) > room {
                columns.retain(|column| column.index != *index);
            }
        }
        while columns.len() > 1 && total_width(&columns, MIN_TEXT) > room {
            // The first text names the row, so the others go before it, from the right.
            let name = columns.iter().position(|column| column.is_text);
            let last = columns.len() - 1;
            columns.remove(if name == Some(last) { last - 1 } else { last });
        }
        while total_width(&columns, MAX_CELL) > room {
            let widest = columns.iter_mut().max_by_key(|column| (column.is_text, column.width));
            widest.expect("what has a width has a column").width -= 1;
        }
        columns
    }
}

/// The width of a row if no text were wider than `longest_text`.
fn total_width(columns: &[Column], longest_text: usize) -> usize {
    let widths = columns
        .iter()
        .map(|column| if column.is_text { column.width.min(longest_text) } else { column.width });
    widths.sum::<usize>() + GAP.len() * columns.len().saturating_sub(1)
}

/// A path keeps its indent and its end, which names the file. Other text keeps its start.
fn fit(cell: &str, column: &Column) -> String {
    let text = cell.trim_start_matches(' ');
    let indent = &cell[..cell.len() - text.len()];
    // In the first column a path can have spaces. Elsewhere they suggest a sentence.
    let lead = if column.index == 0 { text } else { text.split(' ').next().unwrap_or(text) };
    if lead.contains(['/', '\\']) && indent.len() < column.width {
        format!("{indent}{}", term::shorten_start(text, column.width - indent.len(), ELLIPSIS))
    } else {
        term::shorten(cell, column.width, ELLIPSIS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(table: &Table, room: usize) -> Vec<String> {
        let mut out = anstream::StripStream::new(Vec::new());
        table.write_within(&mut out, room).unwrap();
        String::from_utf8(out.into_inner()).unwrap().lines().map(str::to_owned).collect()
    }

    fn sample() -> Table {
        let mut table = Table::new(&["File", ">Loads", ">Tokens", "Why"]).may_drop(&["Loads"]);
        let path = "  packages/billing/src/invoices/CLAUDE.md";
        table.row([path, "3", "12,345", "a read of api/a.ts in the second turn"].map(String::from));
        table.row(["日本語/".repeat(5), "1".into(), "7".into()]);
        table
    }

    #[test]
    fn text_is_shortened_first_and_a_path_keeps_its_end() {
        assert_eq!(
            lines(&sample(), 65)[1],
            "  …rc/invoices/CLAUDE.md      3  12,345  a read of api/a.ts in t…"
        );
    }

    #[test]
    fn then_the_expendable_column_goes() {
        assert_eq!(
            lines(&sample(), 64)[0].split_whitespace().collect::<Vec<_>>(),
            ["File", "Tokens", "Why"]
        );
    }

    #[test]
    fn no_row_is_wider_than_the_room_and_no_figure_is_cut() {
        for room in 1..110 {
            let lines = lines(&sample(), room);
            assert!(lines.iter().all(|line| line.width() <= room), "{room}: {lines:?}");
            assert_eq!(lines[1].contains("12,345"), room >= 18, "{room}: {lines:?}");
        }
    }

    #[test]
    fn a_pipe_gets_all_but_an_absurd_cell() {
        let mut table = sample();
        assert!(!lines(&table, usize::MAX).concat().contains(ELLIPSIS));
        table.row(["x".repeat(5_000)]);
        assert_eq!(lines(&table, usize::MAX)[3].width(), MAX_CELL);
    }
}
