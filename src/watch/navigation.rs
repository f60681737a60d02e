//! Where the user is in one session's panels, and the keys that move there.

use ratatui::crossterm::event::KeyCode;
use ratatui::widgets::TableState;

use super::model::WatchModel;
use crate::view::FileView;

/// More unused files than this would bury the ones that loaded, so they are hidden at first.
const UNUSED_SHOWN: usize = 8;
const ROWS_IN_A_PAGE: u16 = 10;
const COLUMNS_PER_PRESS: usize = 5;

/// The panels, from the top of the screen down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Files,
    Items,
    Subagents,
    Events,
}

impl Panel {
    /// Every panel, in the order in which Tab goes through them.
    pub const ALL: [Self; 4] = [Self::Files, Self::Items, Self::Subagents, Self::Events];
}

/// The user's focus, cursors and scrolling in one session.
#[derive(Default)]
pub struct Navigation {
    pub focus: Panel,
    /// How many of the timeline's latest columns are scrolled out of sight.
    pub columns_back: usize,
    cursors: [TableState; Panel::ALL.len()],
    /// Whether unused files are shown, once the user has chosen.
    shows_unused: Option<bool>,
}

impl Navigation {
    /// Acts on a key. One that has no meaning here does nothing.
    pub fn press(&mut self, code: KeyCode, model: &WatchModel) {
        match code {
            KeyCode::Tab => self.focus = self.next_panel(model),
            KeyCode::Left | KeyCode::Char('h') => self.columns_back += COLUMNS_PER_PRESS,
            KeyCode::Right | KeyCode::Char('l') => {
                self.columns_back = self.columns_back.saturating_sub(COLUMNS_PER_PRESS);
            }
            KeyCode::Char('a') => self.shows_unused = Some(!self.shows_unused(model)),
            KeyCode::Esc => *self = Self::default(),
            _ => move_cursor(self.cursor(self.focus), code),
        }
    }

    /// A panel with no rows is not drawn, so Tab passes over it.
    fn next_panel(&self, model: &WatchModel) -> Panel {
        match self.focus {
            Panel::Files if !model.items.is_empty() => Panel::Items,
            Panel::Files | Panel::Items if !model.subagents.is_empty() => Panel::Subagents,
            Panel::Files | Panel::Items | Panel::Subagents => Panel::Events,
            Panel::Events => Panel::Files,
        }
    }

    /// The cursor of a panel's table.
    pub fn cursor(&mut self, panel: Panel) -> &mut TableState {
        &mut self.cursors[panel as usize]
    }

    /// The files that the tree is to show.
    pub fn shown_files<'m>(&self, model: &'m WatchModel) -> Vec<&'m FileView> {
        let shows_unused = self.shows_unused(model);
        model.view.files.iter().filter(|file| shows_unused || !is_unused(file)).collect()
    }

    fn shows_unused(&self, model: &WatchModel) -> bool {
        let unused = model.view.files.iter().filter(|file| is_unused(file));
        self.shows_unused.unwrap_or_else(|| unused.count() <= UNUSED_SHOWN)
    }
}

fn is_unused(file: &FileView) -> bool {
    !file.in_context && file.loads == 0 && file.subagent_loads == 0 && file.blind_edits == 0
}

/// Moves a table's cursor. It may go past the last row, since drawing brings it back.
pub fn move_cursor(cursor: &mut TableState, code: KeyCode) {
    match code {
        KeyCode::Down | KeyCode::Char('j') => cursor.select_next(),
        KeyCode::Up | KeyCode::Char('k') => cursor.select_previous(),
        KeyCode::PageDown => cursor.scroll_down_by(ROWS_IN_A_PAGE),
        KeyCode::PageUp => cursor.scroll_up_by(ROWS_IN_A_PAGE),
        KeyCode::Home => cursor.select_first(),
        KeyCode::End => cursor.select_last(),
        _ => {}
    }
}
