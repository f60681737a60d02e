//! How far each transcript has been read, so that reading a row twice adds nothing.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lifecycle::entry::Entry;
use crate::lifecycle::event::{Event, RowRef};

/// How far the events of one context reach in its transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadPosition {
    /// The last row that an event came from. Earlier rows have nothing more to say.
    pub last_row: Option<RowRef>,
    /// That row was found in a replaced transcript, so rows that are in the ledger may follow it.
    pub is_just_resynced: bool,
    /// The revision of the reader that derived this context's events.
    pub reader: u32,
    /// The offset of the last row that took a copy out or put one back.
    pub rearranged_at: u64,
    /// How many of the ledger's entries belong to this context.
    pub entries: u64,
    gate: RowGate,
}

impl ReadPosition {
    /// The offset of the last row that an event came from, or 0.
    pub fn offset(&self) -> u64 {
        self.gate.offset
    }

    /// Moves on to an entry from the transcript, and says whether it is news.
    pub(in crate::lifecycle) fn advance(&mut self, entry: &Entry) -> bool {
        let place = entry.place();
        if !self.gate.admit(entry, once_key(&entry.event)) {
            return false;
        }
        match &self.last_row {
            None => self.reader = entry.reader.unwrap_or(1),
            Some(last) if last.row != place.row => self.is_just_resynced = false,
            Some(_) => {}
        }
        self.is_just_resynced |= entry.event == Event::Resynced;
        self.last_row = Some(place);
        true
    }

    /// Whether the row at this offset has had this event already.
    pub fn has_seen(&self, event: &Event, offset: u64) -> bool {
        offset == self.gate.offset
            && once_key(event).is_some_and(|key| self.gate.seen.contains(&key))
    }
}

/// Lets each event of a transcript through once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct RowGate {
    offset: u64,
    /// The keys of the events that the row at that offset has had.
    seen: Vec<u64>,
}

impl RowGate {
    fn admit(&mut self, entry: &Entry, key: Option<u64>) -> bool {
        let offset = entry.offset.unwrap_or(0);
        if entry.event == Event::Resynced {
            self.offset = offset;
            // The ledger has the events of the row at which reading goes on, unless that is none.
            if entry.row.is_some() {
                let milestones =
                    [Event::Prompted, Event::Compacted { reason: None }, Event::Rewound];
                self.seen.extend(milestones.iter().filter_map(once_key));
            } else {
                self.seen.clear();
            }
            return true;
        }
        if offset < self.offset {
            return false;
        }
        if offset > self.offset {
            self.offset = offset;
            self.seen.clear();
        }
        let Some(key) = key else { return true };
        if self.seen.contains(&key) {
            return false;
        }
        self.seen.push(key);
        true
    }
}

/// Identifies an event that a row has at most once, and whose repeat the state could not tell.
fn once_key(event: &Event) -> Option<u64> {
    match event {
        Event::Prompted => Some(1),
        Event::Compacted { .. } => Some(2),
        Event::Rewound => Some(3),
        Event::Edited(edit) | Event::BlindEdit(edit) => Some(xxh3_64(edit.path.as_bytes())),
        _ => None,
    }
}

/// What the main conversation knows of its subagents' entries, sorted by the hash of their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subagents(Vec<SubagentPosition>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SubagentPosition {
    id: u64,
    entries: u64,
    gate: RowGate,
}

impl Subagents {
    /// Whether no subagent has been seen yet.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of the ledger's entries belong to this subagent.
    pub fn entries_of(&self, agent: &str) -> u64 {
        let id = xxh3_64(agent.as_bytes());
        self.0.binary_search_by_key(&id, |known| known.id).map_or(0, |index| self.0[index].entries)
    }

    /// Counts a subagent's entry, and says whether it is news.
    pub(in crate::lifecycle) fn advance(&mut self, agent: &str, entry: &Entry) -> bool {
        let id = xxh3_64(agent.as_bytes());
        let index = self.0.binary_search_by_key(&id, |known| known.id).unwrap_or_else(|index| {
            self.0.insert(index, SubagentPosition { id, ..SubagentPosition::default() });
            index
        });
        let subagent = &mut self.0[index];
        subagent.entries += 1;
        if !entry.is_from_transcript() {
            return true;
        }
        // The main conversation keeps only sums, so it cannot tell a repeated load or bill either.
        let key = match (&entry.event, entry.event.load()) {
            (Event::Billed { bill }, _) => Some(xxh3_64(bill.last_row.as_bytes())),
            (_, Some(load)) => Some(xxh3_64_with_seed(load.path.as_bytes(), 1)),
            (event, None) => once_key(event),
        };
        subagent.gate.admit(entry, key)
    }
}
