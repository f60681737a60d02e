//! The events that follow from a hook. They are provisional while there is a transcript.

use super::file::Basis;
use super::observe::Step;
use super::{Event, Load, State, What, reason};

impl Step<'_> {
    pub fn locate(&mut self, project: Option<String>, transcript: Option<String>) {
        let is_new = |new: &Option<String>, known: &Option<String>| new.is_some() && new != known;
        let State { project: known_project, transcript: known_transcript, .. } = self.state();
        if is_new(&project, known_project) || is_new(&transcript, known_transcript) {
            let project = project.or_else(|| known_project.clone());
            let transcript = transcript.or_else(|| known_transcript.clone());
            self.emit(Event { project, transcript, ..Event::of(What::Located) });
        }
    }

    pub fn start(&mut self, source: &str) {
        self.emit_with_drops(Event::of(What::Started).because(source), reason::CLEAR);
    }

    pub fn announce(&mut self, load: Load) {
        let time_ms = self.origin.time.as_millisecond();
        let what = match self.state().file(&load.path) {
            None => What::Loaded,
            Some(file) => match file.believed().map(|own| own.basis) {
                Some(Basis::Kept { is_announced: false }) if load.launch => What::Returned,
                Some(Basis::Disk) if load.launch => What::Loaded,
                _ if file.is_in_context() || file.awaits_hook(time_ms) => What::Confirmed,
                _ if file.loads() > 0 => What::Reloaded,
                _ => What::Loaded,
            },
        };
        self.emit(load.into_event(what));
    }

    pub fn expect_compaction(&mut self, trigger: Option<String>) {
        self.emit_with_drops(
            Event { reason: trigger, ..Event::of(What::Compacted) },
            reason::COMPACTION,
        );
    }

    /// Names what the event drops, unless the transcript is going to.
    fn emit_with_drops(&mut self, event: Event, why: &str) {
        let held = self.state().files.iter().filter(|file| file.is_in_context());
        let held: Vec<_> = held.map(|file| (file.path.clone(), file.tokens)).collect();
        self.emit(event);
        if self.origin.offset.is_some() && self.state().read_through.is_some() {
            return;
        }
        for (path, tokens) in held {
            if self.state().file(&path).is_some_and(|file| !file.is_in_context()) {
                self.emit(
                    Event { tokens: Some(tokens), ..Event::about(What::Dropped, &path) }
                        .because(why),
                );
            }
        }
    }
}
