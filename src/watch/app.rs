//! What the user is looking at, and how keys and the feed's updates change that.

use std::path::Path;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::feed::{FeedRequest, FeedUpdate};
use super::model::WatchModel;
use super::navigation::{Navigation, move_cursor};
use super::picker::Picker;
use crate::ui::term::short_path;

/// What a key asks of the main loop.
pub enum KeyOutcome {
    Quit,
    Ask(FeedRequest),
}

/// The state of the screen.
#[derive(Default)]
pub struct App {
    /// The printable name of the folder whose sessions are watched.
    pub folder: String,
    /// The feed has looked, and the project has no session yet.
    pub is_waiting: bool,
    pub model: Option<Box<WatchModel>>,
    pub navigation: Navigation,
    /// The list of sessions, while it covers the screen.
    pub picker: Option<Picker>,
    /// The feed is reading the details of a listed session.
    awaits_details: bool,
}

impl App {
    /// The screen before the feed's first update.
    pub fn new(folder: &Path) -> Self {
        Self { folder: short_path(folder, Path::new("")), ..Self::default() }
    }

    /// Takes in what the feed has read.
    pub fn update(&mut self, update: FeedUpdate) {
        match update {
            FeedUpdate::NoSessionYet => {
                self.is_waiting = true;
                self.model = None;
            }
            FeedUpdate::Session(model) => {
                if self.shown_id() != Some(&model.id) {
                    self.navigation = Navigation::default();
                }
                self.is_waiting = false;
                self.model = Some(model);
            }
            FeedUpdate::SessionList(sessions) => {
                let shown = sessions.iter().position(|row| Some(&row.target.id) == self.shown_id());
                if let Some(picker) = &mut self.picker {
                    picker.cursor.select(Some(shown.map_or(0, |index| index + 1)));
                    picker.sessions = sessions;
                }
            }
            FeedUpdate::Details { id, details } => {
                self.awaits_details = false;
                if let Some(picker) = &mut self.picker
                    && let Some(row) = picker.sessions.iter_mut().find(|row| row.target.id == id)
                {
                    row.details = Some(details);
                }
            }
        }
    }

    /// The request for the details that the list lacks next. They are asked for one at a time, so
    /// that the reading stops when the list is closed.
    pub fn next_details_request(&mut self) -> Option<FeedRequest> {
        if self.awaits_details {
            return None;
        }
        let target = self.picker.as_ref()?.next_without_details()?.clone();
        self.awaits_details = true;
        Some(FeedRequest::ReadDetails(target))
    }

    /// Acts on a key, and says if the main loop has to act on it too.
    pub fn press(&mut self, key: KeyEvent) -> Option<KeyOutcome> {
        let is_interrupt =
            key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
        if is_interrupt || key.code == KeyCode::Char('q') {
            return Some(KeyOutcome::Quit);
        }
        if self.picker.is_some() {
            return self.press_in_picker(key.code).map(KeyOutcome::Ask);
        }
        if key.code == KeyCode::Char('s') {
            self.picker = Some(Picker::default());
            return Some(KeyOutcome::Ask(FeedRequest::ListSessions));
        }
        if let Some(model) = &self.model {
            self.navigation.press(key.code, model);
        }
        None
    }

    fn press_in_picker(&mut self, code: KeyCode) -> Option<FeedRequest> {
        let picker = self.picker.as_mut()?;
        match code {
            KeyCode::Char('s') | KeyCode::Esc => self.picker = None,
            // No row is selected until the list has arrived.
            KeyCode::Enter if picker.cursor.selected().is_some() => {
                let request = match picker.selected() {
                    Some(target) => FeedRequest::Show(target.clone()),
                    None => FeedRequest::FollowLatest,
                };
                self.picker = None;
                return Some(request);
            }
            _ => move_cursor(&mut picker.cursor, code),
        }
        None
    }

    fn shown_id(&self) -> Option<&String> {
        self.model.as_ref().map(|model| &model.id)
    }
}
