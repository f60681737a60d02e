//! The marks that tell the guard which files to send.

use crate::lifecycle::file::Touch;
use crate::lifecycle::state::State;

impl State {
    /// Numbers a touch of this path, made now.
    pub(super) fn touch(&mut self, path: Option<&str>) -> Touch {
        self.guard.touches += 1;
        Touch { path: path.map(str::to_owned), turn: self.turns.count(), order: self.guard.touches }
    }

    /// Leaves a file for the guard's next hook.
    pub(super) fn leave_for_guard(&mut self, path: &str, touched: Option<&str>) {
        let touch = self.touch(touched);
        let file = self.file_mut(path, None);
        if !file.is_in_context() && !file.guard.was_requested {
            file.guard.is_waiting = true;
            file.guard.touch = Some(touch);
        }
    }

    /// The guard has decided on a file without sending it.
    pub(super) fn settle_for_guard(&mut self, path: &str, was_requested: bool) {
        let marks = &mut self.file_mut(path, None).guard;
        marks.is_waiting = false;
        marks.was_requested |= was_requested;
    }
}
