//! Goes through the ledgers once, and keeps each edit with what is needed to judge it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use super::holdings::{CopyName, Held, Sending};
use super::recorded::{ConversationHoldings, RecordedEdit};
use crate::client::item_kind::ItemKind;
use crate::client::transcript;
use crate::lifecycle::{Change, Edit, Entry, Event, Hash, Injection, Inventory, reason};
use crate::session::many::ReadSession;
use crate::view::{Moment, SessionHistory};

/// The transcript and the offset of each row that carried a text, by the text's hash.
pub type Rows = HashMap<Hash, Vec<(Rc<Path>, u64)>>;
/// One row is enough for a text. The others are spares, since a transcript can have been deleted.
const ROWS_KEPT: usize = 8;

/// The sessions that a question covers.
pub struct Sessions {
    since: Option<Timestamp>,
    pub all: Vec<ReplayedSession>,
    pub rows: Rows,
    /// The skills that any session listed or used, each with its file if it has one.
    pub skills: BTreeMap<String, Option<String>>,
    /// How many sessions had a subagent whose loads the client did not record.
    pub with_unknown_subagents: usize,
    /// The row and the path of each edit so far. A fork repeats its parent's rows.
    seen_edits: HashSet<(String, String)>,
}

/// One session's edits, and what each of its contexts held.
#[derive(Default)]
pub struct ReplayedSession {
    pub id: String,
    pub edits: Vec<RecordedEdit>,
    /// The main conversation is under `None`, and each subagent under its id.
    pub contexts: HashMap<Option<String>, ConversationHoldings>,
}

impl Sessions {
    /// An empty list of sessions, which will keep the edits from `since` on.
    pub fn new(since: Option<Timestamp>) -> Self {
        Self {
            since,
            all: Vec::new(),
            rows: Rows::new(),
            skills: BTreeMap::new(),
            with_unknown_subagents: 0,
            seen_edits: HashSet::new(),
        }
    }

    /// Replays one session. A conversation must come before its forks.
    pub fn add(&mut self, session: &ReadSession) {
        let mut replayed =
            ReplayedSession { id: session.recording.id.clone(), ..ReplayedSession::default() };
        let mut history = SessionHistory::default();
        let mut inventory = Rc::new(Inventory::default());
        let transcripts = transcripts_of(&session.entries);
        for entry in &session.entries {
            let moment = history.advance(entry);
            let context = replayed.contexts.entry(entry.agent.clone()).or_insert_with(|| {
                ConversationHoldings {
                    transcript: transcripts.get(&entry.agent).map(|path| Rc::from(path.as_path())),
                    ..ConversationHoldings::default()
                }
            });
            let state = &history.context(entry.agent.as_deref()).state;
            self.follow(context, entry, &moment, &history);
            if let Event::Edited(edit) | Event::BlindEdit(edit) = &entry.event
                && moment.changes.contains(&Change::Edited)
            {
                if inventory.revision() != history.inventory.revision() {
                    inventory = Rc::new(history.inventory.clone());
                }
                if self.is_new(edit, entry) && Some(entry.time) >= self.since {
                    replayed.edits.push(context.record(edit, entry, state, &inventory));
                }
                if state.kind_of(&edit.path).is_some() {
                    context.changed_rules.push(edit.path.clone());
                }
            }
        }
        if history.subagents.values().any(|subagent| !subagent.state.knows_its_loads()) {
            self.with_unknown_subagents += 1;
        }
        if history.main.state.turns.count() > 0 || !replayed.edits.is_empty() {
            self.all.push(replayed);
        }
    }

    fn is_new(&mut self, edit: &Edit, entry: &Entry) -> bool {
        // A script's edit has no row, and its time is that of the command's result.
        let row = entry.row.clone().filter(|row| !row.is_empty());
        match row {
            Some(row) => self.seen_edits.insert((row, edit.path.clone())),
            None if edit.asked.is_none() => true,
            None => self.seen_edits.insert((entry.time.to_string(), edit.path.clone())),
        }
    }

    /// Brings a context's holdings up to date with one entry.
    fn follow(
        &mut self,
        context: &mut ConversationHoldings,
        entry: &Entry,
        moment: &Moment,
        history: &SessionHistory,
    ) {
        if moment.changes.contains(&Change::Compacted) {
            context.changed_rules.clear();
            context.compacted = Some(entry.time);
        }
        if !entry.is_from_transcript() {
            return;
        }
        let state = &history.context(entry.agent.as_deref()).state;
        match &entry.event {
            Event::Resynced => context.replacements += 1,
            Event::Dropped(removal) | Event::Kept(removal) => {
                context.note_departures(&removal.path, &removal.reason, entry, state);
            }
            Event::Withdrawn { path: Some(path), .. } => {
                context.note_departures(path, reason::CORRECTION, entry, state);
            }
            Event::Recovered(load) | Event::Inherited(load) => {
                context.note_arrivals(&load.path, entry, state);
            }
            Event::Injected(injection) if moment.changes.contains(&Change::Items) => {
                self.note_skills(context, injection, entry, history);
            }
            Event::Removed { copies, reason } => {
                let departure = context.departure(reason, entry);
                context.holdings.remove_bundles(copies, &departure);
            }
            event => {
                if let Some(load) = event.load() {
                    context.note_arrivals(&load.path, entry, state);
                    let offset = load.copy.as_ref().map(|copy| copy.offset).or(entry.offset);
                    self.note_row(load.hash, context, offset);
                }
            }
        }
    }

    fn note_skills(
        &mut self,
        context: &mut ConversationHoldings,
        injection: &Injection,
        entry: &Entry,
        history: &SessionHistory,
    ) {
        let sending = Sending { hash: injection.hash, cut: injection.cut, is_assumed: false };
        let mut has_skill = false;
        for (item, _) in history.definitions.items_of(injection.hash) {
            let held = match item.kind {
                ItemKind::Skill => Held::Skill(item.name.clone()),
                ItemKind::SkillEntry => Held::SkillEntry(item.name.clone()),
                _ => continue,
            };
            let from = context.position(entry.offset);
            context.holdings.arrive(held, CopyName::Key(injection.key), sending, from);
            let path = self.skills.entry(item.name.clone()).or_default();
            *path = item.path.clone().or(path.take());
            has_skill = true;
        }
        if has_skill && injection.first_offset.is_none() {
            self.note_row(injection.hash, context, entry.offset);
        }
    }

    fn note_row(&mut self, hash: Hash, context: &ConversationHoldings, offset: Option<u64>) {
        let (Some(transcript), Some(offset)) = (&context.transcript, offset) else { return };
        let rows = self.rows.entry(hash).or_default();
        // The client deletes the oldest transcripts first.
        if rows.len() == ROWS_KEPT {
            rows.remove(0);
        }
        rows.push((Rc::clone(transcript), offset));
    }
}

/// The transcripts of a session's main conversation and of its subagents, where they are now.
fn transcripts_of(entries: &[Entry]) -> HashMap<Option<String>, PathBuf> {
    let main = entries.iter().rev().find_map(|entry| match &entry.event {
        Event::Located { transcript, .. } => transcript.as_ref().map(PathBuf::from),
        _ => None,
    });
    let Some(main) = main else { return HashMap::new() };
    let subagents = transcript::subagents(&main).into_iter();
    let mut all: HashMap<_, _> = subagents.map(|(agent, path)| (Some(agent), path)).collect();
    all.insert(None, main);
    all
}
