//! Where each file stood in each turn.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::lifecycle::{Change, Entry, Event, Stage, State, TrackedFile};
use crate::view::Moment;

/// A stretch of the conversation, or the break between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    Turn(u32),
    /// What is left of a turn after a break.
    RestOfTurn,
    Compaction,
    Rewind,
}

/// What a column shows of a file: the most notable thing that happened to it there, or else its
/// state at the column's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMark {
    Unused,
    InContext,
    Dropped,
    Loaded,
    BlindEdit,
}

/// One file's marks, by the index of their column.
#[derive(Default)]
struct FileTimeline {
    /// Only the columns in which the state changed are kept, so that a long session stays small.
    states: BTreeMap<usize, FileMark>,
    /// The loads and the blind edits.
    incidents: BTreeMap<usize, FileMark>,
    /// The counts when the file was last recorded, which tell what is new.
    loads: u32,
    blind_edits: u32,
}

/// The main conversation's columns, and each file's marks in them.
pub struct Timeline {
    pub columns: Vec<Stretch>,
    files: HashMap<String, FileTimeline>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { columns: vec![Stretch::Turn(1)], files: HashMap::new() }
    }
}

impl Timeline {
    /// Records what an entry changed. `state` is the main conversation's state after that entry.
    pub fn advance(&mut self, entry: &Entry, moment: &Moment, state: &State) {
        for change in moment.in_main(entry) {
            match change {
                // The launch belongs to the first turn.
                Change::TurnBegan(1) => {}
                Change::TurnBegan(number) => self.columns.push(Stretch::Turn(*number)),
                Change::Compacted => {
                    self.columns.extend([Stretch::Compaction, Stretch::RestOfTurn])
                }
                Change::Rewound => self.columns.extend([Stretch::Rewind, Stretch::RestOfTurn]),
                Change::Loaded { path, .. }
                | Change::Withdrawn { path }
                | Change::Dropped { path }
                | Change::Recovered { path } => self.record(path, state),
                _ => {}
            }
        }
        if let Event::BlindEdit(edit) = &entry.event {
            for path in &edit.missing {
                self.record(path, state);
            }
        }
    }

    fn record(&mut self, path: &str, state: &State) {
        if let Some(file) = state.file(path) {
            self.files.entry(path.to_owned()).or_default().record(file, self.columns.len() - 1);
        }
    }

    /// What a column shows of a file.
    pub fn mark(&self, path: &Path, column: usize) -> FileMark {
        let Some(file) = self.files.get(&*path.to_string_lossy()) else { return FileMark::Unused };
        file.incidents.get(&column).copied().unwrap_or_else(|| file.state_after(column))
    }

    /// A file's state at the end of a column, whatever happened in it.
    pub fn state_after(&self, path: &Path, column: usize) -> FileMark {
        let file = self.files.get(&*path.to_string_lossy());
        file.map_or(FileMark::Unused, |file| file.state_after(column))
    }
}

impl FileTimeline {
    fn state_after(&self, column: usize) -> FileMark {
        self.states.range(..=column).next_back().map_or(FileMark::Unused, |(_, mark)| *mark)
    }

    fn record(&mut self, file: &TrackedFile, column: usize) {
        let state = match file.stage() {
            Stage::Discovered => FileMark::Unused,
            Stage::Dropped => FileMark::Dropped,
            Stage::Loaded | Stage::Resident | Stage::Reloaded => FileMark::InContext,
        };
        if state != self.state_after(column) {
            self.states.insert(column, state);
        }
        if file.blind_edits > self.blind_edits {
            self.incidents.insert(column, FileMark::BlindEdit);
        } else if file.loads() > self.loads {
            self.incidents.entry(column).or_insert(FileMark::Loaded);
        }
        if file.loads() < self.loads {
            self.withdraw_last_load();
        }
        self.loads = file.loads();
        self.blind_edits = file.blind_edits;
    }

    /// Takes back a load that a hook reported and the transcript did not bear out.
    fn withdraw_last_load(&mut self) {
        let last = self.incidents.iter().rev().find(|(_, mark)| **mark == FileMark::Loaded);
        if let Some((&column, _)) = last {
            self.incidents.remove(&column);
            self.states.retain(|at, mark| *at < column || *mark != FileMark::InContext);
        }
    }
}
