//! The events that follow from a hook. They are provisional while there is a transcript.

use super::Observing;
use crate::lifecycle::change::Change;
use crate::lifecycle::event::{Event, Load, Removal, reason};
use crate::lifecycle::file::Basis;

impl Observing<'_> {
    /// Records the session's project and transcript, if either is new.
    pub(super) fn locate(&mut self, project: Option<String>, transcript: Option<String>) {
        let known = &self.state().location;
        let project = project.or_else(|| known.project.clone());
        let transcript = transcript.or_else(|| known.transcript.clone());
        if project != known.project || transcript != known.transcript {
            self.emit(Event::Located { project, transcript });
        }
    }

    /// Records a start of the session. A start after a compaction also reports that compaction.
    pub(super) fn start(&mut self, source: String) {
        let is_compaction = source == reason::COMPACT;
        self.emit_with_drops(Event::Started { reason: source }, reason::CLEAR);
        if is_compaction {
            self.expect_compaction(Some(reason::UNKNOWN_TRIGGER.to_owned()));
        }
    }

    /// Records a hook's report of a load, as a new load or as a second report of a known one.
    pub(super) fn announce(&mut self, load: Load) {
        let Some(file) = self.state().file(&load.path) else {
            self.emit(Event::Loaded(load));
            return;
        };
        let is_known = file.is_in_context() || file.awaits_hook(self.origin.time.as_millisecond());
        let event = match file.believed_basis() {
            Some(Basis::Kept { is_announced: false }) if load.launch => Event::Returned(load),
            Some(Basis::Disk) if load.launch => Event::Loaded(load),
            _ if is_known => Event::Confirmed(load),
            _ if file.loads() > 0 => Event::Reloaded(load),
            _ => Event::Loaded(load),
        };
        self.emit(event);
    }

    /// Records a hook's report of a compaction, which the transcript has yet to confirm.
    pub(super) fn expect_compaction(&mut self, trigger: Option<String>) {
        self.emit_with_drops(Event::Compacted { reason: trigger }, reason::COMPACTION);
    }

    /// Names the files that the event drops, unless the transcript is going to.
    fn emit_with_drops(&mut self, event: Event, why: &str) {
        let changes = self.emit(event);
        if self.origin.offset.is_some() && self.state().position.last_row.is_some() {
            return;
        }
        for change in changes {
            if let Change::Dropped { path } = change {
                let tokens = self.state().file(&path).map_or(0, |file| file.tokens);
                self.emit(Event::Dropped(Removal { path, reason: why.into(), tokens, copy: None }));
            }
        }
    }
}
