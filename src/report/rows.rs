//! The rows of a report's tables. The fields are those of `--json`, named as in `status`.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::spend::Spend;
use super::timeline::SessionChart;
use crate::client::item_kind::ItemKind;
use crate::instructions::Kind;

/// The owner of what is built into the client.
pub const CLIENT: &str = "client";

/// One instruction file over all sessions.
#[derive(Default, Serialize)]
pub struct FileRow {
    pub path: String,
    pub kind: Kind,
    /// The tokens of one copy, as it was last sent.
    pub tokens: u64,
    pub never_loaded: bool,
    /// The sessions in which it was loaded or carried.
    pub sessions: u64,
    #[serde(flatten)]
    pub counts: EventCounts,
    /// The main conversations' requests that carried it.
    pub requests: u64,
    /// `requests` as a part of all the requests in its [`Reach`].
    pub request_share: f64,
    pub cache_writes: u64,
    pub cost_usd: Option<f64>,
    pub subagent_requests: u64,
    pub subagent_cost_usd: Option<f64>,
    /// The tokens of all requests and copies, the subagents' included.
    pub billed_tokens: u64,
    /// A file that no session was sent has cost no owner anything, and has none.
    #[serde(skip)]
    pub owner: Option<&'static str>,
    /// What it cost in the main conversations and the subagents together.
    #[serde(skip)]
    pub spend: Spend,
    #[serde(skip)]
    pub days: BTreeMap<Date, Spend>,
    /// The sessions in which it was dropped for a turn or more.
    #[serde(skip)]
    pub sessions_dropped: u64,
    #[serde(skip)]
    pub reach: Reach,
    /// The file as it is now, unless it has been deleted.
    #[serde(skip)]
    pub on_disk: Option<OnDisk>,
}

/// How often things happened to a file.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct EventCounts {
    pub loads: u64,
    /// The loads after a session's first.
    pub rebills: u64,
    /// The re-bills that brought it back after a drop.
    pub reloads: u64,
    pub subagent_loads: u64,
    pub turns_dropped: u64,
    pub blind_edits: u64,
}

/// The sessions that could have loaded a file, which are those of the projects that have it.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub sessions: u64,
    pub requests: u64,
    /// The cache's price for reading a million tokens, summed over the `priced_requests`.
    pub read_prices: f64,
    pub priced_requests: u64,
}

/// What advice needs to know of a file as it is on disk now.
#[derive(Clone, Copy)]
pub struct OnDisk {
    pub tokens: u64,
    pub loads_at_launch: bool,
}

/// One item over all sessions. The fields that a file has too mean the same here.
#[derive(Serialize)]
pub struct ItemRow {
    pub kind: ItemKind,
    pub name: String,
    pub owner: String,
    pub path: Option<String>,
    pub tokens: u64,
    pub sessions: u64,
    pub loads: u64,
    /// How many of its loads had the same text as the one before.
    pub repeats: u64,
    /// How often the skill, the agent or the tool was used, or the hook ran.
    pub uses: Option<u64>,
    /// Requests offered the skill, the agent or the tool to Claude, and nobody used it.
    pub never_used: bool,
    pub requests: u64,
    pub cache_writes: u64,
    pub cost_usd: Option<f64>,
    pub subagent_requests: u64,
    pub subagent_cost_usd: Option<f64>,
    pub billed_tokens: u64,
    /// The setting or line that ends its cost, if the user has one.
    pub remedy: Option<String>,
    #[serde(skip)]
    pub spend: Spend,
    /// The latest session of one of its projects still had it.
    #[serde(skip)]
    pub is_current: bool,
}

/// All the files and items of one owner.
#[derive(Default, Serialize)]
pub struct OwnerRow {
    pub owner: String,
    pub files: u64,
    pub items: u64,
    pub billed_tokens: u64,
    /// The cost includes the subagents'.
    pub cost_usd: Option<f64>,
    /// The part of `billed_tokens` that went on items which were never used.
    pub unused_tokens: u64,
    pub unused_cost_usd: Option<f64>,
    #[serde(skip)]
    pub spend: Spend,
    #[serde(skip)]
    pub unused: Spend,
}

/// One session. Its tokens and cost are those of its instruction files.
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
    pub timeline: SessionChart,
}

/// What all the instruction files cost on one local day.
#[derive(Serialize)]
pub struct DayRow {
    pub date: Date,
    pub billed_tokens: u64,
    pub cost_usd: Option<f64>,
}

/// A change to a file, made while instruction files that govern it were `missing`.
#[derive(Serialize)]
pub struct BlindEditRow {
    pub time: Timestamp,
    pub session_id: String,
    pub path: String,
    pub missing: Vec<String>,
    pub by: String,
    pub agent: Option<String>,
}

impl ItemRow {
    /// Whether it is a fixed part of the client. A built-in skill's body is not, since it comes by use.
    pub fn is_built_in(&self) -> bool {
        self.owner == CLIENT && self.kind != ItemKind::Skill
    }
}

impl AddAssign for EventCounts {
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
