//! The panels below the files: skills and hooks, subagents, and the latest events.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Row, TableState};

use super::model::{TimedEvent, WatchModel};
use super::navigation::{Navigation, Panel};
use super::widgets::{panel, short_id, style_of, table};
use crate::client::item_kind::ItemKind;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{printable, shorten};
use crate::view::{ItemView, Subagent};

/// A narrower panel shows an event without its time, and an item without its cost and owner.
const ROOM_FOR_ALL_COLUMNS: u16 = 60;

/// Draws the skills that were used and the hooks that printed.
pub fn draw_items(frame: &mut Frame, area: Rect, model: &WatchModel, navigation: &mut Navigation) {
    let is_focused = navigation.focus == Panel::Items;
    let area = panel(frame, area, &format!("Skills and hooks ({})", model.items.len()), is_focused);
    let mut rows = Vec::new();
    let mut name_width = "Item".len();
    for item in &model.items {
        let name = Line::from(name_of(item));
        name_width = name_width.max(name.width());
        let cost = if item.requests > 0 { item.cost_usd.map(format_usd) } else { None };
        let row = Row::new([
            name,
            Line::from(state_of(item)),
            figure(format_tokens(item.tokens)),
            figure(cost.unwrap_or_default()),
            Line::from(format!(" {}", printable(&item.owner))),
        ]);
        rows.push(row.style(style_of(item.state.style())));
    }
    let name_width = name_width.min(usize::from(area.width) / 2) as u16;
    let mut widths = vec![Length(name_width), Length(10), Length(6)];
    if area.width >= ROOM_FOR_ALL_COLUMNS {
        widths.extend([Length(8), Fill(1)]);
    }
    let heading = Row::new([
        "Item".into(),
        "State".into(),
        figure("Tokens"),
        figure("Cost"),
        " Owner".into(),
    ]);
    let table = table(rows, widths, is_focused).header(heading.dim());
    frame.render_stateful_widget(table, area, navigation.cursor(Panel::Items));
}

fn name_of(item: &ItemView) -> String {
    let kind = if item.kind == ItemKind::Skill { "skill" } else { "hook" };
    format!("{kind} {}", printable(&item.name))
}

/// The column has room for one remark, which says more than the state that it replaces.
fn state_of(item: &ItemView) -> String {
    if item.cut {
        "cut short".to_owned()
    } else if item.copies > 1 {
        format!("{} copies", item.copies)
    } else {
        item.state.name().to_owned()
    }
}

/// Draws each subagent with the files of its own context.
pub fn draw_subagents(
    frame: &mut Frame,
    area: Rect,
    model: &WatchModel,
    navigation: &mut Navigation,
) {
    const FIXED_WIDTHS: [u16; 4] = [8, 6, 8, 8];

    let is_focused = navigation.focus == Panel::Subagents;
    let area = panel(frame, area, &format!("Subagents ({})", model.subagents.len()), is_focused);
    let taken: u16 = FIXED_WIDTHS.iter().map(|width| width + 1).sum();
    let room_for_files = usize::from(area.width.saturating_sub(taken));
    let mut rows = Vec::new();
    for Subagent { id, view } in &model.subagents {
        rows.push(Row::new([
            Line::from(short_id(id)),
            figure(format_tokens(view.tokens)),
            figure(view.requests.to_string()),
            figure(view.cost_usd.map(format_usd).unwrap_or_default()),
            Line::from(shorten(&format!(" {}", view.loaded_labels()), room_for_files, "…")),
        ]));
    }
    let heading = Row::new([
        "Id".into(),
        figure("Tokens"),
        figure("Requests"),
        figure("Cost"),
        " Loaded".into(),
    ]);
    let mut widths = FIXED_WIDTHS.map(Length).to_vec();
    widths.push(Fill(1));
    let table = table(rows, widths, is_focused).header(heading.dim());
    frame.render_stateful_widget(table, area, navigation.cursor(Panel::Subagents));
}

/// Draws the events, the latest on top.
pub fn draw_events(frame: &mut Frame, area: Rect, model: &WatchModel, navigation: &mut Navigation) {
    let is_focused = navigation.focus == Panel::Events;
    let area = panel(frame, area, "Latest events", is_focused);
    let rows = model.events.iter().map(|event| event_row(event, area.width));
    let cursor = navigation.cursor(Panel::Events);
    // Without the focus the panel returns to its top, where new events arrive.
    if !is_focused {
        *cursor = TableState::default();
    }
    frame.render_stateful_widget(table(rows, vec![Fill(1)], is_focused), area, cursor);
}

fn event_row(TimedEvent { time, line }: &TimedEvent, width: u16) -> Row<'static> {
    let time = if width < ROOM_FOR_ALL_COLUMNS { String::new() } else { format!("{time} ") };
    let word = Span::styled(format!("{:<11}", line.word), style_of(line.style));
    let room = usize::from(width).saturating_sub(time.len() + word.width());
    Row::new([Line::from_iter([time.dim(), word, shorten(&line.detail, room, "…").into()])])
}

fn figure(text: impl Into<String>) -> Line<'static> {
    Line::from(text.into()).right_aligned()
}
