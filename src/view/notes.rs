//! What limits a session's figures, in words. An unknown figure is explained, never shown as zero.

use super::overview::Overview;
use crate::lifecycle::State;
use crate::session::Health;
use crate::ui::term::plural;

/// How many of a context's requests were checked against the client's record, or why none was.
/// `None` before the first request.
pub fn verification(state: &State) -> Option<String> {
    let billing = &state.billing;
    let requests = plural(billing.requests as usize, "request");
    if billing.requests == 0 {
        return None;
    }
    if billing.verified == 0 {
        let client =
            state.location.client.as_deref().map_or(String::new(), |version| format!(" {version}"));
        return Some(format!(
            "0 of {requests} checked: the transcript of Claude Code{client} has no record of them"
        ));
    }
    let mut told = format!(
        "{} of {requests} checked against the client's record, {} corrected",
        billing.verified, billing.corrected
    );
    if billing.verified < billing.requests {
        told += "; the others have no whole record, as when a fork inherited them";
    }
    Some(told)
}

impl Overview {
    /// Where the figures come from. That is `transcript`, or `ledger` once the transcript has gone,
    /// or `hooks` if there never was one.
    pub fn source(&self) -> &'static str {
        match (self.recording.follows_transcript, &self.state().position.last_row) {
            (true, _) => "transcript",
            (false, Some(_)) => "ledger",
            (false, None) => "hooks",
        }
    }

    /// One note for each thing that makes the figures incomplete.
    pub fn notes(&self) -> Vec<String> {
        let state = self.state();
        let mut notes = Vec::new();
        match self.source() {
            "hooks" => notes.push(
                "No transcript could be read, so this is from hooks alone. They do not report \
                 requests, rewinds or the files that the client restores after a compaction."
                    .to_owned(),
            ),
            "ledger" => notes.push(
                "The transcript has gone, so this is from the ledger and hooks alone.".to_owned(),
            ),
            _ => {}
        }
        if let Health::NotRecording(why) = &self.recording.health {
            notes.push(format!("Not recording: {why}."));
        }
        if self.recording.unreadable_rows > 0 {
            let rows = plural(self.recording.unreadable_rows as usize, "row");
            notes.push(format!(
                "{rows} of the transcript could not be understood: broken, longer than 32 MiB, or of a new shape."
            ));
        }
        if state.disk.is_capped {
            notes.push(
                "The walk for instruction files stopped at its limit, so there may be more."
                    .to_owned(),
            );
        }
        for model in &self.view.unpriced_models {
            if model.is_empty() {
                notes.push(
                    "Some replies name no model, so their requests are not in the cost.".into(),
                );
                continue;
            }
            notes.push(format!(
                "{model} has no price, so its requests are not in the cost. Give one under [prices] in the config."
            ));
        }
        if state.billing.unmetered > 0 {
            let requests = plural(state.billing.unmetered as usize, "request");
            notes.push(format!(
                "The API reported no usage for {requests}, so what they cost is not known."
            ));
        }
        if state.lacks_its_subagents() {
            notes.push("No transcript of this session's subagents was found, so their requests are not counted.".to_owned());
        }
        if state.guesses_launch_files() {
            notes.push(
                "This client does not record its launch files, and no hook reported them. Those shown \
                 are the ones on disk that are as old as the session, so some may be missing."
                    .to_owned(),
            );
        }
        if state.billing.requests > 0 && state.billing.verified == 0 {
            notes.push(
                "With no record of the requests, the system prompt and the tools' definitions are not \
                 known, and other items only as far as the transcript's rows show them."
                    .to_owned(),
            );
        }
        notes
    }
}
