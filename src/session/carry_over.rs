//! What one row leaves for a later one to use, though it is no event.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::client::transcript::ToolCall;
use crate::lifecycle::{Edit, Load, State, reason};

/// Each list here keeps this many of its newest members.
const MAX_NOTED: usize = 32;
/// What a command changed is looked for only this long after it ended.
const SCAN_WITHIN: SignedDuration = SignedDuration::from_mins(10);

/// What earlier rows told that is needed to interpret later ones, and that no event holds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CarryOver {
    /// The files that the latest reply touched, one of which triggers the next load.
    touched: Vec<String>,
    /// The last of them that was edited, with the offset of that reply.
    edited: Option<(String, u64)>,
    /// Instruction files that Claude has written whole since the last compaction. Their text is in
    /// the conversation, and the client does not load them.
    authored: Vec<String>,
    /// The files that were loaded on demand since the last compaction.
    loaded: Vec<LoadedName>,
    /// For each result that showed an instruction file, the key of its call and the id of its row.
    results: Vec<(u64, String)>,
    /// The nested folders of skills that the client has found.
    pub skill_folders: Vec<String>,
    /// The shell commands whose changes nobody has looked for yet.
    pub runs: Vec<FinishedRun>,
    /// When the last tool ended, and the file that it was about. The next cannot have begun sooner.
    last_result: Option<(i64, Option<String>)>,
}

/// The hashes of a loaded file's path: as the client spelled it, and from its folder's real path.
#[derive(PartialEq, Serialize, Deserialize)]
struct LoadedName {
    spelled: u64,
    in_real_folder: u64,
}

/// A shell command that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FinishedRun {
    pub command: String,
    pub cwd: String,
    pub started_ms: i64,
    pub ended_ms: i64,
    /// The offset of the reply that asked for it.
    pub asked: Option<u64>,
    /// The file that the tool just before it changed. Its time can fall in this run's.
    pub edited_before: Option<String>,
}

impl CarryOver {
    /// A prompt or a request ends the touches of the reply before it.
    pub fn begin_request(&mut self) {
        self.touched.clear();
        self.edited = None;
    }

    /// A compaction or a rewind takes out what the conversation held.
    pub fn start_afresh(&mut self) {
        self.begin_request();
        self.authored.clear();
        self.loaded.clear();
    }

    /// Notes that the latest reply touched this file.
    pub fn note_touch(&mut self, path: &str) {
        if self.touched.len() < MAX_NOTED && !self.touched.iter().any(|known| known == path) {
            self.touched.push(path.to_owned());
        }
    }

    /// Notes that the reply at the offset `asked` edited this file.
    pub fn note_edit(&mut self, path: &str, asked: u64) {
        self.edited = Some((path.to_owned(), asked));
    }

    /// Notes that Claude has written the whole of this instruction file.
    pub fn note_authored(&mut self, path: String) {
        push_new(&mut self.authored, path);
    }

    /// Notes a load on demand, and says whether the file came before under another name of its folder.
    pub fn note_load(&mut self, spelled: &str, in_real_folder: &str) -> bool {
        let name = LoadedName {
            spelled: xxh3_64(spelled.as_bytes()),
            in_real_folder: xxh3_64(in_real_folder.as_bytes()),
        };
        match self.loaded.iter().find(|known| known.in_real_folder == name.in_real_folder) {
            Some(first) => first.spelled != name.spelled,
            None => {
                push_new(&mut self.loaded, name);
                false
            }
        }
    }

    /// Notes the row in which the result of a call showed an instruction file.
    pub fn note_result(&mut self, call: u64, row: &str) {
        push_new(&mut self.results, (call, row.to_owned()));
    }

    /// Notes a nested folder of skills that the client has found.
    pub fn note_skill_folder(&mut self, folder: String) {
        push_new(&mut self.skill_folders, folder);
    }

    /// Notes the end of a tool. `now` is the time of this process, not of the row.
    pub fn note_end(
        &mut self,
        call: &ToolCall,
        asked: u64,
        [started, ended]: [Timestamp; 2],
        now: Timestamp,
    ) {
        if now.duration_since(ended) > SCAN_WITHIN {
            return;
        }
        let ended_ms = ended.as_millisecond();
        let before = self.last_result.replace((ended_ms, call.edited_path().map(str::to_owned)));
        let ToolCall::Shell { command, cwd } = call else { return };
        if crate::changes::may_change_files(command) {
            let (before_ms, edited_before) = before.unwrap_or_default();
            let run = FinishedRun {
                command: command.clone(),
                cwd: cwd.clone(),
                started_ms: started.as_millisecond().max(before_ms).min(ended_ms),
                ended_ms,
                asked: Some(asked),
                edited_before,
            };
            push_new(&mut self.runs, run);
        }
    }

    /// Whether Claude has written the whole of this file since the last compaction.
    pub fn was_authored(&self, path: &str) -> bool {
        self.authored.iter().any(|known| known == path)
    }

    /// The rows of those of these calls' results that showed an instruction file.
    pub fn rows_of_results(&self, calls: &[u64]) -> Vec<String> {
        let results = self.results.iter().filter(|(call, _)| calls.contains(call));
        results.map(|(_, row)| row.clone()).collect()
    }

    /// The touched file that most likely loaded this one. A hook, if one comes, knows for certain.
    pub fn trigger_of(&self, loaded: &str) -> Option<String> {
        let folder = Path::new(loaded).parent()?;
        let below = self.touched.iter().find(|path| Path::new(path).starts_with(folder));
        match (below, &self.touched[..]) {
            (Some(path), _) | (None, [path]) => Some(path.clone()),
            _ => None,
        }
    }

    /// A file that loads because of an edit was missing from it. That tells of a blind edit when no
    /// walk has found the file, as in a project that has since been deleted.
    pub fn edit_shown_blind(&self, load: &Load, state: &State) -> Option<Edit> {
        let (path, asked) = self.edited.as_ref()?;
        let has_copy = state.file(&load.path).is_some_and(|file| !file.copies.is_empty());
        let is_known = has_copy || state.disk.kind_of(&load.path).is_some();
        let is_judged = state.edits.last_blind_offset >= Some(*asked);
        if is_known || is_judged || load.trigger.as_ref() != Some(path) || *path == load.path {
            return None;
        }
        Some(Edit {
            path: path.clone(),
            reason: reason::EDIT.to_owned(),
            missing: vec![load.path.clone()],
            asked: Some(*asked),
        })
    }
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, member: T) {
    if !list.contains(&member) {
        if list.len() == MAX_NOTED {
            list.remove(0);
        }
        list.push(member);
    }
}
