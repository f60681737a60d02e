//! The main panel: the tree of files, each with its figures and its timeline.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Row;
use unicode_width::UnicodeWidthStr;

use super::app::{Panel, Place};
use super::board::Board;
use super::draw::{style_of, table};
use super::timeline::{Cell, Column, Timeline};
use super::tree::Node;
use crate::ui::format::{format_tokens, format_usd};
use crate::view::FileView;

/// The heading and width of each figure. A narrow window loses them from the last.
const FIGURES: [(&str, usize); 4] = [("State", 10), ("Tokens", 6), ("Loads", 5), ("Cost", 8)];
const NARROWEST_NAME: usize = 16;
const NARROWEST_TIMELINE: usize = 8;
const WIDEST_TURN: usize = 3;

pub fn draw(frame: &mut Frame, area: Rect, board: &Board, nodes: &[Node], place: &mut Place) {
    let longest = nodes.iter().map(|node| node.branch.width() + node.name.width()).max();
    let widths = Widths::within(area.width.into(), longest.unwrap_or(0));
    let window = Window::new(&board.timeline, widths.timeline, &mut place.columns_back);
    let row = |name, figures: [Line<'static>; 4], timeline| {
        let figures = figures.into_iter().take(widths.figures).enumerate();
        let figures = figures.map(|(at, line)| if at == 0 { line } else { line.right_aligned() });
        Row::new([name].into_iter().chain(figures).chain([timeline]))
    };
    let headings = FIGURES.map(|(heading, _)| heading.into());
    let heading = row("File".into(), headings, window.ruler().into());
    let rows = nodes.iter().map(|node| {
        let room = widths.name.saturating_sub(node.branch.width());
        let style = node.file.map_or(Style::new().bold(), |file| style_of(file.state.style()));
        let name = Span::styled(keep_end(&node.name, room), style);
        let figures = node.file.map(|file| figures(file, board.has_bills)).unwrap_or_default();
        let name = Line::from_iter([node.branch.clone().dim(), name]);
        row(name, figures.map(|text| Line::styled(text, style)), window.track(node.file))
    });
    let is_focused = place.focus == Panel::Files;
    let table = table(rows, widths.constraints(), is_focused).header(heading.dim());
    frame.render_stateful_widget(table, area, &mut place.cursors[Panel::Files as usize]);
}

fn figures(file: &FileView, has_bills: bool) -> [String; 4] {
    let state = match file.copies {
        ..=1 => file.state.name().to_owned(),
        copies => format!("{copies} copies"),
    };
    let loads = Some(file.loads).filter(|&loads| loads > 0).map(|loads| loads.to_string());
    let cost = file.cost_usd.filter(|_| has_bills && file.requests > 0).map(format_usd);
    [state, format_tokens(file.tokens), loads.unwrap_or_default(), cost.unwrap_or_default()]
}

/// The end of a path says more than its start.
fn keep_end(name: &str, room: usize) -> String {
    if name.width() <= room {
        return name.to_owned();
    }
    let ends = name.char_indices().rev().map(|(at, _)| &name[at..]);
    format!("…{}", ends.take_while(|end| end.width() < room).last().unwrap_or(""))
}

struct Widths {
    name: usize,
    /// How many there is room for.
    figures: usize,
    timeline: usize,
}

impl Widths {
    fn within(total: usize, longest_name: usize) -> Self {
        let taken =
            |count: usize| FIGURES[..count].iter().map(|(_, width)| width + 1).sum::<usize>();
        let least_name = longest_name.clamp("File".len(), NARROWEST_NAME);
        let fits = |count: &usize| least_name + taken(*count) + 2 + NARROWEST_TIMELINE <= total;
        let Some(figures) = (1..=FIGURES.len()).rev().find(fits) else {
            let figures = usize::from(least_name + taken(1) <= total);
            return Self { name: total - taken(figures), figures, timeline: 0 };
        };
        let rest = total - taken(figures) - 2;
        let name = longest_name.min(rest * 3 / 5).clamp(least_name, rest - NARROWEST_TIMELINE);
        Self { name, figures, timeline: rest - name }
    }

    fn constraints(&self) -> Vec<Constraint> {
        let figures = FIGURES[..self.figures].iter().map(|(_, width)| *width);
        let timeline = (self.timeline > 0).then_some(self.timeline + 1);
        let widths = [self.name].into_iter().chain(figures).chain(timeline);
        widths.map(|width| Constraint::Length(width as u16)).collect()
    }
}

/// The columns of a timeline that are in sight.
struct Window<'a> {
    timeline: &'a Timeline,
    shown: Range<usize>,
    turn_width: usize,
}

impl<'a> Window<'a> {
    fn new(timeline: &'a Timeline, width: usize, back: &mut usize) -> Self {
        let count = timeline.columns.len();
        *back = count.saturating_sub(width).min(*back);
        let end = count - *back;
        let turn_width = (width / count).clamp(1, WIDEST_TURN);
        Self { timeline, shown: end.saturating_sub(width)..end, turn_width }
    }

    fn width_of(&self, column: Column) -> usize {
        match column {
            Column::Turn(_) | Column::Rest => self.turn_width,
            Column::Compaction | Column::Rewind => 1,
        }
    }

    /// The numbers of as many turns as there is room for.
    fn ruler(&self) -> String {
        let columns = &self.timeline.columns[self.shown.clone()];
        let end = 1 + columns.iter().map(|column| self.width_of(*column)).sum::<usize>();
        let (mut ruler, mut at) = (String::new(), 1);
        for column in columns {
            if let Column::Turn(number) = column
                && (self.turn_width == WIDEST_TURN || *number == 1 || number % 5 == 0)
                && at > ruler.len()
                && at + number.to_string().len() <= end
            {
                ruler = format!("{ruler:at$}{number}");
            }
            at += self.width_of(*column);
        }
        ruler
    }

    /// A folder's row has only the lines that run through all rows.
    fn track(&self, file: Option<&FileView>) -> Line<'static> {
        let mut line = Line::from(if self.shown.start > 0 { "…".dim() } else { " ".into() });
        for at in self.shown.clone() {
            match (self.timeline.columns[at], file) {
                (Column::Compaction, _) => line.push_span(compaction()),
                (Column::Rewind, _) => line.push_span(rewind()),
                (_, None) => line.push_span(" ".repeat(self.turn_width)),
                (_, Some(file)) => {
                    line.push_span(glyph(self.timeline.cell(&file.path, at)));
                    let after = glyph(self.timeline.standing(&file.path, at));
                    line.extend(std::iter::repeat_n(after, self.turn_width - 1));
                }
            }
        }
        line
    }
}

fn glyph(cell: Cell) -> Span<'static> {
    match cell {
        Cell::Unused => " ".into(),
        Cell::InContext => "━".green(),
        Cell::Dropped => "·".yellow(),
        Cell::Loaded => "●".green(),
        Cell::BlindEdit => "✗".red().bold(),
    }
}

fn compaction() -> Span<'static> {
    "│".cyan()
}

fn rewind() -> Span<'static> {
    "«".cyan()
}

/// What the timeline's marks mean, the least obvious first.
pub fn legend(timeline: &Timeline) -> Vec<Line<'static>> {
    let marks = [
        Some((glyph(Cell::Loaded), "load")),
        Some((compaction(), "compaction")),
        Some((glyph(Cell::BlindEdit), "blind edit")),
        timeline.columns.contains(&Column::Rewind).then(|| (rewind(), "rewind")),
        Some((glyph(Cell::Dropped), "dropped")),
        Some((glyph(Cell::InContext), "in context")),
    ];
    let explain = |(mark, meaning)| Line::from_iter([mark, format!(" {meaning}").dim()]);
    marks.into_iter().flatten().map(explain).collect()
}
