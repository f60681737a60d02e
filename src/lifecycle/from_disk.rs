//! The events that follow from a look at the disk.

use super::observe::Step;
use super::{Event, Found, What};

impl Step<'_> {
    pub fn find(&mut self, files: Vec<Found>) {
        for Found { path, kind, importer, on_disk } in files {
            let known = self.state().file(&path);
            if known
                .is_some_and(|file| file.kind == kind && file.on_disk.as_ref() == Some(&on_disk))
            {
                continue;
            }
            let event = Event {
                kind: Some(kind),
                importer,
                launch: on_disk.folder.is_none(),
                cut: on_disk.cut,
                folder: on_disk.folder,
                globs: on_disk.globs,
                ..Event::about(What::Discovered, &path)
            };
            self.emit(event.with_text(on_disk.tokens, on_disk.hash));
        }
    }

    pub fn survey(&mut self, files: Vec<Found>, capped: bool) {
        let found: std::collections::HashSet<_> = files.iter().map(|file| &file.path).collect();
        let known = self.state().files.iter().filter(|file| file.on_disk.is_some());
        let gone = known.filter(|file| !capped && !found.contains(&file.path));
        for event in gone.map(|file| Event::about(What::Vanished, &file.path)).collect::<Vec<_>>() {
            self.emit(event);
        }
        self.find(files);
        if !self.state().is_surveyed || self.state().survey_was_capped != capped {
            self.emit(Event { cut: capped, ..Event::of(What::Surveyed) });
        }
    }
}
