//! The totals that the main conversation keeps of its subagents.

use crate::lifecycle::change::Change;
use crate::lifecycle::entry::Entry;
use crate::lifecycle::event::{Event, Load, reason};
use crate::lifecycle::file::SAME_MOMENT_MS;
use crate::lifecycle::state::State;

impl State {
    /// Applies an entry of another context. Only the main conversation takes note of those.
    pub(super) fn apply_from_subagent(&mut self, entry: &Entry, changes: &mut Vec<Change>) {
        let (None, Some(agent)) = (&self.agent, &entry.agent) else { return };
        if !self.subagents.advance(agent, entry) {
            return;
        }
        match &entry.event {
            Event::Billed { bill } => {
                for charge in &bill.files {
                    self.file_mut(&charge.path, None).subagent_usage.add(bill, charge);
                }
            }
            Event::BlindEdit(edit) => self.count_blind_edit(edit),
            Event::Withdrawn { path: Some(path), copy: Some(_), .. } => {
                let file = self.file_mut(path, None);
                file.subagent_loads = file.subagent_loads.saturating_sub(1);
            }
            event => {
                if let Some(load) = event.load() {
                    self.load_in_subagent(load, entry, changes);
                }
            }
        }
    }

    fn load_in_subagent(&mut self, load: &Load, entry: &Entry, changes: &mut Vec<Change>) {
        let file = self.file_mut(&load.path, load.kind);
        if file.tokens == 0 {
            file.tokens = load.tokens;
        }
        file.unannounced_ms = None;
        if !entry.is_from_transcript() {
            return;
        }
        file.subagent_loads += 1;
        if matches!(entry.event, Event::Confirmed(_)) || load.launch {
            return;
        }
        // Before client 2.1.288 a subagent's hook looks like the main conversation's.
        let time_ms = entry.time.as_millisecond();
        let is_guards = file.cause.reason.as_deref() == Some(reason::GUARD);
        let has_its_hook = file.provisional.as_ref().is_some_and(|provisional| {
            !provisional.copy.launch && provisional.copy.time_ms.abs_diff(time_ms) <= SAME_MOMENT_MS
        });
        if has_its_hook && !is_guards {
            if file.believed().is_some() {
                changes.push(Change::Withdrawn { path: load.path.clone() });
            }
            file.provisional = None;
        } else {
            file.unannounced_ms = Some(time_ms);
        }
    }
}
