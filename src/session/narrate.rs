//! Events in words, for `tail` and `watch`.

use std::path::Path;

use crate::cost::model::{self, Model};
use crate::cost::prices::Prices;
use crate::lifecycle::{Bill, Event, Source, State, Usage, What, reason};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, printable, short_path};

/// One line about an event.
pub struct Told {
    pub word: &'static str,
    pub style: anstyle::Style,
    /// Printable.
    pub detail: String,
}

/// What divides a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    Turn(u32),
    Compaction,
    Rewind,
}

/// Applies an event, and names the milestone of which it is the first report: a hook and the
/// transcript each make one, in either order.
pub fn advance(state: &mut State, event: &Event) -> Option<Milestone> {
    let (turns, compactions, pending) =
        (state.turns(), state.compactions, state.pending_compaction);
    state.apply(event);
    let is_counted = state.compactions > compactions;
    let is_new_compaction = match event.source {
        Source::Transcript => is_counted && pending.is_none(),
        _ => is_counted || state.pending_compaction != pending,
    };
    match event.event {
        What::Prompted if state.turns() > turns => Some(Milestone::Turn(state.turns())),
        What::Compacted if is_new_compaction => Some(Milestone::Compaction),
        What::Rewound if event.agent.is_none() => Some(Milestone::Rewind),
        _ => None,
    }
}

/// Tells the events of one ledger, in their order.
pub struct Narrator<'a> {
    prices: &'a Prices,
    state: State,
}

impl<'a> Narrator<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        Self { prices, state: State::default() }
    }

    /// `None` for bookkeeping, and for the second report of something already told.
    pub fn tell(&mut self, event: &Event) -> Option<Told> {
        use anstyle::AnsiColor::{Cyan, Green, Magenta, Red, Yellow};
        let was_believed = event.path.as_ref().and_then(|path| self.state.file(path));
        let was_believed =
            was_believed.is_some_and(|file| file.is_in_context() && file.copies.is_empty());
        let is_milestone = advance(&mut self.state, event).is_some();
        let (dim, plain) = (anstyle::Style::new().dimmed(), anstyle::Style::new());
        let why = event.reason.as_deref().unwrap_or("");
        let file = event.path.as_deref().map(|path| self.name(path)).unwrap_or_default();
        let (word, style, detail) = match event.event {
            What::Started if why == reason::COMPACT => return None,
            What::Started => ("started", Cyan.on_default(), format!("{} ({why})", event.session)),
            What::Ended => ("ended", Cyan.on_default(), event.session.clone()),
            What::Discovered => ("discovered", dim, format!("{file}, {}", self.tokens(event))),
            What::Vanished => ("vanished", dim, file),
            What::Prompted if is_milestone => {
                ("prompt", dim, format!("turn {}", self.state.turns()))
            }
            What::Loaded => ("loaded", Green.on_default(), self.load(event, &file)),
            What::Reloaded => ("reloaded", Magenta.on_default(), self.load(event, &file)),
            What::Returned => ("returned", Green.on_default(), self.load(event, &file)),
            What::Resident => ("resident", plain, file),
            What::Compacted if is_milestone || event.agent.is_some() => {
                ("compacted", Cyan.on_default(), why.to_owned())
            }
            What::Rewound => ("rewound", Cyan.on_default(), String::new()),
            What::Resynced => {
                ("resynced", Cyan.on_default(), "the transcript was replaced".to_owned())
            }
            What::Dropped => {
                ("dropped", Yellow.on_default(), format!("{file}, {} ({why})", self.tokens(event)))
            }
            What::Recovered => ("recovered", Green.on_default(), format!("{file} ({why})")),
            What::Withdrawn if was_believed => {
                ("withdrawn", dim, format!("{file} was not sent after all"))
            }
            What::Billed => ("billed", dim, self.bill(event.bill.as_deref()?)?),
            What::BlindEdit => {
                ("blind edit", Red.on_default(), format!("{file} without {}", self.missing(event)))
            }
            What::Held => (
                "held",
                Yellow.on_default(),
                format!("the edit of {file}, for want of {}", self.missing(event)),
            ),
            What::Requested => (
                "requested",
                plain,
                format!("{file} is too large to send, so Claude was asked to read it"),
            ),
            What::Skipped => ("skipped", dim, format!("{file} ({why})")),
            _ => return None,
        };
        let agent = event.agent.as_ref().map(|id| format!("[subagent {id}] ")).unwrap_or_default();
        Some(Told { word, style, detail: printable(&(agent + &detail)).into_owned() })
    }

    fn name(&self, path: &str) -> String {
        short_path(Path::new(path), Path::new(self.state.project.as_deref().unwrap_or("")))
    }

    fn missing(&self, event: &Event) -> String {
        event.missing.iter().map(|path| self.name(path)).collect::<Vec<_>>().join(", ")
    }

    fn tokens(&self, event: &Event) -> String {
        let model = Model::new(self.state.model.as_deref().unwrap_or(model::DEFAULT));
        format!("{} tok", format_tokens(model.scale(event.tokens.unwrap_or(0))))
    }

    fn load(&self, event: &Event, file: &str) -> String {
        let project = Path::new(self.state.project.as_deref().unwrap_or(""));
        let why = cause(
            event.reason.as_deref(),
            event.trigger.as_deref(),
            event.importer.as_deref(),
            project,
        );
        let known = event.path.as_ref().and_then(|path| self.state.file(path));
        let loads = known.filter(|_| event.agent.is_none()).map_or(0, |file| file.loads());
        let again =
            if loads > 1 { format!(", billed again (load {loads})") } else { String::new() };
        format!("{file}, {}, {why}{again}", self.tokens(event))
    }

    fn bill(&self, bill: &Bill) -> Option<String> {
        let mut usage = Usage::default();
        bill.files.iter().for_each(|charge| usage.add(bill, charge));
        let tokens = usage.tokens();
        let parts = [
            (tokens.write_5m.saturating_add(tokens.write_1h), "written to the cache"),
            (tokens.read, "read from the cache"),
            (tokens.uncached, "uncached"),
        ];
        let parts = parts.iter().filter(|(tokens, _)| *tokens > 0);
        let parts: Vec<_> =
            parts.map(|(tokens, how)| format!("{} tok {how}", format_tokens(*tokens))).collect();
        let usd = usage
            .usd(self.prices)
            .map_or_else(|| format!("no price for {}", bill.model), format_usd);
        let requests = plural(bill.requests as usize, "request");
        (!parts.is_empty()).then(|| format!("{usd} for {requests}: {}", parts.join(", ")))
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
        (reason::RESTORE, ..) => "restored by the client".to_owned(),
        (reason::READ, ..) => "read by Claude".to_owned(),
        (reason::MENTION, ..) => "mentioned with @".to_owned(),
        (reason::COMPACT, ..) => "after compaction".to_owned(),
        (_, _, Some(importer)) => format!("imported by {}", name(importer)),
        (_, Some(trigger), _) => format!("on touching {}", name(trigger)),
        (reason::SESSION_START, ..) => "at launch".to_owned(),
        (reason::NESTED, ..) => "on touching its folder".to_owned(),
        (reason::GLOB, ..) => "on touching a matching file".to_owned(),
        (reason::INCLUDE, ..) => "imported".to_owned(),
        (other, ..) => printable(other).into_owned(),
    }
}
