//! The items of many sessions, added up, and then the files and items of each owner.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::client::item_kind::ItemKind;
use crate::cost::prices::Prices;
use crate::lifecycle::Hash;
use crate::report::rows::{FileRow, ItemRow, OwnerRow};
use crate::report::spend::Spend;
use crate::view::ItemView;

/// The sums for each item so far.
#[derive(Default)]
pub struct ItemTotals {
    items: BTreeMap<ItemKey, ItemTotal>,
    /// When the latest session of each project began.
    latest_sessions: HashMap<PathBuf, Timestamp>,
}

/// What makes the items of two sessions the same item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ItemKey {
    kind: ItemKind,
    name: String,
    owner: String,
    program: Option<Hash>,
    /// Two projects can each have a skill of one name, so a project's item is also known by its file.
    project_file: Option<String>,
}

#[derive(Default)]
struct ItemTotal {
    path: Option<String>,
    tokens: u64,
    sessions: u64,
    loads: u64,
    repeats: u64,
    uses: Option<u64>,
    main: Spend,
    subagents: Spend,
    /// When the latest session that had it began, in each project.
    latest_sessions: HashMap<PathBuf, Timestamp>,
}

impl ItemTotals {
    /// Adds the items of a session that `started` then, but for those that no counted request carried.
    pub fn add(
        &mut self,
        items: Vec<ItemView>,
        project: &Path,
        started: Timestamp,
        prices: &Prices,
    ) {
        note_latest(&mut self.latest_sessions, project, started);
        for item in items {
            if item.requests == 0 && item.subagent_requests == 0 {
                continue;
            }
            let project_file = if item.owner == "project" { item.path.clone() } else { None };
            let ItemView { kind, name, owner, program, .. } = item;
            let total =
                self.items.entry(ItemKey { kind, name, owner, program, project_file }).or_default();
            total.path = item.path.or(total.path.take());
            total.tokens = item.tokens;
            total.sessions += 1;
            total.loads += u64::from(item.loads);
            total.repeats += u64::from(item.repeats);
            if let Some(uses) = item.uses {
                total.uses = Some(total.uses.unwrap_or(0).saturating_add(uses));
            }
            total.main += Spend::of(&item.usage, prices);
            total.subagents += Spend::of(&item.subagent_usage, prices);
            note_latest(&mut total.latest_sessions, project, started);
        }
    }

    /// The rows, by kind and name.
    pub fn into_rows(self) -> Vec<ItemRow> {
        // A skill can be used in a context that does not list it, as when an agent preloads it.
        let bodies = self.items.keys().filter(|identity| identity.kind == ItemKind::Skill);
        let sent_skills: HashSet<_> =
            bodies.map(|body| (body.name.clone(), body.project_file.clone())).collect();
        let mut rows = Vec::new();
        for (ItemKey { kind, name, owner, project_file, .. }, total) in self.items {
            let never_used = total.uses == Some(0)
                && match kind {
                    ItemKind::SkillEntry => !sent_skills.contains(&(name.clone(), project_file)),
                    ItemKind::AgentEntry
                    | ItemKind::Tool
                    | ItemKind::ToolEntry
                    | ItemKind::McpInstructions => true,
                    _ => false,
                };
            let mut latest = total.latest_sessions.iter();
            let is_current =
                latest.any(|(project, started)| self.latest_sessions[project] == *started);
            let spend = total.main + total.subagents;
            rows.push(ItemRow {
                kind,
                name,
                owner,
                path: total.path,
                tokens: total.tokens,
                sessions: total.sessions,
                loads: total.loads,
                repeats: total.repeats,
                uses: total.uses,
                never_used,
                requests: total.main.requests,
                cache_writes: total.main.cache_writes,
                cost_usd: total.main.cost(),
                subagent_requests: total.subagents.requests,
                subagent_cost_usd: total.subagents.cost(),
                billed_tokens: spend.tokens,
                remedy: None,
                spend,
                is_current,
            });
        }
        rows
    }
}

fn note_latest(latest: &mut HashMap<PathBuf, Timestamp>, project: &Path, started: Timestamp) {
    let known = latest.entry(project.to_owned()).or_insert(started);
    *known = started.max(*known);
}

/// One row for each owner of the files and items that were billed, by name.
pub fn by_owner(files: &[FileRow], items: &[ItemRow]) -> Vec<OwnerRow> {
    let mut owners: BTreeMap<&str, OwnerRow> = BTreeMap::new();
    for file in files.iter().filter(|file| file.spend.requests > 0) {
        let row = owners.entry(file.owner.unwrap_or("unknown")).or_default();
        row.files += 1;
        row.spend += file.spend;
    }
    for item in items {
        let row = owners.entry(&item.owner).or_default();
        row.items += 1;
        row.spend += item.spend;
        if item.never_used {
            row.unused += item.spend;
        }
    }
    let rows = owners.into_iter().map(|(owner, row)| OwnerRow {
        owner: owner.to_owned(),
        billed_tokens: row.spend.tokens,
        cost_usd: row.spend.cost(),
        unused_tokens: row.unused.tokens,
        unused_cost_usd: row.unused.cost(),
        ..row
    });
    rows.collect()
}
