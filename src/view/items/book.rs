//! Follows the items of one context through its ledger.
//!
//! A bill is charged to each copy of a bundle, and a copy's sum is shared among its items when it
//! leaves. So a bill costs the same for a listing of 300 skills as for one of three.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::definitions::{Definitions, ItemId, Members};
use crate::client::item_kind::ItemKind;
use crate::cost::model::Model;
use crate::lifecycle::{Bill, CopyKey, Entry, Hash, Injection, Stage, Usage, reason};

/// A copy that lies this near the start was read by any request that read from the cache at all.
const AT_THE_START: Option<u64> = Some(1);

/// The copies of items in one context, and what each item has cost there.
#[derive(Default)]
pub struct ItemBook {
    copies: Vec<BundleCopy>,
    tracks: HashMap<ItemId, Track>,
    /// How many requests have been counted.
    requests: u64,
    turn: u32,
    /// How often each tool was called, and each type of agent as `agent:TYPE`.
    calls: HashMap<String, u64>,
}

struct BundleCopy {
    key: CopyKey,
    hash: Hash,
    members: Members,
    tokens: u64,
    /// The copy is the tools or the system prompt, which stand before the messages.
    is_header: bool,
    /// This many requests of the next bill came before it.
    missed: u64,
    /// A request has carried it.
    is_carried: bool,
    cached_within: Option<u64>,
    usage: Usage,
}

/// One item's way through a context.
#[derive(Clone, Default)]
pub struct Track {
    pub copies: u32,
    /// The newest copy was cut short.
    pub cut: bool,
    /// When and why its last copy left.
    pub left: Option<(Timestamp, String)>,
    tokens: u64,
    tokens_in_context: u64,
    loads: u32,
    reloads: u32,
    /// The loads that were not the client's sending it again after a compaction.
    uses: u64,
    repeats: u32,
    last_bundle: Hash,
    /// The turn in which it was last sent, and whether that was a load or a reload.
    fresh: Option<(u32, Stage)>,
    /// How many of its copies a request has carried, and the count of requests when the first was.
    carried_copies: u32,
    carried_since: u64,
    /// The count of requests at its last cache write.
    last_write: Option<u64>,
    usage: Usage,
}

/// An item's figures at the end of the book.
#[derive(Default)]
pub(super) struct Figures {
    pub stage: Stage,
    pub copies: u32,
    pub tokens: u64,
    pub tokens_in_context: u64,
    pub cut: bool,
    pub loads: u32,
    pub reloads: u32,
    pub repeats: u32,
    pub uses: Option<u64>,
    pub usage: Usage,
}

impl Figures {
    /// The figures of an item that only other contexts have had.
    pub fn unsent(tokens: u64) -> Self {
        Self { tokens, ..Self::default() }
    }

    /// Adds another context's sums.
    pub fn add(&mut self, other: &Self) {
        self.loads += other.loads;
        self.uses = [self.uses, other.uses].into_iter().flatten().reduce(u64::saturating_add);
        self.usage.add_all(&other.usage);
    }
}

impl ItemBook {
    /// What is known of an item now, if this context has ever had it.
    pub fn track(&self, id: ItemId) -> Option<&Track> {
        self.tracks.get(&id)
    }

    /// Notes that a copy of a bundle entered the context. It adds to its items' loads only if it
    /// `counts`.
    pub(in crate::view) fn add(
        &mut self,
        injection: &Injection,
        entry: &Entry,
        counts: bool,
        definitions: &Definitions,
    ) {
        let members = definitions.members(injection.hash);
        let is_back = injection.first_offset.is_some();
        let is_restore = injection.reason.as_deref() == Some(reason::RESTORE);
        for &(id, tokens) in members.iter() {
            let track = self.tracks.entry(id).or_default();
            // A new set of tools replaces the old one at once, and most of them never leave.
            let has_stayed = injection.header
                && track.left.as_ref().is_some_and(|(time, _)| *time == entry.time);
            if !is_back && !has_stayed {
                if counts {
                    track.load(injection.hash, self.turn, is_restore);
                }
                track.last_bundle = injection.hash;
            }
            track.copies += 1;
            track.tokens = tokens;
            track.tokens_in_context = track.tokens_in_context.saturating_add(tokens);
            track.cut = injection.cut && definitions.item(id).kind != ItemKind::Other;
            track.left = None;
        }
        let was_sent_before = if is_back || injection.header { AT_THE_START } else { None };
        self.copies.push(BundleCopy {
            key: injection.key,
            hash: injection.hash,
            members,
            tokens: injection.tokens,
            is_header: injection.header,
            missed: injection.after,
            is_carried: false,
            cached_within: injection.cached_within.or(was_sent_before),
            usage: Usage::default(),
        });
    }

    /// Takes copies out, and gives their bundles.
    pub(in crate::view) fn remove(
        &mut self,
        keys: &[CopyKey],
        why: &str,
        entry: &Entry,
    ) -> Vec<Hash> {
        let keys: HashSet<_> = keys.iter().collect();
        let mut removed = Vec::new();
        for copy in self.copies.extract_if(.., |copy| keys.contains(&copy.key)) {
            removed.push(copy.hash);
            copy.settle(&mut self.tracks, self.requests);
            let was_never_sent = !copy.is_carried && why == reason::CORRECTION;
            for (id, tokens) in copy.members.iter() {
                let track = self.tracks.entry(*id).or_default();
                track.copies = track.copies.saturating_sub(1);
                track.tokens_in_context = track.tokens_in_context.saturating_sub(*tokens);
                track.loads = track.loads.saturating_sub(was_never_sent.into());
                if track.copies == 0 {
                    track.left = Some((entry.time, why.to_owned()));
                }
            }
        }
        removed
    }

    /// Notes a new prompt, after which the items that were just loaded are resident.
    pub(in crate::view) fn begin_turn(&mut self) {
        self.turn += 1;
    }

    /// A compaction moves the messages that it keeps, so the cache no longer has them.
    pub(in crate::view) fn forget_cache(&mut self) {
        for copy in self.copies.iter_mut().filter(|copy| !copy.is_header) {
            copy.cached_within = None;
        }
    }

    /// Charges the last `counted` requests of a bill.
    pub(in crate::view) fn pay(&mut self, bill: &Bill, counted: u64) {
        let skipped = bill.requests.saturating_sub(counted);
        let cache = bill.cache.unwrap_or_default();
        let model = Model::new(&bill.model);
        // The files have the first claim on what the first request wrote, and then the newest items.
        let claims = bill.files.iter().map(|charge| charge.tokens.written());
        let mut unclaimed = claims.fold(cache.written, u64::saturating_sub);
        for copy in self.copies.iter_mut().rev() {
            let missed = std::mem::take(&mut copy.missed);
            if missed >= bill.requests {
                continue;
            }
            let tokens = model.scale(copy.tokens);
            let mut written = 0;
            let mut is_write = false;
            if missed > 0 {
                is_write = bill.cache.is_some();
                written = if is_write { tokens } else { 0 };
                copy.cached_within = Some(cache.last_end);
            } else if cache.misses(copy.cached_within) {
                is_write = cache.could_write(tokens);
                written = tokens.min(unclaimed);
                unclaimed -= written;
            }
            if missed == 0 && !copy.is_header {
                copy.cached_within = cache.place(copy.cached_within);
            }
            if missed < skipped {
                // The request that wrote the copy is not among those that count.
                written = 0;
                is_write = false;
            }
            let first_counted = missed.max(skipped);
            let count_before = self.requests.saturating_add(first_counted - skipped);
            if is_write || !copy.is_carried {
                copy.note_request(&mut self.tracks, count_before, is_write);
            }
            if counted > 0 {
                copy.usage.add_tokens(bill, bill.tokens_for(tokens, first_counted, written));
            }
        }
        self.requests = self.requests.saturating_add(counted);
        if counted > 0 {
            for (name, calls) in &bill.calls {
                *self.calls.entry(name.clone()).or_default() += u64::from(*calls);
            }
        }
    }

    /// The figures of every item that this context has had, as far as the replay has come.
    pub(super) fn figures(&self, definitions: &Definitions) -> BTreeMap<ItemId, Figures> {
        let mut tracks = self.tracks.clone();
        self.copies.iter().for_each(|copy| copy.settle(&mut tracks, self.requests));
        let mut figures = BTreeMap::new();
        for (id, track) in tracks {
            let stage = match track.fresh {
                _ if track.copies == 0 && track.loads == 0 => Stage::Discovered,
                _ if track.copies == 0 => Stage::Dropped,
                Some((turn, stage)) if turn.max(1) == self.turn.max(1) => stage,
                _ => Stage::Resident,
            };
            let Track { copies, tokens, tokens_in_context, loads, reloads, repeats, .. } = track;
            let uses = self.uses_of(id, definitions);
            let cut = track.cut && copies > 0;
            let usage = track.usage;
            let of_item = Figures {
                stage,
                copies,
                tokens,
                tokens_in_context,
                cut,
                loads,
                reloads,
                repeats,
                uses,
                usage,
            };
            figures.insert(id, of_item);
        }
        figures
    }

    fn uses_of(&self, id: ItemId, definitions: &Definitions) -> Option<u64> {
        let item = definitions.item(id);
        let calls = |name: &str| self.calls.get(name).copied().unwrap_or(0);
        let loads =
            |id: Option<ItemId>| id.and_then(|id| self.track(id)).map_or(0, |track| track.uses);
        match item.kind {
            ItemKind::Skill | ItemKind::HookOutput => Some(loads(Some(id))),
            ItemKind::SkillEntry => Some(loads(definitions.find(ItemKind::Skill, &item.name))),
            ItemKind::AgentEntry => Some(calls(&format!("agent:{}", item.name))),
            ItemKind::Tool | ItemKind::ToolEntry => Some(calls(&item.name)),
            ItemKind::McpInstructions => {
                let server = item.owner.strip_prefix("mcp:").unwrap_or(&item.name);
                let prefix = format!("mcp__{server}__");
                let of_server = self.calls.iter().filter(|(tool, _)| tool.starts_with(&prefix));
                Some(of_server.map(|(_, calls)| calls).sum())
            }
            _ => None,
        }
    }
}

impl Track {
    fn load(&mut self, bundle: Hash, turn: u32, is_restore: bool) {
        if self.copies == 0 {
            let is_reload = self.loads > 0;
            self.fresh = Some((turn, if is_reload { Stage::Reloaded } else { Stage::Loaded }));
            self.reloads += u32::from(is_reload);
        }
        self.repeats += u32::from(self.last_bundle == bundle);
        self.loads += 1;
        self.uses += u64::from(!is_restore);
    }
}

impl BundleCopy {
    /// Tells its items that the request which follows `count_before` others carried or wrote it.
    fn note_request(
        &mut self,
        tracks: &mut HashMap<ItemId, Track>,
        count_before: u64,
        is_write: bool,
    ) {
        for (id, _) in self.members.iter() {
            let track = tracks.entry(*id).or_default();
            if !self.is_carried {
                if track.carried_copies == 0 || count_before < track.carried_since {
                    track.carried_since = count_before;
                }
                track.carried_copies += 1;
            }
            if is_write && track.last_write != Some(count_before) {
                track.last_write = Some(count_before);
                track.usage.cache_writes += 1;
            }
        }
        self.is_carried = true;
    }

    /// Shares what it has paid among its items, once `requests` have been counted.
    fn settle(&self, tracks: &mut HashMap<ItemId, Track>, requests: u64) {
        if !self.is_carried {
            return;
        }
        for (id, tokens) in self.members.iter() {
            let track = tracks.entry(*id).or_default();
            track.usage.add_share(&self.usage, *tokens, self.tokens);
            track.carried_copies = track.carried_copies.saturating_sub(1);
            if track.carried_copies == 0 {
                let carried = requests.saturating_sub(track.carried_since);
                track.usage.requests = track.usage.requests.saturating_add(carried);
            }
        }
    }
}
