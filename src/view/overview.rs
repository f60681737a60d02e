//! All that is known of a session, from a replay of its whole ledger.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::history::{Moment, SessionHistory};
use super::snapshot::Snapshot;
use crate::cost::prices::Prices;
use crate::lifecycle::{Change, Entry, Event, State};
use crate::session::find::FoundSession;
use crate::session::{Recording, Survey};

/// A session at the end of its ledger, from which the commands take what they show.
pub struct Overview {
    pub recording: Recording,
    pub history: SessionHistory,
    /// The main conversation, with its subagents' totals.
    pub view: Snapshot,
    /// The subagents, sorted by id.
    pub subagents: Vec<Subagent>,
    /// The blind edits in their order, the subagents' too.
    pub blind_edits: Vec<EditView>,
    /// No request has followed the last rewind, so the size of the last one is out of date.
    pub is_just_rewound: bool,
}

/// One subagent's context. Its fields are those of `subagents[]` in JSON.
#[derive(Serialize)]
pub struct Subagent {
    pub id: String,
    #[serde(flatten)]
    pub view: Snapshot,
}

/// One blind edit. Its fields are those of `blind_edits[]` in JSON.
#[derive(Clone, Serialize)]
pub struct EditView {
    pub time: Timestamp,
    pub path: String,
    pub missing: Vec<String>,
    /// How it was made: `edit` for an Edit or a Write, and `shell` for a command.
    pub by: String,
    pub agent: Option<String>,
}

impl EditView {
    /// The blind edit that an entry added, if it added one.
    pub fn blind(entry: &Entry, moment: &Moment) -> Option<Self> {
        let Event::BlindEdit(edit) = &entry.event else { return None };
        if !moment.changes.contains(&Change::Edited) {
            return None;
        }
        Some(Self {
            time: entry.time,
            path: edit.path.clone(),
            missing: edit.missing.clone(),
            by: edit.reason.clone(),
            agent: entry.agent.clone(),
        })
    }
}

impl Overview {
    /// Reads a session to its end.
    pub fn read(target: &FoundSession, prices: &Prices) -> Result<Self> {
        Self::of(Recording::read(target, &mut Survey::of)?, prices, |_, _, _| {})
    }

    /// Replays a recording. `watcher` sees each entry with what it changed, and the history so far.
    pub fn of(
        recording: Recording,
        prices: &Prices,
        mut watcher: impl FnMut(&Entry, &Moment, &SessionHistory),
    ) -> Result<Self> {
        let mut history = SessionHistory::default();
        let mut blind_edits = Vec::new();
        let mut is_just_rewound = false;
        recording.for_each_entry(|entry| {
            let moment = history.advance(&entry);
            blind_edits.extend(EditView::blind(&entry, &moment));
            if moment.in_main(&entry).contains(&Change::Rewound) {
                is_just_rewound = true;
            } else if entry.agent.is_none() && moment.changes.contains(&Change::Billed) {
                is_just_rewound = false;
            }
            watcher(&entry, &moment, &history);
        })?;
        let mut view = history.snapshot(None, prices);
        view.mark_changed(&recording.changed_on_disk);
        view.mark_stubs(&history.main.state);
        let ids = history.subagents.keys();
        let subagents =
            ids.map(|id| Subagent { id: id.clone(), view: history.snapshot(Some(id), prices) });
        Ok(Self {
            subagents: subagents.collect(),
            recording,
            history,
            view,
            blind_edits,
            is_just_rewound,
        })
    }

    /// The main conversation's state.
    pub fn state(&self) -> &State {
        &self.history.main.state
    }
}

impl SessionHistory {
    /// The whole snapshot of the main conversation or of a subagent, as far as the replay has come.
    pub fn snapshot(&self, agent: Option<&str>, prices: &Prices) -> Snapshot {
        let project = Path::new(self.main.state.project().unwrap_or(""));
        let mut snapshot = Snapshot::of(&self.context(agent).state, project, None, prices);
        snapshot.add_files_on_disk(&self.inventory);
        snapshot.items = self.items(agent, &snapshot.vocabulary(), prices);
        snapshot
    }
}
