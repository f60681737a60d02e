//! `dream undo`.

use std::io::Write;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::{Dream, Ending};
use crate::dream::{store, view};
use crate::ui::term;

impl Dream {
    pub fn undo(mut self, yes: bool) -> Result<Ending> {
        let store = self.store()?;
        let nothing = || anyhow!("there is no dream to undo in {}", self.place.dir.display());
        let shown = store.latest()?.ok_or_else(nothing)?;
        if shown.state == store::State::Applied {
            store.refuse_newer(&shown)?;
        }
        let undo = || {
            self.place.permit_writing()?;
            store.lock()?.undo(&shown)
        };
        let mut restored = yes.then(undo).transpose()?;
        if !self.json {
            view::report::undoing(&mut self.out, &shown)?;
            self.out.flush()?;
            if !yes && term::confirm("Undo it?")? {
                restored = Some(undo()?);
            }
        }
        if self.json {
            let files: Vec<_> = shown.files.iter().map(|record| &record.name).collect();
            let left = restored.as_ref().map_or(&[][..], |restored| &restored.left);
            let result = json!({"undone": restored.is_some(), "snapshot": shown.path, "files": files, "left": left});
            term::write_json(&mut self.out, &result)?;
        } else if let Some(restored) = &restored {
            view::report::left(&mut self.out, restored)?;
            view::say(&mut self.out, "Undone.")?;
        } else {
            view::say(
                &mut self.out,
                "Nothing was changed. `inctx dream undo --yes` does it without asking.",
            )?;
        }
        self.end(restored.is_some_and(|restored| restored.left.is_empty()))
    }
}
