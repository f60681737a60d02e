//! What an event changed. Several witnesses report one thing, and only the first report changes it.

use super::bill::{Bill, Charge};
use super::file::TrackedFile;

/// What an entry did to the state. An entry that only repeats an earlier report changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The turn with this number began.
    TurnBegan(u32),
    Compacted,
    Rewound,
    /// A file was sent anew. The load is provisional unless the event is from the transcript.
    Loaded {
        path: String,
        kind: LoadKind,
    },
    /// The transcript bore out the file's provisional load.
    Confirmed {
        path: String,
    },
    /// The file's last load did not happen after all.
    Withdrawn {
        path: String,
    },
    /// The file's last copy left the context.
    Dropped {
        path: String,
    },
    /// The file is in context again, or for the first time in a fork, without being sent anew.
    Recovered {
        path: String,
    },
    BecameResident {
        path: String,
    },
    /// The event's bill was paid.
    Billed,
    /// An earlier bill lacked a launch file whose hook came late, and is now charged for it.
    ChargedLate {
        bill: Box<Bill>,
        charge: Charge,
    },
    /// The event's items entered or left the context.
    Items,
    /// The event's edit was counted.
    Edited,
}

/// How a load relates to the file's earlier loads in the same context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    First,
    /// The file came back after a drop.
    Reload,
    /// A launch file was sent again, or a second copy joined the first.
    Repeat,
}

/// The facts of a file from which its changes follow.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    is_in_context: bool,
    is_fresh: bool,
    loads: u32,
    reloads: u32,
    confirmed_copies: usize,
}

impl Standing {
    /// What is true of the file now, to be compared with what is true after an event.
    pub fn of(file: &TrackedFile) -> Self {
        Self {
            is_in_context: file.is_in_context(),
            is_fresh: file.fresh.is_some(),
            loads: file.loads(),
            reloads: file.reloads(),
            confirmed_copies: file.copies.len(),
        }
    }

    /// How the file differs from this earlier standing. `is_load` says whether the event is a load.
    pub fn change_to(self, file: &TrackedFile, is_load: bool) -> Option<Change> {
        let now = Self::of(file);
        let path = || file.path.clone();
        if now.loads > self.loads {
            let kind = if now.reloads > self.reloads {
                LoadKind::Reload
            } else if self.loads > 0 {
                LoadKind::Repeat
            } else {
                LoadKind::First
            };
            Some(Change::Loaded { path: path(), kind })
        } else if now.loads < self.loads {
            Some(Change::Withdrawn { path: path() })
        } else if is_load && now.confirmed_copies > self.confirmed_copies {
            Some(Change::Confirmed { path: path() })
        } else if self.is_in_context && !now.is_in_context {
            Some(Change::Dropped { path: path() })
        } else if !self.is_in_context && now.is_in_context {
            Some(Change::Recovered { path: path() })
        } else if self.is_fresh && !now.is_fresh && now.is_in_context {
            Some(Change::BecameResident { path: path() })
        } else {
            None
        }
    }
}
