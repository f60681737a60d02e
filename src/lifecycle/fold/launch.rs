//! Files found on disk, and the launch files among them.

use super::copy_of;
use crate::instructions::Kind;
use crate::lifecycle::file::{Basis, OnDisk, Provisional};
use crate::lifecycle::{Copy, Event, Stage, State, reason};

impl State {
    pub(super) fn discover(&mut self, path: &str, event: &Event) {
        let file = self.file_mut(path, event.kind);
        let was_launch = file.on_disk.as_ref().is_some_and(|disk| disk.folder.is_none());
        if was_launch && !event.launch {
            file.provisional.take_if(|own| own.copy.launch);
        }
        file.kind = event.kind.unwrap_or(file.kind);
        file.importer.clone_from(&event.importer);
        file.is_gone = false;
        file.on_disk = Some(OnDisk {
            tokens: event.tokens.unwrap_or(0),
            hash: event.text_hash(),
            cut: event.cut,
            folder: event.folder.clone(),
            globs: event.globs.clone(),
        });
        if event.launch {
            self.presume_launch_files(event);
        }
    }

    /// Until the client says which launch files it sent, the disk does.
    pub(super) fn presume_launch_files(&mut self, event: &Event) {
        if self.agent.is_some() || (self.launch_is_settled && self.client_lists_launch_files()) {
            return;
        }
        // No hook reports MEMORY.md. For the rest, hooks know an older client better than we do.
        let have_spoken = self.launch_is_announced || (self.is_hooked_from_start && self.bills > 0);
        let hooks_decide = have_spoken && !self.has_launch_rows;
        for file in &mut self.files {
            let Some(disk) = file.on_disk.as_ref().filter(|disk| disk.folder.is_none()) else {
                continue;
            };
            let is_known = file.provisional.is_some() || file.copies.iter().any(|copy| copy.launch);
            if !is_known && (file.kind == Kind::Memory || !hooks_decide) {
                let (tokens, hash, cut) = (disk.tokens, disk.hash, disk.cut);
                let copy = Copy { tokens, hash, cut, launch: true, ..copy_of(event) };
                file.provisional = Some(Provisional { basis: Basis::Disk, copy });
                file.fresh =
                    (self.transcript_turns + self.hook_turns == 0).then_some(Stage::Loaded);
                file.reason = Some(reason::SESSION_START.to_owned());
                file.tokens = tokens;
            }
        }
        self.charge_late_launch_files();
    }
}
