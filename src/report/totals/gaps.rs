//! What makes a report's figures incomplete, and the notes that say so.

use std::collections::BTreeSet;

use crate::lifecycle::State;
use crate::session::{Health, Recording};
use crate::ui::term::plural;
use crate::view::Snapshot;

/// What the sessions so far could not tell.
#[derive(Default)]
pub struct Gaps {
    pub unpriced_models: BTreeSet<String>,
    /// The sessions that have no transcript.
    hooks_only: usize,
    /// The sessions whose launch files are only a guess from the disk.
    guessed: usize,
    /// The sessions whose subagents have no transcript that we found.
    without_subagents: usize,
    /// The sessions whose client wrote no record of its requests.
    without_records: usize,
    /// The requests for which the API reported no usage.
    unmetered: u64,
    /// Why ledgers could not be written, if they could not.
    not_recording: Option<String>,
    /// One note for each session with broken rows.
    broken_rows: Vec<String>,
}

impl Gaps {
    /// Takes note of a session of which this many requests count.
    pub fn add(&mut self, recording: &Recording, state: &State, view: &Snapshot, requests: u64) {
        self.unpriced_models.extend(view.unpriced_models.iter().cloned());
        self.hooks_only += usize::from(state.position.last_row.is_none());
        self.guessed += usize::from(state.guesses_launch_files());
        self.without_subagents += usize::from(state.lacks_its_subagents());
        self.without_records += usize::from(requests > 0 && state.billing.verified == 0);
        self.unmetered += state.billing.unmetered.min(requests);
        if let Health::NotRecording(why) = &recording.health {
            self.not_recording = Some(why.clone());
        }
        if recording.unreadable_rows > 0 {
            let rows = plural(recording.unreadable_rows as usize, "row");
            self.broken_rows
                .push(format!("{rows} of the session {} could not be understood.", recording.id));
        }
    }

    /// One sentence or two for each gap. A report that shows no items needs no note on them.
    pub fn notes(&self, has_items: bool) -> Vec<String> {
        let mut notes = self.broken_rows.clone();
        if self.hooks_only > 0 {
            let sessions = plural(self.hooks_only, "session");
            notes.push(format!(
                "For {sessions} only hooks were recorded, which report no requests and no cost."
            ));
        }
        if self.guessed > 0 {
            let sessions = plural(self.guessed, "session");
            notes.push(format!(
                "For {sessions} neither the client nor a hook recorded the launch files. Only those \
                 on disk that are as old as the session are counted, so the cost may be too low or unknown."
            ));
        }
        if self.without_subagents > 0 {
            let sessions = plural(self.without_subagents, "session");
            notes.push(format!(
                "For {sessions} no subagent's transcript was found, so their requests are not counted."
            ));
        }
        if self.without_records > 0 && has_items {
            let sessions = plural(self.without_records, "session");
            notes.push(format!(
                "For {sessions} the client kept no record of its requests, so the tools, the system \
                 prompt and some other items are not counted there."
            ));
        }
        if self.unmetered > 0 {
            let requests = plural(self.unmetered as usize, "request");
            notes.push(format!(
                "The API reported no usage for {requests}, so what they cost is not known."
            ));
        }
        if let Some(why) = &self.not_recording {
            notes.push(format!(
                "Not recording: {why}. The next report will read these transcripts again."
            ));
        }
        for model in &self.unpriced_models {
            notes.push(format!(
                "{model} has no price, so its requests are not in the cost. Give one under [prices] in the config."
            ));
        }
        notes
    }
}
