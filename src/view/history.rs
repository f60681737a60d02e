//! Replays a session's ledger, for its main conversation and each of its subagents.

use std::collections::BTreeMap;

use super::items::{Definitions, ItemBook};
use crate::lifecycle::{Bill, Change, Entry, Event, Hash, Inventory, State, reason};

/// What a session's ledger has told so far. [`Self::advance`] takes its entries one by one.
#[derive(Default)]
pub struct SessionHistory {
    pub main: ContextHistory,
    /// The subagents by their ids.
    pub subagents: BTreeMap<String, ContextHistory>,
    pub inventory: Inventory,
    pub definitions: Definitions,
}

/// What the ledger has told so far of one context: the main conversation or a subagent.
#[derive(Default)]
pub struct ContextHistory {
    pub state: State,
    pub items: ItemBook,
    /// The trigger of each compaction so far, such as `manual`, if any report has named it.
    pub compaction_triggers: Vec<Option<String>>,
}

impl ContextHistory {
    /// Notes one report of a compaction. The first report can come from `SessionStart`, which does
    /// not name the trigger, so a later report of the same compaction fills it in.
    fn note_compaction(&mut self, trigger: Option<&str>, is_first_report: bool) {
        if is_first_report {
            self.compaction_triggers.push(None);
        }
        if let Some(trigger) = trigger
            && trigger != reason::UNKNOWN_TRIGGER
            && let Some(latest) = self.compaction_triggers.last_mut()
        {
            latest.get_or_insert_with(|| trigger.to_owned());
        }
    }
}

/// What one entry changed.
#[derive(Default)]
pub struct Moment {
    /// The changes in the entry's own context.
    pub changes: Vec<Change>,
    /// The changes that a subagent's entry made in the main conversation.
    pub side_effects: Vec<Change>,
    /// The bundles of items that left the context.
    pub removed: Vec<Hash>,
}

impl Moment {
    /// The changes in the main conversation.
    pub fn in_main(&self, entry: &Entry) -> &[Change] {
        if entry.agent.is_none() { &self.changes } else { &self.side_effects }
    }
}

impl SessionHistory {
    /// Applies the ledger's next entry.
    pub fn advance(&mut self, entry: &Entry) -> Moment {
        self.advance_counting(entry, true, |bill| bill.requests)
    }

    /// Like [`Self::advance`], but the items pay only for the last `counted(bill)` requests of a bill,
    /// and an injection adds to their loads and uses only if `injection_counts`.
    pub fn advance_counting(
        &mut self,
        entry: &Entry,
        injection_counts: bool,
        counted: impl FnOnce(&Bill) -> u64,
    ) -> Moment {
        self.inventory.apply(&entry.event);
        let mut moment = Moment { changes: self.main.state.apply(entry), ..Moment::default() };
        let mut context = &mut self.main;
        if let Some(agent) = &entry.agent
            && !entry.event.is_shared()
        {
            context = self.subagents.entry(agent.clone()).or_insert_with(|| ContextHistory {
                state: State::new(Some(agent.clone())),
                ..ContextHistory::default()
            });
            moment.side_effects =
                std::mem::replace(&mut moment.changes, context.state.apply(entry));
        }
        let has = |change: Change| moment.changes.contains(&change);
        if let Event::Compacted { reason: trigger } = &entry.event {
            context.note_compaction(trigger.as_deref(), has(Change::Compacted));
        }
        let items = &mut context.items;
        match &entry.event {
            Event::Injected(injection) if has(Change::Items) => {
                self.definitions.learn(injection);
                items.add(injection, entry, injection_counts, &self.definitions);
            }
            Event::Removed { copies, reason } if has(Change::Items) => {
                moment.removed = items.remove(copies, reason, entry);
            }
            Event::Billed { bill } if has(Change::Billed) => items.pay(bill, counted(bill)),
            Event::Compacted { .. } if entry.is_from_transcript() => items.forget_cache(),
            Event::Prompted if entry.is_from_transcript() => items.begin_turn(),
            _ => {}
        }
        moment
    }

    /// The context of the main conversation, or of a subagent that has had an entry.
    pub fn context(&self, agent: Option<&str>) -> &ContextHistory {
        agent.and_then(|agent| self.subagents.get(agent)).unwrap_or(&self.main)
    }
}
