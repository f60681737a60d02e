//! The list of sessions that the user can switch to.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Row, TableState};
use unicode_width::UnicodeWidthStr;

use super::widgets::{panel, short_id, table};
use crate::client::transcript::Caption;
use crate::lifecycle::State;
use crate::session::find::FoundSession;
use crate::session::{Recording, Surveys};
use crate::ui::term::{printable, short_path, shorten};

/// A longer transcript that has no ledger yet is not read merely to count its turns.
const MAX_UNRECORDED_BYTES: u64 = 64 << 20;
/// Details are read for the rows up to this far below the cursor, which is more than a screen has.
const ROWS_AHEAD: usize = 100;
const WIDEST_BRANCH: usize = 24;
/// A narrower list has no column for the folder.
const ROOM_FOR_FOLDERS: u16 = 100;

/// The list while it is open. Its first row stands for the latest session, whichever that is.
#[derive(Default)]
pub struct Picker {
    pub sessions: Vec<ListedSession>,
    pub cursor: TableState,
}

/// One row of the list.
pub struct ListedSession {
    pub target: FoundSession,
    last_active: String,
    folder: String,
    /// The details take reading, so they arrive after the list is shown.
    pub details: Option<SessionDetails>,
}

/// What only a session's transcript and ledger can tell.
pub struct SessionDetails {
    caption: Caption,
    turns: Option<u32>,
}

impl ListedSession {
    /// A row without its details.
    pub fn new(target: FoundSession, zone: &TimeZone) -> Self {
        let active = zone.to_datetime(Timestamp::try_from(target.active).unwrap_or_default());
        let folder = target.project().map(|folder| short_path(&folder, Path::new("")));
        Self {
            target,
            last_active: active.strftime("%Y-%m-%d %H:%M").to_string(),
            folder: folder.unwrap_or_default(),
            details: None,
        }
    }
}

impl SessionDetails {
    /// Reads a session's details. Its errors are left for when the session is chosen.
    pub fn read(target: &FoundSession, surveys: &Surveys) -> Self {
        Self {
            caption: target.transcript.as_deref().map(Caption::of).unwrap_or_default(),
            turns: count_turns(target, surveys),
        }
    }
}

/// The turns are counted from the ledger, so that they are those of `status`.
fn count_turns(target: &FoundSession, surveys: &Surveys) -> Option<u32> {
    if target.ledger.is_none()
        && target.transcript.as_ref()?.metadata().ok()?.len() > MAX_UNRECORDED_BYTES
    {
        return None;
    }
    let recording = Recording::read(target, &mut |project| surveys.of(project)).ok()?;
    let mut state = State::default();
    recording.for_each_entry(|entry| drop(state.apply(&entry))).ok()?;
    Some(state.turns.count())
}

impl Picker {
    /// The session that the cursor is on, or `None` on the row of the latest one.
    pub fn selected(&self) -> Option<&FoundSession> {
        let row = self.cursor.selected()?.min(self.sessions.len());
        Some(&self.sessions[row.checked_sub(1)?].target)
    }

    /// The first session in or near sight whose details have not been read.
    pub fn next_without_details(&self) -> Option<&FoundSession> {
        let last = self.cursor.selected().unwrap_or(0).min(self.sessions.len()) + ROWS_AHEAD;
        let near = self.sessions.iter().take(last).skip(self.cursor.offset().saturating_sub(1));
        near.filter(|session| session.details.is_none()).map(|session| &session.target).next()
    }

    /// Draws the list over the whole of `area`.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let area = panel(frame, area, "Sessions", true);
        let mut rows = vec![Row::new(["latest", "as they start"])];
        let mut branch_width = "Branch".len();
        for session in &self.sessions {
            let details = session.details.as_ref();
            let caption = details.map(|details| &details.caption);
            let branch = caption.and_then(|caption| caption.branch.as_deref()).unwrap_or("");
            let branch = shorten(&printable(branch), WIDEST_BRANCH, "…");
            branch_width = branch_width.max(branch.width());
            let title = caption.and_then(|caption| caption.title.as_deref()).unwrap_or("");
            let turns = match details {
                None => String::new(),
                Some(SessionDetails { turns: None, .. }) => "?".to_owned(),
                Some(SessionDetails { turns: Some(turns), .. }) => turns.to_string(),
            };
            rows.push(Row::new([
                Line::from(short_id(&session.target.id)),
                Line::from(session.last_active.clone()),
                Line::from(turns).right_aligned(),
                Line::from(branch),
                Line::from(printable(title).into_owned()),
                Line::from(session.folder.clone()),
            ]));
        }
        let mut widths =
            vec![Length(8), Length(16), Length(5), Length(branch_width as u16), Fill(3)];
        if area.width >= ROOM_FOR_FOLDERS {
            widths.push(Fill(2));
        }
        let heading = Row::new(["Id", "Last active", "Turns", "Branch", "Title", "Started in"]);
        let table = table(rows, widths, true).header(heading.dim());
        frame.render_stateful_widget(table, area, &mut self.cursor);
    }
}
