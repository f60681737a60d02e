//! What the user is looking at, and what each key does to that.

use std::path::Path;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::TableState;

use super::board::{Board, Choice};
use super::feed::{News, Request};
use crate::ui::term::short_path;
use crate::view::FileView;

/// More files than this that never loaded would bury the ones that did.
const UNUSED_SHOWN: usize = 8;
const PAGE: u16 = 10;
const TURNS_PER_PRESS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Files,
    Subagents,
    Events,
}

pub enum Action {
    Quit,
    Ask(Request),
}

/// The list of sessions. Its first row stands for the latest one, whichever that is.
#[derive(Default)]
pub struct Picker {
    pub choices: Vec<Choice>,
    pub cursor: TableState,
}

/// The user's place in one session.
#[derive(Default)]
pub struct Place {
    pub focus: Panel,
    pub cursors: [TableState; 3],
    /// How many of the timeline's latest columns are scrolled out of sight.
    pub columns_back: usize,
    shows_unused: Option<bool>,
}

#[derive(Default)]
pub struct App {
    pub folder: String,
    pub is_waiting: bool,
    pub board: Option<Box<Board>>,
    pub place: Place,
    pub picker: Option<Picker>,
}

impl App {
    pub fn new(folder: &Path) -> Self {
        Self { folder: short_path(folder, Path::new("")), ..Self::default() }
    }

    pub fn take(&mut self, news: News) {
        match news {
            News::Waiting => (self.is_waiting, self.board) = (true, None),
            News::Board(board) => {
                if self.board.as_ref().is_none_or(|old| old.id != board.id) {
                    self.place = Place::default();
                }
                (self.is_waiting, self.board) = (false, Some(board));
            }
            News::Sessions(choices) => {
                let shown = self.board.as_ref().map(|board| &board.id);
                let row = choices.iter().position(|choice| Some(&choice.target.id) == shown);
                if let Some(picker) = &mut self.picker {
                    picker.cursor.select(Some(row.map_or(0, |row| row + 1)));
                    picker.choices = choices;
                }
            }
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Action> {
        match (key.code, &mut self.picker) {
            (KeyCode::Char('c'), _) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return Some(Action::Quit);
            }
            (KeyCode::Char('q'), _) => return Some(Action::Quit),
            (KeyCode::Char('s'), None) => {
                self.picker = Some(Picker::default());
                return Some(Action::Ask(Request::ListSessions));
            }
            (KeyCode::Char('s') | KeyCode::Esc, Some(_)) => self.picker = None,
            (KeyCode::Enter, Some(_)) => return self.pick().map(Action::Ask),
            (code, Some(picker)) => move_cursor(&mut picker.cursor, code),
            (code, None) => self.place.press(code, self.board.as_ref()?),
        }
        None
    }

    fn pick(&mut self) -> Option<Request> {
        let Picker { choices, cursor } = self.picker.take()?;
        let chosen = choices.into_iter().take(cursor.selected()?).next_back();
        Some(chosen.map_or(Request::FollowLatest, |choice| Request::Show(choice.target)))
    }
}

impl Place {
    fn press(&mut self, code: KeyCode, board: &Board) {
        match code {
            KeyCode::Tab => {
                self.focus = match self.focus {
                    Panel::Files if !board.subagents.is_empty() => Panel::Subagents,
                    Panel::Files | Panel::Subagents => Panel::Events,
                    Panel::Events => Panel::Files,
                }
            }
            KeyCode::Left | KeyCode::Char('h') => self.columns_back += TURNS_PER_PRESS,
            KeyCode::Right | KeyCode::Char('l') => {
                self.columns_back = self.columns_back.saturating_sub(TURNS_PER_PRESS);
            }
            KeyCode::Char('a') => self.shows_unused = Some(!self.shows_unused(board)),
            KeyCode::Esc => *self = Self::default(),
            _ => move_cursor(&mut self.cursors[self.focus as usize], code),
        }
    }

    pub fn shows_unused(&self, board: &Board) -> bool {
        let unused = board.view.files.iter().filter(|file| is_unused(file));
        self.shows_unused.unwrap_or_else(|| unused.count() <= UNUSED_SHOWN)
    }
}

pub fn is_unused(file: &FileView) -> bool {
    !file.in_context && file.loads == 0 && file.subagent_loads == 0 && file.blind_edits == 0
}

/// Drawing brings a cursor that has gone too far back to the last row.
fn move_cursor(cursor: &mut TableState, code: KeyCode) {
    match code {
        KeyCode::Down | KeyCode::Char('j') => cursor.select_next(),
        KeyCode::Up | KeyCode::Char('k') => cursor.select_previous(),
        KeyCode::PageDown => cursor.scroll_down_by(PAGE),
        KeyCode::PageUp => cursor.scroll_up_by(PAGE),
        KeyCode::Home => cursor.select_first(),
        KeyCode::End => cursor.select_last(),
        _ => {}
    }
}
