//! What a report holds. The fields are those of `--json`, named as in `status`.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::advice::Advice;
use super::items::ItemRow;
use super::timeline::Timeline;
use crate::cost::prices::Prices;
use crate::instructions::Kind;
use crate::lifecycle::Usage;
use crate::session::many::LeftOut;
use crate::ui::term::short_path;

#[derive(Default, Serialize)]
pub struct Report {
    /// `None` for all projects.
    pub project: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Timestamp,
    pub requests: u64,
    pub subagent_requests: u64,
    pub billed_tokens: u64,
    /// Some of the models have an older vocabulary than the tokenizer.
    pub tokens_estimated: bool,
    /// With the subagents'. `None` when no model has a price.
    pub cost_usd: Option<f64>,
    pub subagent_cost_usd: Option<f64>,
    pub unpriced_models: Vec<String>,
    /// The dearest first, and those that never loaded last.
    pub files: Vec<FileRow>,
    /// The other injected text, the dearest first. It is not part of the totals above.
    pub items: Vec<ItemRow>,
    pub advice: Vec<Advice>,
    /// The latest first, as are the sessions.
    pub blind_edits: Vec<BlindEdit>,
    pub sessions: Vec<SessionRow>,
    pub days: Vec<DayRow>,
    pub notes: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Default, Serialize)]
pub struct FileRow {
    pub path: String,
    pub kind: Kind,
    /// Of one copy, as last sent.
    pub tokens: u64,
    pub never_loaded: bool,
    /// The sessions in which it was loaded or carried.
    pub sessions: u64,
    #[serde(flatten)]
    pub counts: Counts,
    /// The main-conversation requests that carried it.
    pub requests: u64,
    /// Those as a part of all the requests made in the folders where it can load.
    pub request_share: f64,
    pub cache_writes: u64,
    pub cost_usd: Option<f64>,
    pub subagent_requests: u64,
    pub subagent_cost_usd: Option<f64>,
    /// Over all requests and copies, the subagents' included.
    pub billed_tokens: u64,
    #[serde(skip)]
    pub spend: Spend,
    #[serde(skip)]
    pub days: BTreeMap<Date, Spend>,
    #[serde(skip)]
    pub sessions_dropped: u64,
    #[serde(skip)]
    pub reach: Reach,
    #[serde(skip)]
    pub today: Option<Today>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Counts {
    pub loads: u64,
    /// The loads after a session's first.
    pub rebills: u64,
    /// The re-bills that brought it back after a drop.
    pub reloads: u64,
    pub subagent_loads: u64,
    pub turns_dropped: u64,
    pub blind_edits: u64,
}

/// All the sessions of the folders in which a file can load.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub sessions: u64,
    pub requests: u64,
    /// The cache's price for reading a million tokens, summed over the requests that have one.
    pub read_prices: f64,
    pub priced_requests: u64,
}

/// A file as it is on disk now.
#[derive(Clone, Copy)]
pub struct Today {
    pub tokens: u64,
    pub loads_at_launch: bool,
}

#[derive(Serialize)]
pub struct SessionRow {
    pub session_id: String,
    pub project: String,
    pub started: Timestamp,
    pub model: Option<String>,
    pub turns: u64,
    pub requests: u64,
    /// A fork's requests that are counted under another session.
    pub inherited_requests: u64,
    pub subagent_requests: u64,
    pub compactions: u64,
    pub blind_edits: u64,
    pub billed_tokens: u64,
    pub cost_usd: Option<f64>,
    #[serde(skip)]
    pub timeline: Timeline,
}

#[derive(Serialize)]
pub struct DayRow {
    pub date: Date,
    pub billed_tokens: u64,
    pub cost_usd: Option<f64>,
}

#[derive(Serialize)]
pub struct BlindEdit {
    pub time: Timestamp,
    pub session_id: String,
    pub path: String,
    pub missing: Vec<String>,
    pub by: Option<String>,
    pub agent: Option<String>,
}

/// What some requests paid for a file.
#[derive(Clone, Copy, Default)]
pub struct Spend {
    pub requests: u64,
    pub cache_writes: u64,
    pub tokens: u64,
    /// `None` until a model with a price has been billed.
    pub usd: Option<f64>,
}

impl Spend {
    pub fn of(usage: &Usage, prices: &Prices) -> Self {
        let usd = if usage.requests > 0 { usage.usd(prices) } else { None };
        Self {
            requests: usage.requests,
            cache_writes: usage.cache_writes,
            tokens: usage.tokens().sum(),
            usd,
        }
    }

    /// `None` if there were requests and none has a price.
    pub fn cost(self) -> Option<f64> {
        self.usd.or((self.requests == 0).then_some(0.0))
    }

    pub fn plus(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.cache_writes = self.cache_writes.saturating_add(other.cache_writes);
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.usd = [self.usd, other.usd].into_iter().flatten().reduce(|a, b| a + b);
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.loads += other.loads;
        self.rebills += other.rebills;
        self.reloads += other.reloads;
        self.subagent_loads += other.subagent_loads;
        self.turns_dropped += other.turns_dropped;
        self.blind_edits += other.blind_edits;
    }
}

impl AddAssign for Reach {
    fn add_assign(&mut self, other: Self) {
        self.sessions += other.sessions;
        self.requests = self.requests.saturating_add(other.requests);
        self.read_prices += other.read_prices;
        self.priced_requests = self.priced_requests.saturating_add(other.priced_requests);
    }
}

impl Report {
    pub(super) fn empty(root: Option<PathBuf>, since: Option<Timestamp>, until: Timestamp) -> Self {
        let project = root.map(|root| root.to_string_lossy().into_owned());
        Self { project, since, until, ..Self::default() }
    }

    /// A short printable name for a path.
    pub(super) fn name(&self, path: &str) -> String {
        short_path(Path::new(path), Path::new(self.project.as_deref().unwrap_or("")))
    }

    pub(super) fn loaded(&self) -> impl Iterator<Item = &FileRow> {
        self.files.iter().filter(|file| !file.never_loaded)
    }

    pub(super) fn never_loaded(&self) -> impl Iterator<Item = &FileRow> {
        self.files.iter().filter(|file| file.never_loaded)
    }

    /// What files are ranked by: dollars, or tokens when no model has a price.
    pub(super) fn weight(&self, spend: Spend) -> f64 {
        if self.cost_usd.is_some() { spend.usd.unwrap_or(0.0) } else { spend.tokens as f64 }
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.cost_usd.unwrap_or(self.billed_tokens as f64)
    }
}
