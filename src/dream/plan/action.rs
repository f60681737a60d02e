//! The things that dream can do to a memory folder.

use std::fmt;

use crate::dream::memory::Note;
use crate::edit::{self, Effect, Splice, diff};

/// One thing that dream offers to do.
pub type DreamAction = edit::Action<Tidying>;

/// The kinds of action, in the order in which a plan lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DreamKind {
    Prune,
    Merge,
    Dedup,
    Date,
    Rename,
    Index,
}

impl fmt::Display for DreamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Prune => "prune",
            Self::Merge => "merge",
            Self::Dedup => "dedup",
            Self::Date => "date",
            Self::Rename => "rename",
            Self::Index => "index",
        })
    }
}

/// What an action does to its file. Splices refer to the file as it is on the disk.
#[derive(Debug)]
pub enum Tidying {
    PruneNote,
    PruneSection(Vec<Splice>),
    /// The notes with these names go into the action's file.
    Merge(Vec<String>),
    /// Pointers at the file `source` replace the statements that it makes too.
    Dedup {
        splices: Vec<Splice>,
        source: String,
    },
    FixDates(Vec<Splice>),
    RenamePaths(Vec<Splice>),
    UpdateIndex,
    RebuildIndex,
}

impl Tidying {
    /// The changes to the text of the action's file, if it makes any in place.
    pub fn splices(&self) -> &[Splice] {
        match self {
            Self::PruneSection(splices)
            | Self::Dedup { splices, .. }
            | Self::FixDates(splices)
            | Self::RenamePaths(splices) => splices,
            Self::PruneNote | Self::Merge(_) | Self::UpdateIndex | Self::RebuildIndex => &[],
        }
    }

    /// The notes that a merge takes in.
    pub fn absorbed(&self) -> &[String] {
        if let Self::Merge(names) = self { names } else { &[] }
    }

    /// The file that holds what a dedup removes.
    pub fn source(&self) -> Option<&str> {
        if let Self::Dedup { source, .. } = self { Some(source) } else { None }
    }

    /// The action that makes this effect's splices in a note. They must be in order.
    pub fn in_note(self, note: &Note) -> DreamAction {
        let diff =
            diff::of_splices(&note.name, &note.text, &note.outline.line_index, self.splices());
        DreamAction::new(self, &note.name, &[note.hash], diff)
    }
}

impl Effect for Tidying {
    type Kind = DreamKind;

    fn kind(&self) -> DreamKind {
        match self {
            Self::PruneNote | Self::PruneSection(_) => DreamKind::Prune,
            Self::Merge(_) => DreamKind::Merge,
            Self::Dedup { .. } => DreamKind::Dedup,
            Self::FixDates(_) => DreamKind::Date,
            Self::RenamePaths(_) => DreamKind::Rename,
            Self::UpdateIndex | Self::RebuildIndex => DreamKind::Index,
        }
    }

    fn label(&self) -> &'static str {
        match self {
            Self::PruneNote | Self::PruneSection(_) => "PRUNE",
            Self::Merge(_) => "MERGE",
            Self::Dedup { .. } => "DEDUP",
            Self::FixDates(_) => "DATE FIX",
            Self::RenamePaths(_) => "RENAME",
            Self::UpdateIndex => "INDEX UPDATE",
            Self::RebuildIndex => "INDEX REBUILD",
        }
    }
}
