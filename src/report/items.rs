//! The items of many sessions, added up.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::Spend;
use crate::client::item_kind::ItemKind;
use crate::cost::prices::Prices;
use crate::lifecycle::Hash;
use crate::view::ItemView;

/// One item over all sessions. The fields are named as those of a file.
#[derive(Serialize)]
pub struct ItemRow {
    pub kind: ItemKind,
    pub name: String,
    pub owner: String,
    pub path: Option<String>,
    /// The tokens of one copy, as it was last sent.
    pub tokens: u64,
    /// The sessions in which a request carried it.
    pub sessions: u64,
    pub loads: u64,
    /// How often the skill, the agent or the tool was used, or the hook ran.
    pub uses: Option<u64>,
    pub requests: u64,
    pub cache_writes: u64,
    pub cost_usd: Option<f64>,
    pub subagent_requests: u64,
    pub subagent_cost_usd: Option<f64>,
    /// The tokens of all requests and copies, the subagents' included.
    pub billed_tokens: u64,
    /// How many of its loads had the same text as the one before.
    #[serde(skip)]
    pub repeats: u64,
    #[serde(skip)]
    pub main: Spend,
    #[serde(skip)]
    pub subagents: Spend,
}

#[derive(Default)]
pub struct ItemTotals(BTreeMap<(ItemKind, String, String, Option<Hash>), ItemRow>);

impl ItemTotals {
    /// Adds one session's items, but for those that no request of the period carried.
    pub fn add(&mut self, items: Vec<ItemView>, prices: &Prices) {
        for item in items.into_iter().filter(|item| item.requests + item.subagent_requests > 0) {
            let key = (item.kind.clone(), item.name.clone(), item.owner.clone(), item.program);
            let row = self.0.entry(key).or_insert_with(|| ItemRow::empty(&item));
            row.path = item.path.or(row.path.take());
            row.tokens = item.tokens;
            row.sessions += 1;
            row.loads += u64::from(item.loads);
            row.repeats += u64::from(item.repeats);
            row.uses = [row.uses, item.uses].into_iter().flatten().reduce(u64::saturating_add);
            row.main += Spend::of(&item.usage, prices);
            row.subagents += Spend::of(&item.subagent_usage, prices);
        }
    }

    /// The rows, the dearest first.
    pub fn into_rows(self) -> Vec<ItemRow> {
        let mut rows: Vec<_> = self.0.into_values().collect();
        for row in &mut rows {
            row.requests = row.main.requests;
            row.cache_writes = row.main.cache_writes;
            row.cost_usd = row.main.cost();
            row.subagent_requests = row.subagents.requests;
            row.subagent_cost_usd = row.subagents.cost();
            row.billed_tokens = row.spend().tokens;
        }
        rows.sort_by(|a, b| {
            let by_cost = b.spend().usd.unwrap_or(0.0).total_cmp(&a.spend().usd.unwrap_or(0.0));
            by_cost.then(b.billed_tokens.cmp(&a.billed_tokens))
        });
        rows
    }
}

impl ItemRow {
    fn empty(item: &ItemView) -> Self {
        Self {
            kind: item.kind.clone(),
            name: item.name.clone(),
            owner: item.owner.clone(),
            path: None,
            tokens: 0,
            sessions: 0,
            loads: 0,
            uses: None,
            requests: 0,
            cache_writes: 0,
            cost_usd: None,
            subagent_requests: 0,
            subagent_cost_usd: None,
            billed_tokens: 0,
            repeats: 0,
            main: Spend::default(),
            subagents: Spend::default(),
        }
    }

    /// What it cost in the main conversations and the subagents together.
    pub fn spend(&self) -> Spend {
        self.main.plus(self.subagents)
    }
}
