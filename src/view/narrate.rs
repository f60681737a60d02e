//! Events in words, for `tail` and `watch`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anstyle::AnsiColor::{Cyan, Green, Magenta, Red, Yellow};
use anstyle::Style;

use super::history::{Moment, SessionHistory};
use crate::client::item_kind::ItemKind;
use crate::client::owners::CLIENT;
use crate::cost::model::{self, Model};
use crate::cost::prices::Prices;
use crate::lifecycle::{
    Bill, Change, Entry, Event, Hash, Injection, Item, Load, Stage, Usage, reason,
};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, printable, short_path};

const DIM: Style = Style::new().dimmed();
const MAX_NAMED_ITEMS: usize = 2;

/// One line about an event.
pub struct EventLine {
    pub word: &'static str,
    pub style: Style,
    /// The rest of the line, which is printable.
    pub detail: String,
}

impl Stage {
    /// The style in which every command shows this state.
    pub fn style(self) -> Style {
        match self {
            Self::Discovered => DIM,
            Self::Loaded => Green.on_default(),
            Self::Resident => Style::new(),
            Self::Dropped => Yellow.on_default(),
            Self::Reloaded => Magenta.on_default(),
        }
    }
}

/// Tells the entries of one ledger, in their order.
pub struct Narrator<'a> {
    prices: &'a Prices,
    /// The model of each context at the ledger's end, for the loads that precede its first bill.
    last_models: HashMap<Option<String>, String>,
    /// The triggers of each context's compactions at the ledger's end. A compaction is told at its
    /// first report, which often lacks the trigger.
    compaction_triggers: HashMap<Option<String>, Vec<Option<String>>>,
}

/// One entry as it is being told.
struct Telling<'a> {
    entry: &'a Entry,
    history: &'a SessionHistory,
    model: Model,
}

impl<'a> Narrator<'a> {
    /// A narrator for a ledger's first entry.
    pub fn new(prices: &'a Prices) -> Self {
        Self { prices, last_models: HashMap::new(), compaction_triggers: HashMap::new() }
    }

    /// Takes the models and the triggers from a replay of the same ledger that has come further.
    pub fn foresee(&mut self, history: &SessionHistory) {
        for context in history.subagents.values().chain([&history.main]) {
            let state = &context.state;
            self.compaction_triggers
                .insert(state.agent.clone(), context.compaction_triggers.clone());
            if let Some(model) = &state.billing.model {
                self.last_models.insert(state.agent.clone(), model.clone());
            }
        }
    }

    /// The line for an entry. There is none for bookkeeping, or for the second report of something
    /// already told. `history` has had the entry, and `moment` is what that changed.
    pub fn tell(
        &self,
        entry: &Entry,
        moment: &Moment,
        history: &SessionHistory,
    ) -> Option<EventLine> {
        let telling = Telling { entry, history, model: self.model_at(entry, history) };
        let (word, style, detail) = match &entry.event {
            Event::Billed { bill } if moment.changes.contains(&Change::Billed) => {
                ("billed", DIM, self.bill(bill)?)
            }
            Event::Compacted { .. } if moment.changes.contains(&Change::Compacted) => {
                let trigger = self.compaction_trigger(entry, history);
                ("compacted", Cyan.on_default(), trigger.unwrap_or_default())
            }
            _ => telling.words(moment)?,
        };
        let agent = entry.agent.as_ref().map(|id| format!("[subagent {id}] ")).unwrap_or_default();
        Some(EventLine { word, style, detail: printable(&(agent + &detail)).into_owned() })
    }

    /// The trigger of the compaction that this entry is the first to report, if it is known.
    fn compaction_trigger(&self, entry: &Entry, history: &SessionHistory) -> Option<String> {
        let so_far = &history.context(entry.agent.as_deref()).compaction_triggers;
        if let Some(trigger) = so_far.last()? {
            return Some(trigger.clone());
        }
        self.compaction_triggers.get(&entry.agent)?.get(so_far.len() - 1)?.clone()
    }

    /// The model in whose tokens an entry is told.
    fn model_at(&self, entry: &Entry, history: &SessionHistory) -> Model {
        let last_billed = history.context(entry.agent.as_deref()).state.billing.model.as_ref();
        let foreseen = self.last_models.get(&entry.agent);
        let of_main = history.main.state.billing.model.as_ref();
        Model::new(last_billed.or(foreseen).or(of_main).map_or(model::DEFAULT, String::as_str))
    }

    fn bill(&self, bill: &Bill) -> Option<String> {
        let mut usage = Usage::default();
        bill.files.iter().for_each(|charge| usage.add(bill, charge));
        let tokens = usage.tokens();
        let mut parts = Vec::new();
        for (tokens, how) in [
            (tokens.written(), "written to the cache"),
            (tokens.read, "read from the cache"),
            (tokens.uncached, "uncached"),
        ] {
            if tokens > 0 {
                parts.push(format!("{} tok {how}", format_tokens(tokens)));
            }
        }
        if parts.is_empty() {
            return None;
        }
        let usd = usage
            .usd(self.prices)
            .map_or_else(|| format!("no price for {}", bill.model), format_usd);
        Some(format!(
            "{usd} for {}: {}",
            plural(bill.requests as usize, "request"),
            parts.join(", ")
        ))
    }
}

impl Telling<'_> {
    fn words(&self, moment: &Moment) -> Option<(&'static str, Style, String)> {
        let Entry { event, session, agent, .. } = self.entry;
        let has = |change: Change| moment.changes.contains(&change);
        let (cyan, green, yellow) = (Cyan.on_default(), Green.on_default(), Yellow.on_default());
        Some(match event {
            Event::Started { reason } if reason != reason::COMPACT => {
                ("started", cyan, format!("{session} ({reason})"))
            }
            Event::Ended => ("ended", cyan, session.clone()),
            Event::Located { project: Some(project), .. } if self.entry.is_from_transcript() => {
                ("moved", cyan, short_path(Path::new(project), Path::new("")))
            }
            Event::Discovered(file) => ("discovered", DIM, self.sized(&file.path, file.tokens)),
            Event::Vanished { path } => ("vanished", DIM, self.name(path)),
            Event::Prompted if agent.is_none() => match moment.changes.first() {
                Some(Change::TurnBegan(turn)) => ("prompt", DIM, format!("turn {turn}")),
                _ => return None,
            },
            Event::Loaded(load) => ("loaded", green, self.load(load)),
            Event::Reloaded(load) => ("reloaded", Magenta.on_default(), self.load(load)),
            Event::Returned(load) => ("returned", green, self.load(load)),
            Event::Resident { path } => ("resident", Style::new(), self.name(path)),
            Event::Rewound if has(Change::Rewound) => ("rewound", cyan, String::new()),
            Event::Resynced => ("resynced", cyan, "the transcript was replaced".to_owned()),
            Event::Dropped(gone) => (
                "dropped",
                yellow,
                format!("{} ({})", self.sized(&gone.path, gone.tokens), gone.reason),
            ),
            Event::Recovered(load) => {
                ("recovered", green, format!("{} ({})", self.name(&load.path), load.reason))
            }
            Event::Inherited(load) => ("inherited", DIM, self.name(&load.path)),
            Event::Withdrawn { path: Some(path), .. }
                if has(Change::Withdrawn { path: path.clone() }) =>
            {
                ("withdrawn", DIM, format!("{} was not sent after all", self.name(path)))
            }
            Event::Injected(injection)
                if has(Change::Items) && injection.first_offset.is_none() =>
            {
                ("injected", green, self.injection(injection)?)
            }
            Event::Removed { reason, .. } if reason != reason::REPLACED => {
                ("removed", yellow, format!("{} ({reason})", self.items(&moment.removed)?))
            }
            Event::BlindEdit(edit) if has(Change::Edited) => {
                let detail =
                    format!("{} without {}", self.name(&edit.path), self.names(&edit.missing));
                ("blind edit", Red.on_default(), detail)
            }
            Event::Held { path, missing } => (
                "held",
                yellow,
                format!("the edit of {}, for want of {}", self.name(path), self.names(missing)),
            ),
            Event::Requested { path } => {
                let detail = format!(
                    "{} is too large to send, so Claude was asked to read it",
                    self.name(path)
                );
                ("requested", Style::new(), detail)
            }
            Event::Skipped { path, reason } => {
                ("skipped", DIM, format!("{} ({reason})", self.name(path)))
            }
            _ => return None,
        })
    }

    fn project(&self) -> &Path {
        Path::new(self.history.main.state.project().unwrap_or(""))
    }

    fn name(&self, path: &str) -> String {
        short_path(Path::new(path), self.project())
    }

    fn names(&self, paths: &[String]) -> String {
        paths.iter().map(|path| self.name(path)).collect::<Vec<_>>().join(", ")
    }

    fn sized(&self, path: &str, tokens: u64) -> String {
        format!("{}, {} tok", self.name(path), format_tokens(self.model.scale(tokens)))
    }

    fn load(&self, load: &Load) -> String {
        let why = cause(
            Some(&load.reason),
            load.trigger.as_deref(),
            load.importer.as_deref(),
            self.project(),
        );
        let mut told = format!("{}, {why}", self.sized(&load.path, load.tokens));
        let loads = self.history.main.state.file(&load.path).map_or(0, |file| file.loads());
        if self.entry.agent.is_none() && loads > 1 {
            told += &format!(", billed again (load {loads})");
        }
        told
    }

    /// The arrival of a bundle. A hook can print on every prompt, so its output is told only when
    /// it has 1, 10, 100 and so on copies in context.
    fn injection(&self, injection: &Injection) -> Option<String> {
        let book = &self.history.context(self.entry.agent.as_deref()).items;
        let definitions = &self.history.definitions;
        let mut copies = 1;
        for &(id, _) in definitions.members(injection.hash).iter() {
            if definitions.item(id).kind == ItemKind::HookOutput {
                copies = book.track(id).map_or(1, |track| track.copies.max(1));
            }
        }
        if copies != 10_u32.pow(copies.ilog10()) {
            return None;
        }
        let mut told = self.items(&[injection.hash])?;
        if copies > 1 {
            told += &format!(", now {copies} copies in context");
        }
        if injection.cut {
            told += ", cut short";
        }
        Some(told)
    }

    /// The items of some bundles in a few words, or `None` if none of them is worth a line.
    fn items(&self, bundles: &[Hash]) -> Option<String> {
        let mut names_by_kind: BTreeMap<&ItemKind, BTreeSet<&str>> = BTreeMap::new();
        let mut tokens = 0_u64;
        for bundle in bundles {
            for (item, item_tokens) in self.history.definitions.items_of(*bundle) {
                if is_worth_telling(item) {
                    names_by_kind.entry(&item.kind).or_default().insert(&item.name);
                    tokens = tokens.saturating_add(item_tokens);
                }
            }
        }
        if names_by_kind.is_empty() {
            return None;
        }
        let kinds: Vec<_> =
            names_by_kind.into_iter().map(|(kind, names)| items_of_kind(kind, names)).collect();
        Some(format!("{}, {} tok", kinds.join(", "), format_tokens(self.model.scale(tokens))))
    }
}

/// The client's own items are the same in every session, but for the skills that are used.
fn is_worth_telling(item: &Item) -> bool {
    item.owner != CLIENT || item.kind == ItemKind::Skill
}

/// A few items of one kind are named, and more are counted.
fn items_of_kind(kind: &ItemKind, names: BTreeSet<&str>) -> String {
    let count = names.len();
    let words = kind.words(count);
    let names = Vec::from_iter(names).join(" and ");
    match kind {
        _ if count > MAX_NAMED_ITEMS => format!("{count} {words}"),
        ItemKind::Skill | ItemKind::Tool | ItemKind::ToolEntry => format!("{words} {names}"),
        _ => format!("{words} ({names})"),
    }
}

/// Why a file loaded, in words.
pub fn cause(
    why: Option<&str>,
    trigger: Option<&str>,
    importer: Option<&str>,
    project: &Path,
) -> String {
    let name = |path: &str| short_path(Path::new(path), project);
    match (why.unwrap_or(""), trigger, importer) {
        (reason::GUARD, ..) => "sent by the guard".to_owned(),
        (reason::HOOK, ..) => "printed by a hook".to_owned(),
        (reason::RESTORE, ..) => "restored by the client".to_owned(),
        (reason::READ, ..) => "read by Claude".to_owned(),
        (reason::MENTION, ..) => "mentioned with @".to_owned(),
        (reason::COMPACT, ..) => "after compaction".to_owned(),
        (reason::RECORD | reason::CORRECTION, ..) => "found in the client's record".to_owned(),
        (_, _, Some(importer)) => format!("imported by {}", name(importer)),
        (_, Some(trigger), _) => format!("on touching {}", name(trigger)),
        (reason::SESSION_START, ..) => "at launch".to_owned(),
        (reason::NESTED, ..) => "on touching its folder".to_owned(),
        (reason::GLOB, ..) => "on touching a matching file".to_owned(),
        (reason::INCLUDE, ..) => "imported".to_owned(),
        (other, ..) => printable(other).into_owned(),
    }
}
