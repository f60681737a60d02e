//! What is known of one instruction file in one context.

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::event::{Load, LoadCause, RowRef};
use super::hash::Hash;
use super::usage::Usage;
use crate::instructions::Kind;

/// A hook and a transcript row this close in time can be about the same load.
pub(super) const SAME_MOMENT_MS: u64 = 3_000;

/// Where a file or an item is in its lifecycle. JSON calls it `state`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Discovered,
    Loaded,
    Resident,
    Dropped,
    Reloaded,
}

impl Stage {
    /// The word for this stage in all output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Discovered => "discovered",
            Self::Loaded => "loaded",
            Self::Resident => "resident",
            Self::Dropped => "dropped",
            Self::Reloaded => "reloaded",
        }
    }
}

/// One sending of a file's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentCopy {
    /// The row that carried it. A provisional copy has only the transcript's length at the time.
    pub id: RowRef,
    pub tokens: u64,
    pub hash: Hash,
    pub time_ms: i64,
    pub launch: bool,
    pub cut: bool,
    /// The copy lies within this many tokens from the start of a cached request. A later request
    /// that reads as many from the cache has read the copy. `None` until a request has carried it.
    pub cached_within: Option<u64>,
    /// A hook has reported a compaction that the transcript does not show yet.
    pub is_leaving: bool,
}

impl SentCopy {
    /// The copy that a load put into the context.
    pub(super) fn of(load: &Load, entry: &Entry) -> Self {
        Self {
            id: load.copy.clone().unwrap_or_else(|| entry.place()),
            tokens: load.tokens,
            hash: load.hash,
            time_ms: entry.time.as_millisecond(),
            launch: load.launch,
            cut: load.cut,
            cached_within: load.cached_within,
            is_leaving: false,
        }
    }
}

/// Why a copy is believed to be in context when no transcript row says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// It is a launch file on disk.
    Disk,
    Hook,
    /// It is a launch file, and the client sends those again after a compaction or a rewind.
    Kept {
        is_announced: bool,
    },
}

/// A copy that no transcript row has confirmed yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provisional {
    pub basis: Basis,
    pub copy: SentCopy,
}

/// The last touch that loaded a file, or called for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub path: Option<String>,
    pub turn: u32,
    /// A later touch has a higher order.
    pub order: u64,
}

/// What the guard needs to know of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GuardMarks {
    pub touch: Option<Touch>,
    /// A compaction dropped the file or a shell edit lacked it, and the guard has yet to decide.
    pub is_waiting: bool,
    /// The guard has asked Claude to read the file since the last compaction.
    pub was_requested: bool,
    /// The guard has refused an edit for want of the file.
    pub was_held: bool,
}

/// A launch file as it is on disk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LaunchText {
    pub tokens: u64,
    pub hash: Hash,
    pub cut: bool,
}

/// All that one context knows of one instruction file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrackedFile {
    pub path: String,
    pub kind: Kind,
    /// The copies that the transcript has confirmed, oldest first.
    pub copies: Vec<SentCopy>,
    pub provisional: Option<Provisional>,
    /// The tokens of the last copy that was sent.
    pub tokens: u64,
    pub cause: LoadCause,
    pub usage: Usage,
    pub subagent_usage: Usage,
    pub subagent_loads: u32,
    pub blind_edits: u32,
    pub guard: GuardMarks,
    pub(super) launch_text: Option<LaunchText>,
    /// A walk found the file once, and a later one did not.
    pub(super) is_gone: bool,
    /// The loads and reloads that no witness can withdraw any more, or that a row has confirmed.
    pub(super) settled_loads: u32,
    pub(super) settled_reloads: u32,
    /// The stage is `Loaded` or `Reloaded` until the next prompt.
    pub(super) fresh: Option<Stage>,
    /// The time of a load in the transcript whose hook has yet to arrive.
    pub(super) unannounced_ms: Option<i64>,
    /// The number of the last bill that charged the file.
    pub(super) last_bill: u64,
}

impl TrackedFile {
    /// The provisional copy, unless a confirmed one says the same or the file cannot be sent.
    pub(super) fn believed(&self) -> Option<&Provisional> {
        let provisional = self.provisional.as_ref()?;
        let launch = provisional.copy.launch;
        let is_covered =
            self.copies.iter().any(|copy| !copy.is_leaving && (copy.launch || !launch));
        if is_covered || (launch && self.is_gone) {
            return None;
        }
        Some(provisional)
    }

    /// The ground for the provisional copy, if there is one that still counts.
    pub(super) fn believed_basis(&self) -> Option<Basis> {
        self.believed().map(|provisional| provisional.basis)
    }

    /// The copies that are shown as in context, confirmed or not.
    pub fn in_context(&self) -> impl Iterator<Item = &SentCopy> {
        let provisional = self.believed().map(|provisional| &provisional.copy);
        self.copies.iter().chain(provisional).filter(|copy| !copy.is_leaving)
    }

    /// Whether any copy is in context, a provisional one included.
    pub fn is_in_context(&self) -> bool {
        self.in_context().next().is_some()
    }

    /// Whether the client sends the file at launch, as far as the disk or a hook has said.
    pub fn is_launch_file(&self) -> bool {
        match &self.provisional {
            Some(provisional) => provisional.copy.launch,
            None => self.launch_text.is_some(),
        }
    }

    /// The confirmed copies, and then the provisional one.
    pub(super) fn all_copies_mut(&mut self) -> impl Iterator<Item = &mut SentCopy> {
        let provisional = self.provisional.as_mut().map(|provisional| &mut provisional.copy);
        self.copies.iter_mut().chain(provisional)
    }

    /// The copies that a request carried. A hook's word is
    /// enough only for launch files, which older clients leave out of the transcript.
    pub(super) fn billable(&self) -> impl Iterator<Item = &SentCopy> {
        let is_confirmed = self.copies.iter().any(|copy| copy.launch);
        let provisional = match self.believed() {
            Some(Provisional { copy, .. }) if copy.launch && !is_confirmed => Some(copy),
            _ => None,
        };
        self.copies.iter().chain(provisional)
    }

    /// How often the file was sent anew.
    pub fn loads(&self) -> u32 {
        match self.believed_basis() {
            None | Some(Basis::Kept { is_announced: false }) => self.settled_loads,
            Some(_) => self.settled_loads + 1,
        }
    }

    /// How often it came back after being dropped. A launch file's return does not count.
    pub fn reloads(&self) -> u32 {
        let is_on_demand = self.believed().is_some_and(|provisional| !provisional.copy.launch);
        self.settled_reloads + u32::from(is_on_demand && self.would_be_reload())
    }

    /// Where the file stands in its lifecycle.
    pub fn stage(&self) -> Stage {
        if self.is_in_context() {
            self.fresh.unwrap_or(Stage::Resident)
        } else if self.loads() > 0 {
            Stage::Dropped
        } else {
            Stage::Discovered
        }
    }

    /// Whether a load now would bring back a file that was dropped.
    pub(super) fn would_be_reload(&self) -> bool {
        self.settled_loads > 0 && self.copies.iter().all(|copy| copy.is_leaving)
    }

    /// Whether it is a launch file that has lost its copy, and that the client will send again.
    pub(super) fn is_kept(&self) -> bool {
        matches!(self.believed_basis(), Some(Basis::Kept { .. }))
    }

    /// Whether the row with this id brought one of the confirmed copies.
    pub(super) fn has_copy_from(&self, row: &str) -> bool {
        self.copies.iter().any(|copy| copy.id.row == row)
    }

    /// Whether a row at this place is the one that the provisional copy was waiting for.
    pub(super) fn is_confirmed_by(&self, launch: bool, offset: u64, time_ms: i64) -> bool {
        let Some(Provisional { copy, .. }) = &self.provisional else { return false };
        let is_recent =
            offset >= copy.id.offset || copy.time_ms.abs_diff(time_ms) <= SAME_MOMENT_MS;
        copy.launch == launch && (launch || is_recent)
    }

    /// Whether a hook at this time reports a load that the transcript has shown already.
    pub(super) fn awaits_hook(&self, time_ms: i64) -> bool {
        self.unannounced_ms.is_some_and(|ms| ms.abs_diff(time_ms) <= SAME_MOMENT_MS)
    }

    /// Ends the provisional copy, and counts its load for good.
    pub(super) fn settle(&mut self) -> Option<Provisional> {
        let reloads = self.reloads();
        self.settled_loads = self.loads();
        self.settled_reloads = reloads;
        self.provisional.take()
    }

    /// Holds a launch file in context until the client sends it again.
    pub(super) fn keep(&mut self, copy: SentCopy) {
        let copy = SentCopy { cached_within: None, is_leaving: false, ..copy };
        self.provisional = Some(Provisional { basis: Basis::Kept { is_announced: false }, copy });
        self.fresh = None;
    }

    /// Takes a load's reason as the file's. An importer that is known already stays.
    pub(super) fn explain_by(&mut self, load: &Load) {
        let importer = load.importer.clone().or(self.cause.importer.take());
        self.cause = LoadCause {
            reason: Some(load.reason.clone()),
            trigger: load.trigger.clone(),
            importer,
        };
    }
}
