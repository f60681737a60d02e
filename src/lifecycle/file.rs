//! What is known of one instruction file in one context.

use serde::{Deserialize, Serialize};

use super::Usage;
use super::event::CopyId;
use crate::instructions::Kind;

/// A hook and a transcript row this close in time can be about the same load.
pub(super) const SAME_MOMENT_MS: u64 = 3_000;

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
pub struct Copy {
    /// For a copy that no row has confirmed, the row is empty.
    pub id: CopyId,
    pub tokens: u64,
    pub hash: u64,
    pub time_ms: i64,
    pub launch: bool,
    pub cut: bool,
    /// A request has written it to the prompt cache.
    pub is_cached: bool,
    /// A hook has reported a compaction that the transcript does not show yet.
    pub is_leaving: bool,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provisional {
    pub basis: Basis,
    pub copy: Copy,
}

/// The last touch that loaded a file, or called for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub path: Option<String>,
    pub turn: u32,
    /// A later touch has a higher one.
    pub order: u64,
}

/// What the last walk found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnDisk {
    pub tokens: u64,
    pub hash: u64,
    pub cut: bool,
    /// `None` for a launch file.
    pub folder: Option<String>,
    pub globs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub kind: Kind,
    pub on_disk: Option<OnDisk>,
    /// A walk found it once, and a later one did not.
    pub is_gone: bool,
    /// The copies that the transcript has confirmed, oldest first.
    pub copies: Vec<Copy>,
    pub provisional: Option<Provisional>,
    /// Of the last copy sent.
    pub tokens: u64,
    pub reason: Option<String>,
    pub trigger: Option<String>,
    pub importer: Option<String>,
    pub usage: Usage,
    pub subagent_usage: Usage,
    pub subagent_loads: u32,
    pub blind_edits: u32,
    pub touch: Option<Touch>,
    /// A compaction dropped it or a shell edit lacked it, and the guard has not dealt with that.
    pub awaits_guard: bool,
    /// The guard has asked Claude to read it, since the last compaction.
    pub was_requested: bool,
    /// The guard has refused an edit for want of it.
    pub was_held: bool,
    /// Without a provisional one.
    pub(super) settled_loads: u32,
    pub(super) settled_reloads: u32,
    /// `Loaded` or `Reloaded`, until the next prompt.
    pub(super) fresh: Option<Stage>,
    /// The time of a load in the transcript whose hook has yet to arrive.
    pub(super) unannounced_ms: Option<i64>,
    /// The number of the last bill that it was charged on.
    pub(super) last_bill: u64,
}

impl File {
    pub(super) fn new(path: &str, kind: Kind) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            on_disk: None,
            is_gone: false,
            copies: Vec::new(),
            provisional: None,
            tokens: 0,
            reason: None,
            trigger: None,
            importer: None,
            usage: Usage::default(),
            subagent_usage: Usage::default(),
            subagent_loads: 0,
            blind_edits: 0,
            touch: None,
            awaits_guard: false,
            was_requested: false,
            was_held: false,
            settled_loads: 0,
            settled_reloads: 0,
            fresh: None,
            unannounced_ms: None,
            last_bill: 0,
        }
    }

    /// The provisional copy, unless a confirmed one says the same or the file cannot be sent.
    pub(super) fn believed(&self) -> Option<&Provisional> {
        let provisional = self.provisional.as_ref()?;
        let launch = provisional.copy.launch;
        let is_covered = self.copies.iter().any(|c| !c.is_leaving && (c.launch || !launch));
        let is_unsendable = launch && self.is_gone;
        (!is_covered && !is_unsendable).then_some(provisional)
    }

    pub fn in_context(&self) -> impl Iterator<Item = &Copy> {
        let provisional = self.believed().map(|provisional| &provisional.copy);
        self.copies.iter().chain(provisional).filter(|copy| !copy.is_leaving)
    }

    pub fn is_in_context(&self) -> bool {
        self.in_context().next().is_some()
    }

    /// The copies that a request in the transcript carried. A hook's word is enough only for launch
    /// files, which older clients leave out of the transcript.
    pub(super) fn billable(&self) -> impl Iterator<Item = (u64, bool)> {
        let is_confirmed = self.copies.iter().any(|copy| copy.launch);
        let provisional = self.believed().map(|provisional| &provisional.copy);
        let provisional = provisional.filter(|copy| copy.launch && !is_confirmed);
        self.copies.iter().chain(provisional).map(|copy| (copy.tokens, copy.is_cached))
    }

    pub fn loads(&self) -> u32 {
        let counts = |own: &Provisional| own.basis != Basis::Kept { is_announced: false };
        self.settled_loads + u32::from(self.believed().is_some_and(counts))
    }

    /// How often it came back after being dropped. A launch file's return does not count.
    pub fn reloads(&self) -> u32 {
        let is_reload = |own: &Provisional| !own.copy.launch && self.would_be_reload();
        self.settled_reloads + u32::from(self.believed().is_some_and(is_reload))
    }

    pub fn stage(&self) -> Stage {
        match self.fresh {
            fresh if self.is_in_context() => fresh.unwrap_or(Stage::Resident),
            _ if self.loads() > 0 => Stage::Dropped,
            _ => Stage::Discovered,
        }
    }

    /// Whether a load now would bring back a file that was dropped.
    pub(super) fn would_be_reload(&self) -> bool {
        self.settled_loads > 0 && self.copies.iter().all(|copy| copy.is_leaving)
    }

    pub(super) fn is_kept(&self) -> bool {
        self.believed().is_some_and(|own| matches!(own.basis, Basis::Kept { .. }))
    }

    /// Whether a row at this place is the one that the provisional copy was waiting for.
    pub(super) fn is_confirmed_by(&self, launch: bool, offset: u64, time_ms: i64) -> bool {
        self.provisional.as_ref().is_some_and(|Provisional { copy, .. }| {
            let is_recent =
                offset >= copy.id.offset || copy.time_ms.abs_diff(time_ms) <= SAME_MOMENT_MS;
            copy.launch == launch && (launch || is_recent)
        })
    }

    /// Whether a hook at this time reports a load that the transcript has shown already.
    pub(super) fn awaits_hook(&self, time_ms: i64) -> bool {
        self.unannounced_ms.is_some_and(|ms| ms.abs_diff(time_ms) <= SAME_MOMENT_MS)
    }

    /// Ends the provisional copy, and counts its load for good.
    pub(super) fn settle(&mut self) -> Option<Provisional> {
        (self.settled_loads, self.settled_reloads) = (self.loads(), self.reloads());
        self.provisional.take()
    }

    /// Holds a launch file in context until the client sends it again.
    pub(super) fn keep(&mut self, copy: Copy) {
        let copy = Copy { is_cached: false, is_leaving: false, ..copy };
        self.provisional = Some(Provisional { basis: Basis::Kept { is_announced: false }, copy });
        self.fresh = None;
    }
}
