//! What one row leaves for the next to use, though it is no event.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::facts::{is_instruction, real};
use crate::client::transcript::{Fact, ToolCall};
use crate::lifecycle::{Load, Observation, State};

const MAX_NOTED: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notes {
    /// The files that the latest reply touched, one of which triggers the next load.
    touched: Vec<String>,
    /// The last of them that was edited, with the offset of that reply.
    edited: Option<(String, u64)>,
    /// Instruction files that Claude has written whole since the last compaction. Their text is in
    /// the conversation, and the client does not load them.
    pub authored: Vec<String>,
}

impl Notes {
    pub fn take(&mut self, fact: &Fact, state: &State) {
        match fact {
            Fact::Prompt | Fact::Request(_) => {
                self.touched.clear();
                self.edited = None;
            }
            Fact::Call(call) => note(&mut self.touched, call.path()),
            Fact::Ran { call: ToolCall::Write { path }, failed: false, .. }
                if is_instruction(state, path) =>
            {
                note(&mut self.authored, Some(&real(path)));
            }
            Fact::Ran { call, asked, failed: false, .. } if call.edited_path().is_some() => {
                self.edited = call.path().map(|path| (path.to_owned(), *asked));
            }
            Fact::Compaction { .. } | Fact::Rewind { .. } => *self = Self::default(),
            _ => {}
        }
    }

    /// The touched file that most likely loaded this one. A hook, if one comes, knows for certain.
    pub fn trigger_of(&self, loaded: &str) -> Option<String> {
        let touched = &self.touched;
        let folder = Path::new(loaded).parent()?;
        let below = touched.iter().find(|path| Path::new(path).starts_with(folder));
        below.or(touched.first().filter(|_| touched.len() == 1)).cloned()
    }

    /// A file that loads because of an edit was missing from it. That tells of a blind edit when no walk
    /// has found the file, as in a project that has since been deleted.
    pub fn edit_shown_blind(&self, load: &Load, state: &State) -> Option<Observation> {
        let (path, asked) = self.edited.as_ref()?;
        let is_unknown = state
            .file(&load.path)
            .is_none_or(|file| file.on_disk.is_none() && file.copies.is_empty());
        let is_unjudged = state.blind_edit_offset < Some(*asked);
        (is_unknown && is_unjudged && load.trigger.as_ref() == Some(path) && *path != load.path)
            .then(|| Observation::BlindEdit {
                path: path.clone(),
                missing: vec![load.path.clone()],
                by_shell: false,
            })
    }
}

fn note(paths: &mut Vec<String>, path: Option<&str>) {
    if let Some(path) =
        path.filter(|path| paths.len() < MAX_NOTED && !paths.iter().any(|p| p == path))
    {
        paths.push(path.to_owned());
    }
}
