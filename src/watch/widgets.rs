//! The pieces from which every panel is drawn. They use only the terminal's own colours, so any
//! theme suits them.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Row, Table};
use unicode_width::UnicodeWidthStr;

use crate::ui::term::printable;

const SHORT_ID: usize = 8;

/// Draws a rule with a title, and returns the room below it.
pub fn panel(frame: &mut Frame, area: Rect, title: &str, is_focused: bool) -> Rect {
    let title = format!("{title} ");
    let title = if is_focused { title.bold().not_dim() } else { title.dim() };
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim()).title(title);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// A table whose cursor shows only while its panel has the focus.
pub fn table<'a>(
    rows: impl IntoIterator<Item = Row<'a>>,
    widths: Vec<Constraint>,
    is_focused: bool,
) -> Table<'a> {
    let selected = Style::new().fg(Color::Reset).not_dim().reversed();
    Table::new(rows, widths).row_highlight_style(if is_focused { selected } else { Style::new() })
}

/// Joins the parts that fit in `width`. Whole parts are left out, so that no figure is shown cut,
/// and only the first part may overflow.
pub fn as_many_as_fit<'a>(
    parts: impl IntoIterator<Item = Line<'a>>,
    separator: &'static str,
    width: u16,
) -> Line<'a> {
    let mut parts = parts.into_iter();
    let mut line = parts.next().unwrap_or_default();
    for part in parts {
        if line.width() + separator.width() + part.width() <= width.into() {
            line.push_span(separator.dim());
            line.extend(part.spans);
        }
    }
    line
}

/// The start of a session's or a subagent's id, which is enough to tell it by.
pub fn short_id(id: &str) -> String {
    printable(id).chars().take(SHORT_ID).collect()
}

/// Converts a style of `status` and `tail`, so that the same thing looks the same here.
pub fn style_of(style: anstyle::Style) -> Style {
    let is_dim = style.get_effects().contains(anstyle::Effects::DIMMED);
    let base = if is_dim { Style::new().dim() } else { Style::new() };
    match style.get_fg_color() {
        Some(anstyle::Color::Ansi(color)) => base.fg(Color::Indexed(color as u8)),
        _ => base,
    }
}
