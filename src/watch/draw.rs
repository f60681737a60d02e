//! Lays out one frame. Only the terminal's own colours are used, so any theme suits it.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table, TableState, Wrap};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Panel, Picker, Place, is_unused};
use super::board::Board;
use super::{files, tree};
use crate::lifecycle::Stage;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, printable, short_path, shorten};
use crate::view::narrate::cause;
use crate::view::{FileView, Subagent};

const SHORT_ID: usize = 8;
const SUBAGENTS_SHOWN: usize = 4;
const FEWEST_EVENTS: usize = 4;
/// A lower window shows one panel at a time.
const ROOM_FOR_ALL_PANELS: u16 = 12;
const ROOM_FOR_KEYS: u16 = 6;
const ROOM_FOR_TIMES: u16 = 60;

pub fn draw(frame: &mut Frame, app: &mut App) {
    let footer = Length(u16::from(frame.area().height >= ROOM_FOR_KEYS));
    let [body, footer] = frame.area().layout(&Layout::vertical([Fill(1), footer]));
    let keys: &[_] = if let Some(picker) = &mut app.picker {
        draw_picker(frame, body, picker);
        &[("Enter", "watch"), ("Esc", "back"), ("↑↓", "move"), ("q", "quit")]
    } else if let Some(board) = &app.board {
        draw_board(frame, body, board, &mut app.place);
        &[("q", "quit"), ("s", "session"), ("↑↓", "move"), ("Tab", "panel"), ("←→", "turns")]
    } else {
        let text = match app.is_waiting {
            true => format!(
                "Waiting for a session in {}\n\nStart Claude Code there. \
                 If nothing shows, run `inctx doctor`.",
                app.folder
            ),
            false => "Reading the session…".to_owned(),
        };
        frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), body);
        &[("q", "quit")]
    };
    let key = |(key, action): &(&'static str, &str)| {
        Line::from_iter([key.bold(), format!(" {action}").dim()])
    };
    frame.render_widget(as_many_as_fit(keys.iter().map(key), "  ", footer.width), footer);
}

fn draw_board(frame: &mut Frame, area: Rect, board: &Board, place: &mut Place) {
    let shows_unused = place.shows_unused(board);
    let shown = board.view.files.iter().filter(|file| shows_unused || !is_unused(file));
    let hidden = board.view.files.len() - shown.clone().count();
    let nodes = tree::rows(shown, &board.view.project);
    let [title, totals, rest] = area.layout(&Layout::vertical([Length(1), Length(1), Fill(1)]));
    frame.render_widget(as_many_as_fit(title_of(board), " · ", area.width), title);
    frame.render_widget(as_many_as_fit(totals_of(board), " · ", area.width), totals);

    let heights = heights(rest.height, nodes.len(), board.subagents.len(), place.focus);
    let [files, subagents, events] = rest.layout(&Layout::vertical(heights));
    let title = match hidden {
        0 => "Files".to_owned(),
        _ => format!("Files (press a for {hidden} unused)"),
    };
    let files = panel(frame, files, &title, place.focus == Panel::Files);
    let note = Length(u16::from(files.height > 3));
    let [files, note] = files.layout(&Layout::vertical([Fill(1), note]));
    files::draw(frame, files, board, &nodes, place);
    let selected = place.cursors[Panel::Files as usize].selected();
    let line = match selected.and_then(|row| nodes.get(row)?.file) {
        _ if board.view.files.is_empty() => "No instruction files.".into(),
        Some(file) => as_many_as_fit(remarks(file, &board.view.project), " · ", area.width),
        None => as_many_as_fit(files::legend(&board.timeline), "  ", area.width),
    };
    frame.render_widget(line, note);
    draw_subagents(frame, subagents, &board.subagents, place);
    draw_events(frame, events, board, place);
}

/// The files get what they need, short of the room for a few events.
fn heights(room: u16, files: usize, subagents: usize, focus: Panel) -> [Constraint; 3] {
    if room < ROOM_FOR_ALL_PANELS {
        let only_if_focused = |panel| Length(if panel == focus { room } else { 0 });
        return [Panel::Files, Panel::Subagents, Panel::Events].map(only_if_focused);
    }
    let room = usize::from(room);
    let most = if focus == Panel::Subagents { room / 3 } else { SUBAGENTS_SHOWN.min(room / 8) };
    let subagents = if subagents == 0 { 0 } else { subagents.min(most) + 2 };
    let events = if focus == Panel::Events { room / 3 } else { FEWEST_EVENTS.min(room / 5) };
    let files = (files.max(1) + 3).min(room - subagents - events - 1);
    [Length(files as u16), Length(subagents as u16), Fill(1)]
}

fn title_of(board: &Board) -> Vec<Line<'static>> {
    let view = &board.view;
    let mut parts = vec![
        format!("Session {}", short_id(&board.id)).bold(),
        plural(view.turns as usize, "turn").into(),
        plural(view.compactions as usize, "compaction").into(),
        short_path(&view.project, Path::new("")).into(),
    ];
    parts.extend(view.model.as_deref().map(|model| printable(model).into_owned().into()));
    parts.into_iter().map(Line::from).collect()
}

fn totals_of(board: &Board) -> Vec<Line<'static>> {
    let view = &board.view;
    let about = if view.tokens_estimated { "~" } else { "" };
    let dropped = view.files.iter().filter(|file| file.state == Stage::Dropped).count();
    let cost = view.cost_usd.filter(|_| board.has_bills);
    let parts = [
        Some(format!("{about}{} tok in context", format_tokens(view.tokens)).bold()),
        board.caveat.clone().map(Stylize::red),
        (dropped > 0).then(|| format!("{dropped} dropped").yellow()),
        (view.blind_edits > 0).then(|| plural(view.blind_edits, "blind edit").red()),
        cost.map(|usd| format!("{} so far (est.)", format_usd(usd)).into()),
    ];
    parts.into_iter().flatten().map(Line::from).collect()
}

/// What the table has no room for.
fn remarks(file: &FileView, project: &Path) -> Vec<Line<'static>> {
    let (trigger, importer) = (file.trigger.as_deref(), file.importer.as_deref());
    let why = match file.loads {
        0 => "never loaded here".to_owned(),
        _ => cause(file.reason.as_deref(), trigger, importer, project),
    };
    let count = |count: u64, noun| (count > 0).then(|| plural(count as usize, noun));
    let remarks = [
        Some(why),
        file.cut.then(|| "cut short".to_owned()),
        file.changed_on_disk.then(|| "changed on disk".to_owned()),
        count(file.blind_edits.into(), "blind edit"),
        count(file.requests, "request"),
        count(file.subagent_loads.into(), "subagent load"),
    ];
    remarks.into_iter().flatten().map(Line::from).collect()
}

fn draw_subagents(frame: &mut Frame, area: Rect, subagents: &[Subagent], place: &mut Place) {
    let is_focused = place.focus == Panel::Subagents;
    let area = panel(frame, area, &format!("Subagents ({})", subagents.len()), is_focused);
    let widths = [8, 6, 8, 8];
    let room = area.width.saturating_sub(widths.iter().map(|width| width + 1).sum());
    let row = |[id, tokens, requests, cost, loaded]: [String; 5]| {
        let figures = [tokens, requests, cost].map(|text| Line::from(text).right_aligned());
        let loaded = shorten(&format!(" {loaded}"), room.into(), "…");
        Row::new([id.into()].into_iter().chain(figures).chain([loaded.into()]))
    };
    let rows = subagents.iter().map(|Subagent { id, view }| {
        let loaded = view.files.iter().filter(|file| file.loads > 0).map(|file| &*file.label);
        row([
            short_id(id),
            format_tokens(view.tokens),
            view.requests.to_string(),
            view.cost_usd.map(format_usd).unwrap_or_default(),
            loaded.collect::<Vec<_>>().join(", "),
        ])
    });
    let heading = row(["Id", "Tokens", "Requests", "Cost", "Loaded"].map(str::to_owned));
    let widths = widths.map(Length).into_iter().chain([Fill(1)]).collect();
    let table = table(rows, widths, is_focused).header(heading.dim());
    frame.render_stateful_widget(table, area, &mut place.cursors[Panel::Subagents as usize]);
}

fn draw_events(frame: &mut Frame, area: Rect, board: &Board, place: &mut Place) {
    let is_focused = place.focus == Panel::Events;
    let area = panel(frame, area, "Latest events", is_focused);
    let rows = board.events.iter().map(|(time, told)| {
        let time = if area.width < ROOM_FOR_TIMES { String::new() } else { format!("{time} ") };
        let word = Span::styled(format!("{:<11}", told.word), style_of(told.style));
        let room = usize::from(area.width).saturating_sub(time.len() + word.width());
        Row::new([Line::from_iter([time.dim(), word, shorten(&told.detail, room, "…").into()])])
    });
    let cursor = &mut place.cursors[Panel::Events as usize];
    if !is_focused {
        *cursor = TableState::default();
    }
    frame.render_stateful_widget(table(rows, vec![Fill(1)], is_focused), area, cursor);
}

fn draw_picker(frame: &mut Frame, area: Rect, picker: &mut Picker) {
    let area = panel(frame, area, "Sessions", true);
    let latest = Row::new(["latest", "as they start"].map(str::to_owned));
    let rows = picker.choices.iter().map(|choice| {
        Row::new([short_id(&choice.target.id), choice.active.clone(), choice.folder.clone()])
    });
    let table = table([latest].into_iter().chain(rows), vec![Length(9), Length(17), Fill(1)], true);
    let table = table.header(Row::new(["Id", "Last active", "Started in"]).dim());
    frame.render_stateful_widget(table, area, &mut picker.cursor);
}

/// Draws a titled rule, and gives the room below it.
fn panel(frame: &mut Frame, area: Rect, title: &str, is_focused: bool) -> Rect {
    let title = format!("{title} ");
    let title = if is_focused { title.bold().not_dim() } else { title.dim() };
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim()).title(title);
    frame.render_widget(&block, area);
    block.inner(area)
}

pub fn table<'a>(
    rows: impl Iterator<Item = Row<'a>>,
    widths: Vec<Constraint>,
    is_focused: bool,
) -> Table<'a> {
    let selected = Style::new().fg(Color::Reset).not_dim().reversed();
    Table::new(rows, widths).row_highlight_style(if is_focused { selected } else { Style::new() })
}

/// Leaves out whole parts, so that no figure is shown cut. Only the first may overflow.
fn as_many_as_fit<'a>(
    parts: impl IntoIterator<Item = Line<'a>>,
    between: &'static str,
    width: u16,
) -> Line<'a> {
    let mut parts = parts.into_iter();
    let mut line = parts.next().unwrap_or_default();
    for part in parts {
        if line.width() + between.width() + part.width() <= width.into() {
            line.push_span(between.dim());
            line.extend(part.spans);
        }
    }
    line
}

fn short_id(id: &str) -> String {
    printable(id).chars().take(SHORT_ID).collect()
}

/// The style that `status` and `tail` give the same thing.
pub fn style_of(style: anstyle::Style) -> Style {
    let is_dim = style.get_effects().contains(anstyle::Effects::DIMMED);
    let base = if is_dim { Style::new().dim() } else { Style::new() };
    match style.get_fg_color() {
        Some(anstyle::Color::Ansi(color)) => base.fg(Color::Indexed(color as u8)),
        _ => base,
    }
}
