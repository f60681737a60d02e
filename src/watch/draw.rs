//! Lays out one frame: the top lines, the panels and the row of keys.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::app::App;
use super::model::WatchModel;
use super::navigation::{Navigation, Panel};
use super::widgets::{as_many_as_fit, short_id};
use super::{files, lists, tree};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, printable, short_path};

/// The panels of items and of subagents have at most this many rows while they lack the focus.
const ROWS_OF_A_LIST: usize = 4;
const FEWEST_EVENTS: usize = 4;
/// With fewer rows for the panels, only the one with the focus is shown.
const ROOM_FOR_ALL_PANELS: u16 = 12;
const ROOM_FOR_KEYS: u16 = 6;

const PICKER_KEYS: &[(&str, &str)] =
    &[("Enter", "watch"), ("Esc", "back"), ("↑↓", "move"), ("q", "quit")];
const SESSION_KEYS: &[(&str, &str)] =
    &[("q", "quit"), ("s", "session"), ("↑↓", "move"), ("Tab", "panel"), ("←→", "turns")];
const WAITING_KEYS: &[(&str, &str)] = &[("q", "quit")];

/// Draws the whole screen. Drawing also brings cursors that have gone too far back into their tables.
pub fn draw(frame: &mut Frame, app: &mut App) {
    let footer_height = if frame.area().height >= ROOM_FOR_KEYS { 1 } else { 0 };
    let [body, footer] = frame.area().layout(&Layout::vertical([Fill(1), Length(footer_height)]));
    let keys = if let Some(picker) = &mut app.picker {
        picker.draw(frame, body);
        PICKER_KEYS
    } else if let Some(model) = &app.model {
        draw_session(frame, body, model, &mut app.navigation);
        SESSION_KEYS
    } else {
        frame.render_widget(Paragraph::new(waiting_text(app)).wrap(Wrap { trim: true }), body);
        WAITING_KEYS
    };
    let keys =
        keys.iter().map(|(key, action)| Line::from_iter([key.bold(), format!(" {action}").dim()]));
    frame.render_widget(as_many_as_fit(keys, "  ", footer.width), footer);
}

fn waiting_text(app: &App) -> String {
    if !app.is_waiting {
        return "Reading the session…".to_owned();
    }
    format!(
        "Waiting for a session in {}\n\nStart Claude Code there. \
         If nothing shows, run `inctx doctor`.",
        app.folder
    )
}

fn draw_session(frame: &mut Frame, area: Rect, model: &WatchModel, navigation: &mut Navigation) {
    let [title, totals, panels] = area.layout(&Layout::vertical([Length(1), Length(1), Fill(1)]));
    frame.render_widget(as_many_as_fit(title_of(model), " · ", area.width), title);
    frame.render_widget(as_many_as_fit(totals_of(model), " · ", area.width), totals);

    let nodes = tree::rows(&navigation.shown_files(model), &model.view.project);
    let heights = panel_heights(panels.height, nodes.len(), model, navigation.focus);
    let [files, items, subagents, events] = panels.layout(&Layout::vertical(heights));
    files::draw(frame, files, model, &nodes, navigation);
    lists::draw_items(frame, items, model, navigation);
    lists::draw_subagents(frame, subagents, model, navigation);
    lists::draw_events(frame, events, model, navigation);
}

/// The lists get a few rows each, the files get what they need short of the room for a few events,
/// and the events get the rest. The panel with the focus may take a third of the room.
fn panel_heights(room: u16, file_rows: usize, model: &WatchModel, focus: Panel) -> [Constraint; 4] {
    /// A list has a title and a heading, and the files also have a line of remarks.
    const LIST_FRAME: usize = 2;
    const FILES_FRAME: usize = 3;

    if room < ROOM_FOR_ALL_PANELS {
        return Panel::ALL.map(|panel| Length(if panel == focus { room } else { 0 }));
    }
    let room = usize::from(room);
    let list_height = |panel: Panel, rows: usize| {
        let most = if panel == focus { room / 3 } else { ROWS_OF_A_LIST.min(room / 8) };
        if rows == 0 { 0 } else { rows.min(most) + LIST_FRAME }
    };
    let mut items = list_height(Panel::Items, model.items.len());
    let mut subagents = list_height(Panel::Subagents, model.subagents.len());
    let event_rows = if focus == Panel::Events { room / 3 } else { FEWEST_EVENTS.min(room / 5) };
    let above_events = room - event_rows - 1;
    // The files matter most, so a list without the focus goes if the two would crowd them out.
    if items + subagents > above_events / 2 && items > 0 && subagents > 0 {
        if focus == Panel::Subagents {
            items = 0;
        } else {
            subagents = 0;
        }
    }
    let files = (file_rows.max(1) + FILES_FRAME).min(above_events - items - subagents);
    [Length(files as u16), Length(items as u16), Length(subagents as u16), Fill(1)]
}

/// The parts of the first line, the most important first.
fn title_of(model: &WatchModel) -> Vec<Line<'static>> {
    let view = &model.view;
    let mut parts = vec![
        Line::from(format!("Session {}", short_id(&model.id)).bold()),
        Line::from(plural(view.turns as usize, "turn")),
        Line::from(plural(view.compactions as usize, "compaction")),
        Line::from(short_path(&view.project, Path::new(""))),
    ];
    if let Some(model_id) = &view.model {
        parts.push(Line::from(printable(model_id).into_owned()));
    }
    parts
}

/// The parts of the second line, the most important first.
fn totals_of(model: &WatchModel) -> Vec<Line<'static>> {
    let view = &model.view;
    let about = if view.tokens_estimated { "~" } else { "" };
    let mut parts = vec![format!("{about}{} tok of files", format_tokens(view.tokens)).bold()];
    if let Some(caveat) = &model.caveat {
        parts.push(caveat.clone().red());
    }
    let dropped = view.dropped_files().count();
    if dropped > 0 {
        parts.push(format!("{dropped} dropped").yellow());
    }
    if view.blind_edits > 0 {
        parts.push(format!("{} without instructions", plural(view.blind_edits, "edit")).red());
    }
    if model.has_bills
        && let Some(usd) = view.cost_usd
    {
        parts.push(format!("{} so far (est.)", format_usd(usd)).into());
    }
    if view.injected_tokens > view.tokens {
        let more = if view.may_lack_items() { "+" } else { "" };
        let injected = format_tokens(view.injected_tokens);
        parts.push(format!("{about}{injected}{more} injected").into());
    }
    parts.into_iter().map(Line::from).collect()
}
