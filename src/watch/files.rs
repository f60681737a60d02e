//! The main panel: the tree of files, each with its figures and its strip of the timeline.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Row;
use unicode_width::UnicodeWidthStr;

use super::model::WatchModel;
use super::navigation::{Navigation, Panel};
use super::strip::{self, VisibleTimeline};
use super::tree::TreeRow;
use super::widgets::{as_many_as_fit, panel, style_of, table};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, shorten_start};
use crate::view::FileView;

/// The heading and width of each figure. A narrow window loses them from the last.
const FIGURES: [(&str, usize); 4] = [("State", 10), ("Tokens", 6), ("Loads", 5), ("Cost", 8)];
const NARROWEST_NAME: usize = 16;
const NARROWEST_TIMELINE: usize = 8;
/// The timeline is preceded by a gap, and by the cell that says if earlier turns are out of sight.
const BEFORE_TIMELINE: usize = 2;
/// A lower panel has no line of remarks.
const ROOM_FOR_REMARKS: u16 = 4;

/// Draws the panel: its title, the tree, and a line about the selected file or the marks.
pub fn draw(
    frame: &mut Frame,
    area: Rect,
    model: &WatchModel,
    nodes: &[TreeRow],
    navigation: &mut Navigation,
) {
    let shown = nodes.iter().filter(|node| node.file.is_some()).count();
    let title = match model.view.files.len() - shown {
        0 => "Files".to_owned(),
        hidden => format!("Files (press a for {hidden} unused)"),
    };
    let area = panel(frame, area, &title, navigation.focus == Panel::Files);
    let footer_height = if area.height >= ROOM_FOR_REMARKS { 1 } else { 0 };
    let [tree, footer] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(footer_height)]));
    draw_tree(frame, tree, model, nodes, navigation);

    let selected = navigation.cursor(Panel::Files).selected().and_then(|row| nodes.get(row)?.file);
    let line = if let Some(file) = selected {
        as_many_as_fit(remarks(file, &model.view.project), " · ", area.width)
    } else if model.view.files.is_empty() {
        Line::from("No instruction files.")
    } else {
        as_many_as_fit(strip::legend(&model.timeline), "  ", area.width)
    };
    frame.render_widget(line, footer);
}

fn draw_tree(
    frame: &mut Frame,
    area: Rect,
    model: &WatchModel,
    nodes: &[TreeRow],
    navigation: &mut Navigation,
) {
    let longest_name = nodes.iter().map(|node| node.branch.width() + node.name.width()).max();
    let widths = ColumnWidths::within(area.width.into(), longest_name.unwrap_or(0));
    let timeline =
        VisibleTimeline::new(&model.timeline, widths.timeline, &mut navigation.columns_back);
    let mut rows = Vec::new();
    for node in nodes {
        let style = node.file.map_or(Style::new().bold(), |file| style_of(file.style()));
        let room = widths.name.saturating_sub(node.branch.width());
        let name = Span::styled(shorten_start(&node.name, room, "…"), style);
        let figures = node.file.map(|file| figures(file, model.has_bills)).unwrap_or_default();
        rows.push(widths.row(
            Line::from_iter([node.branch.clone().dim(), name]),
            figures.map(|text| Line::styled(text, style)),
            timeline.strip(node.file),
        ));
    }
    let headings = FIGURES.map(|(heading, _)| Line::from(heading));
    let heading = widths.row("File".into(), headings, timeline.ruler().into());
    let table = table(rows, widths.constraints(), navigation.focus == Panel::Files);
    frame.render_stateful_widget(
        table.header(heading.dim()),
        area,
        navigation.cursor(Panel::Files),
    );
}

/// The cells of a file, in the order of [`FIGURES`].
fn figures(file: &FileView, has_bills: bool) -> [String; 4] {
    let state = match file.copies {
        0 | 1 => file.state_name().to_owned(),
        copies => format!("{copies} copies"),
    };
    let loads = if file.loads > 0 { file.loads.to_string() } else { String::new() };
    let cost = match file.cost_usd {
        Some(usd) if has_bills && file.requests > 0 => format_usd(usd),
        _ => String::new(),
    };
    [state, format_tokens(file.tokens), loads, cost]
}

/// What the table has no room to say of a file.
fn remarks(file: &FileView, project: &Path) -> Vec<Line<'static>> {
    let cause = if file.loads > 0 { file.cause(project) } else { "never loaded here".to_owned() };
    let mut remarks = vec![cause];
    if file.cut {
        remarks.push("cut short".to_owned());
    }
    if file.changed_on_disk {
        remarks.push("changed on disk".to_owned());
    }
    if file.blind_edits > 0 {
        remarks.push(format!("{} without it", plural(file.blind_edits as usize, "edit")));
    }
    if file.requests > 0 {
        remarks.push(plural(file.requests as usize, "request"));
    }
    if file.subagent_loads > 0 {
        remarks.push(plural(file.subagent_loads as usize, "subagent load"));
    }
    remarks.into_iter().map(Line::from).collect()
}

/// How the panel's width is shared among the name, the figures and the timeline.
struct ColumnWidths {
    name: usize,
    /// How many of [`FIGURES`] there is room for.
    figure_count: usize,
    /// The timeline is left out if this is zero.
    timeline: usize,
}

impl ColumnWidths {
    fn within(total: usize, longest_name: usize) -> Self {
        let least_name = longest_name.clamp("File".len(), NARROWEST_NAME);
        for figure_count in (1..=FIGURES.len()).rev() {
            let rest = total.saturating_sub(width_of_figures(figure_count) + BEFORE_TIMELINE);
            if rest >= least_name + NARROWEST_TIMELINE {
                // Long names may take three fifths of what the figures leave.
                let wanted = longest_name.min(rest * 3 / 5);
                let name = wanted.clamp(least_name, rest - NARROWEST_TIMELINE);
                return Self { name, figure_count, timeline: rest - name };
            }
        }
        let figure_count = if least_name + width_of_figures(1) <= total { 1 } else { 0 };
        Self { name: total - width_of_figures(figure_count), figure_count, timeline: 0 }
    }

    /// A row of the cells that there is room for. All figures but the state are aligned right.
    fn row<'a>(&self, name: Line<'a>, figures: [Line<'a>; 4], strip: Line<'a>) -> Row<'a> {
        let mut cells = vec![name];
        for (index, figure) in figures.into_iter().take(self.figure_count).enumerate() {
            cells.push(if index == 0 { figure } else { figure.right_aligned() });
        }
        cells.push(strip);
        Row::new(cells)
    }

    fn constraints(&self) -> Vec<Constraint> {
        let mut widths = vec![self.name];
        widths.extend(FIGURES[..self.figure_count].iter().map(|(_, width)| *width));
        if self.timeline > 0 {
            widths.push(self.timeline + 1);
        }
        widths.into_iter().map(|width| Constraint::Length(width as u16)).collect()
    }
}

/// The width of the first `count` figures, each with the gap before it.
fn width_of_figures(count: usize) -> usize {
    FIGURES[..count].iter().map(|(_, width)| width + 1).sum()
}
