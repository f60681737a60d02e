//! The state of one context, the main conversation's or a subagent's, in parts.

mod items;
mod parts;
mod position;

use serde::{Deserialize, Serialize};

use super::file::{SentCopy, TrackedFile};
use super::inventory::DiskIndex;
use super::item::ItemCopy;
use crate::client::transcript;
use crate::instructions::Kind;
use items::Items;
pub(super) use parts::PendingCompaction;
use parts::{Billing, Edits, Expectations, GuardState, LaunchKnowledge, Location, Turns};
use position::{ReadPosition, Subagents};

/// All that the ledger's events come to for one context: the main conversation or a subagent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The subagent whose context this is.
    pub agent: Option<String>,
    pub location: Location,
    pub disk: DiskIndex,
    /// The launch files and the files that an event has named, sorted by path. Each holds its own
    /// confirmed copies and its provisional one. A file that is only on disk is not here.
    pub files: Vec<TrackedFile>,
    pub items: Items,
    pub expectations: Expectations,
    pub turns: Turns,
    pub billing: Billing,
    pub edits: Edits,
    pub guard: GuardState,
    pub position: ReadPosition,
    pub subagents: Subagents,
    pub(super) launch: LaunchKnowledge,
}

/// The confirmed copies that a context holds at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeldCopies {
    /// Each copy comes with its file's path.
    pub files: Vec<(String, SentCopy)>,
    pub items: Vec<ItemCopy>,
}

impl HeldCopies {
    /// Keeps the copies whose row has an offset that is wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(u64) -> bool) {
        self.files.retain(|(_, copy)| is_wanted(copy.id.offset));
        self.items.retain(|copy| is_wanted(copy.offset));
    }
}

impl State {
    /// The state before any event, for a subagent or, with `None`, for the main conversation.
    pub fn new(agent: Option<String>) -> Self {
        Self { agent, ..Self::default() }
    }

    /// The state of a subagent that has no event yet.
    pub fn for_subagent(&self, agent: &str) -> Self {
        let mut state = Self::new(Some(agent.to_owned()));
        state.share_surroundings(self);
        state
    }

    /// Takes over what all the contexts of a session have in common.
    pub fn share_surroundings(&mut self, main: &Self) {
        self.location.project.clone_from(&main.location.project);
        self.location.transcript.clone_from(&main.location.transcript);
        if self.disk.revision != main.disk.revision {
            self.disk = main.disk.clone();
        }
    }

    /// The session's folder, once an event has named it.
    pub fn project(&self) -> Option<&str> {
        self.location.project.as_deref()
    }

    /// The file at this real path, unless it is unknown or only on disk.
    pub fn file(&self, path: &str) -> Option<&TrackedFile> {
        self.position_of(path).ok().map(|index| &self.files[index])
    }

    /// The kind of an instruction file that a walk or an event has named.
    pub fn kind_of(&self, path: &str) -> Option<Kind> {
        self.file(path).map(|file| file.kind).or_else(|| self.disk.kind_of(path))
    }

    /// The confirmed copies that are in context now, as a rewind or a fork would bring them back.
    pub fn context(&self) -> HeldCopies {
        let mut files = Vec::new();
        for file in &self.files {
            files.extend(file.copies.iter().map(|copy| (file.path.clone(), copy.clone())));
        }
        HeldCopies { files, items: self.items.copies().to_vec() }
    }

    /// Client 2.1.240 and older leave a subagent's loads out of its transcript, so what it lacks
    /// cannot be told.
    pub fn knows_its_loads(&self) -> bool {
        self.agent.is_none() || self.location.client.is_none() || self.client_lists_launch_files()
    }

    /// Whether a launch file that the transcript does not list was not sent.
    pub fn client_lists_launch_files(&self) -> bool {
        self.launch.has_rows
            || self.billing.verified > 0
            || self.location.client.as_deref().is_some_and(transcript::lists_launch_files)
    }

    /// Whether the launch files are only a guess from the disk, as no row and no hook named them.
    pub fn guesses_launch_files(&self) -> bool {
        self.billing.requests > 0
            && !self.client_lists_launch_files()
            && !self.launch.is_announced
            && !self.launch.is_hooked_from_start
    }

    /// Whether subagents were asked for and none has a transcript where we look, as on clients
    /// before 2.1, which keep their rows elsewhere.
    pub fn lacks_its_subagents(&self) -> bool {
        self.billing.agent_calls > 0 && self.subagents.is_empty()
    }

    /// The file at this path, which is added if it is new. `kind` is a guess for that case.
    pub(super) fn file_mut(&mut self, path: &str, kind: Option<Kind>) -> &mut TrackedFile {
        let index = self.position_of(path).unwrap_or_else(|index| {
            let kind = self.disk.kind_of(path).or(kind).unwrap_or(Kind::Import);
            self.files.insert(
                index,
                TrackedFile { path: path.to_owned(), kind, ..TrackedFile::default() },
            );
            index
        });
        &mut self.files[index]
    }

    /// The index of a path in [`Self::files`], or else the index at which it would be inserted.
    pub(super) fn position_of(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path))
    }
}
