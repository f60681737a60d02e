//! Where each file stood in each turn.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::lifecycle::{Change, Entry, Event, File, Stage, State};
use crate::view::Moment;

/// A stretch of the conversation, or the break between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Turn(u32),
    /// What is left of a turn after a break.
    Rest,
    Compaction,
    Rewind,
}

/// A file at the end of a column, or the most notable thing that happened to it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Unused,
    InContext,
    Dropped,
    Loaded,
    BlindEdit,
}

#[derive(Default)]
struct Track {
    /// Only the columns in which it changed, so that a long session stays small.
    standing: BTreeMap<usize, Cell>,
    happened: BTreeMap<usize, Cell>,
    loads: u32,
    blind_edits: u32,
}

pub struct Timeline {
    pub columns: Vec<Column>,
    tracks: HashMap<String, Track>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { columns: vec![Column::Turn(1)], tracks: HashMap::new() }
    }
}

impl Timeline {
    /// Takes what an entry changed. `state` is the main conversation's after it.
    pub fn advance(&mut self, entry: &Entry, moment: &Moment, state: &State) {
        for change in moment.in_main(entry) {
            match change {
                // The launch belongs to the first turn.
                Change::TurnBegan(1) => {}
                Change::TurnBegan(number) => self.columns.push(Column::Turn(*number)),
                Change::Compacted => self.columns.extend([Column::Compaction, Column::Rest]),
                Change::Rewound => self.columns.extend([Column::Rewind, Column::Rest]),
                Change::Loaded { path, .. }
                | Change::Withdrawn { path }
                | Change::Dropped { path }
                | Change::Recovered { path } => self.note(path, state),
                _ => {}
            }
        }
        if let Event::BlindEdit(edit) = &entry.event {
            edit.missing.iter().for_each(|path| self.note(path, state));
        }
    }

    fn note(&mut self, path: &str, state: &State) {
        if let Some(file) = state.file(path) {
            self.tracks.entry(path.to_owned()).or_default().note(file, self.columns.len() - 1);
        }
    }

    pub fn cell(&self, path: &Path, column: usize) -> Cell {
        let Some(track) = self.tracks.get(&*path.to_string_lossy()) else { return Cell::Unused };
        track.happened.get(&column).copied().unwrap_or_else(|| track.standing_at(column))
    }

    /// The file at the end of a column, whatever happened in it.
    pub fn standing(&self, path: &Path, column: usize) -> Cell {
        let track = self.tracks.get(&*path.to_string_lossy());
        track.map_or(Cell::Unused, |track| track.standing_at(column))
    }
}

impl Track {
    fn standing_at(&self, column: usize) -> Cell {
        self.standing.range(..=column).next_back().map_or(Cell::Unused, |(_, cell)| *cell)
    }

    fn note(&mut self, file: &File, column: usize) {
        let standing = match file.stage() {
            Stage::Discovered => Cell::Unused,
            Stage::Dropped => Cell::Dropped,
            Stage::Loaded | Stage::Resident | Stage::Reloaded => Cell::InContext,
        };
        if standing != self.standing_at(column) {
            self.standing.insert(column, standing);
        }
        if file.blind_edits > self.blind_edits {
            self.happened.insert(column, Cell::BlindEdit);
        } else if file.loads() > self.loads {
            self.happened.entry(column).or_insert(Cell::Loaded);
        }
        if file.loads() < self.loads {
            self.withdraw_last_load();
        }
        (self.loads, self.blind_edits) = (file.loads(), file.blind_edits);
    }

    /// The transcript did not bear out a hook's report.
    fn withdraw_last_load(&mut self) {
        let last = self.happened.iter().rev().find(|(_, cell)| **cell == Cell::Loaded);
        if let Some((&column, _)) = last {
            self.happened.remove(&column);
            self.standing.retain(|at, cell| *at < column || *cell != Cell::InContext);
        }
    }
}
