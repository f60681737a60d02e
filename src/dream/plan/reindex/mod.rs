//! INDEX REBUILD: one short line for each note, in three groups, within what the client loads.

mod spill;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::action::{Action, Effect, Kind};
use crate::dream::Context;
use crate::dream::memory::index::{self, Entry, Group, Index};
use crate::dream::memory::links::{Resolver, Style};
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::{self, words};
use crate::instructions::sent::{MEMORY_MAX_LINES, MEMORY_MAX_UNITS, memory_fit};
use crate::sys::read::Encoding;
use spill::Spill;

/// An entry has fewer characters than this.
const ENTRY_LIMIT: usize = 150;
/// An index that overflows is cut back to this share of the caps, so that new entries still load.
const REFILL_PERCENT: usize = 90;

/// `merged` is `memory` after the other safe actions.
pub fn action(memory: &Memory, merged: &Memory, context: &Context) -> Option<Action> {
    let mut rebuilt = merged.clone();
    let Rebuilt { faults, details } = rebuild(&mut rebuilt, context)?;
    let diff = super::diff_of_folders(merged, &rebuilt);
    let action =
        Action::new(Kind::Index, INDEX, &Vec::from_iter(memory.index()), Effect::Reindex, diff);
    Some(Action { why: faults.join("; "), safe: true, details, ..action })
}

pub struct Rebuilt {
    faults: Vec<String>,
    details: Vec<String>,
}

struct Line {
    text: String,
    group: Group,
    /// When not all fit, the highest stay.
    claim: (Claim, std::cmp::Reverse<Group>, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    Preference,
    /// Among the last entries of the old index, and so among the newest.
    Recent,
    Correction,
    /// It leads to other notes or to the old index's prose.
    Hub,
}

/// Rebuilds the index if anything is wrong with it.
pub fn rebuild(memory: &mut Memory, context: &Context) -> Option<Rebuilt> {
    if memory.refusal(INDEX).is_some() {
        return None;
    }
    let before = memory.clone();
    let blank = Note::new(INDEX, String::new(), Encoding::Utf8, context.file_time());
    let file = before.index().unwrap_or(&blank);
    let resolver = Resolver::new(&before);
    let old = Index::parse(file, &resolver);
    let faults = faults(file, &old, &resolver, context);
    if faults.is_empty() {
        return None;
    }

    let mut spill = Spill::new(memory, file);
    let (mut lines, mut listed, mut originals) = (Vec::new(), HashSet::new(), Vec::new());
    let latest: HashMap<_, _> = old
        .entries
        .iter()
        .enumerate()
        .filter_map(|(at, entry)| Some((&entry.note?.name, at)))
        .collect();
    for (at, entry) in old.entries.iter().enumerate() {
        let Some(note) = entry.note else { continue };
        let (title, hook) = (&entry.title, index::without_links(&entry.hook));
        let text = fitted(title, note, &hook);
        // Of two entries for one note the later is the newer word.
        let is_listed = latest[&note.name] == at;
        let is_whole = is_listed
            && hook == entry.hook
            && (text == index::entry_line(title, &note.name, &hook)
                || hook.is_empty() && text.starts_with(&index::entry_line(title, &note.name, "")));
        let is_in_note = || entry.also.is_empty() && !hook.is_empty() && note.text.contains(&hook);
        if !is_whole && !is_in_note() {
            originals.push(format!("- {}", entry.written));
        }
        if is_listed {
            let claim = claim(note, Some(entry), old.entries.len() - at);
            lines.push(Line::new(text, group(note, entry.group, context), claim, at));
            listed.insert(note.name.as_str());
        }
    }
    let linked = file
        .links
        .iter()
        .filter(|link| link.style != Style::Mention)
        .filter_map(|link| resolver.resolve(file, link));
    for note in linked.chain(resolver.orphans()).filter(|note| note.name != INDEX) {
        if listed.insert(&note.name) {
            let text = fitted(&note.title(), note, "");
            lines.push(Line::new(
                text,
                group(note, None, context),
                claim(note, None, usize::MAX),
                old.entries.len(),
            ));
        }
    }
    let mut made = spill.prose(&old);
    made.extend(spill.originals(&old, originals));
    let line_of = |note: &Note| {
        Line::new(fitted(&note.title(), note, ""), group(note, None, context), Claim::Hub, 0)
    };
    lines.extend(made.iter().filter(|note| !listed.contains(note.name.as_str())).map(line_of));

    let title = format!("# {}", old.title.and_then(|line| file.heading(line)).unwrap_or("Memory"));
    let top: Vec<_> = (0..file.body).map(|line| file.line(line)).chain([title.as_str()]).collect();
    let mut text = render(&top, &lines, file.line_end());
    if memory_fit(&text).first_lost_line.is_some() {
        let hub = spill.overflow(overflow(&mut lines, &top));
        let link = format!("]({})", hub.name);
        lines.retain(|line| !line.text.contains(&link));
        lines.push(line_of(&hub));
        text = render(&top, &lines, file.line_end());
    }
    let details = spill.finish();
    memory.put(file.with_text(text));
    Some(Rebuilt { faults, details })
}

fn faults(file: &Note, index: &Index, resolver: &Resolver, context: &Context) -> Vec<String> {
    let live = || index.entries.iter().filter_map(|entry| Some((entry, entry.note?)));
    let is_long = |(entry, note): &(&Entry, &Note)| {
        let line = file.line(entry.lines.start);
        entry.lines.len() > 1
            || line.chars().count() >= ENTRY_LIMIT
                && fitted(&entry.title, note, &entry.hook) != line
    };
    let is_misfiled =
        |(entry, note): &(&Entry, &Note)| entry.group != Some(group(note, entry.group, context));
    let distinct: HashSet<_> = live().map(|(_, note)| &note.name).collect();
    let prose =
        index.parts.iter().flat_map(|part| &part.lines).filter(|line| file.is_content(**line));
    let orphans: Vec<_> = resolver.orphans().iter().map(|note| note.name.clone()).collect();
    let unloaded = file.line_count() - index::loaded_lines(file);
    let named = |names: Vec<String>, what: &str| {
        let shown = words::clip(&names.join(", "), 200);
        (!names.is_empty()).then(|| format!("{what} ({}): {shown}", names.len()))
    };
    let counted = |count: usize, what: &str| (count > 0).then(|| format!("{what} ({count})"));
    let faults = [
        counted(unloaded, "lines that never load"),
        named(orphans, "notes to index"),
        named(resolver.phantoms(), "entries whose file is gone"),
        counted(prose.count(), "lines of prose"),
        counted(live().filter(is_long).count(), "entries that are too long"),
        counted(live().count() - distinct.len(), "repeated entries"),
        counted(live().filter(is_misfiled).count(), "entries outside their group"),
    ];
    faults.into_iter().flatten().collect()
}

/// An entry stays in the group that it was put in, until its work is finished. One that Claude has
/// appended since the last dream stands in the last group by accident.
fn group(note: &Note, present: Option<Group>, context: &Context) -> Group {
    let is_new = context.last_dream.is_some_and(|last| {
        Timestamp::try_from(note.modified).is_ok_and(|modified| modified > last)
    });
    match (present, context.staleness(note).level.group()) {
        (Some(Group::Completed), judged) if is_new || note.is_preference() => judged,
        (None, judged) | (Some(Group::Active), judged @ Group::Completed) => judged,
        (Some(present), _) => present,
    }
}

fn claim(note: &Note, entry: Option<&Entry>, from_the_end: usize) -> Claim {
    const RECENT: usize = 40;
    if spill::is_spilled(note) {
        Claim::Hub
    } else if entry.is_some_and(|entry| words::is_correction(&entry.written)) {
        Claim::Correction
    } else if from_the_end <= RECENT {
        Claim::Recent
    } else if note.is_preference() || entry.is_some_and(|entry| words::is_hard_rule(&entry.hook)) {
        Claim::Preference
    } else {
        Claim::None
    }
}

impl Line {
    fn new(text: String, group: Group, claim: Claim, position: usize) -> Self {
        let order =
            if claim >= Claim::Recent { Group::Permanent } else { group.max(Group::Active) };
        Self { text, group, claim: (claim, std::cmp::Reverse(order), position) }
    }
}

/// The entry of a note, cut to length. With no hook the note's own summary serves.
fn fitted(title: &str, note: &Note, hook: &str) -> String {
    const SHORTEST_TITLE: usize = 24;
    const FAIR_HOOK: usize = 30;
    const LEAST_HOOK: usize = 8;
    let hook = if hook.is_empty() { signal::summary(note) } else { hook.to_owned() };
    let width =
        |title: &str, hook: &str| index::entry_line(title, &note.name, hook).chars().count();
    if width(title, &hook) < ENTRY_LIMIT {
        return index::entry_line(title, &note.name, &hook);
    }
    let room = (ENTRY_LIMIT - 1).saturating_sub(width("", "") + " - ".len());
    let for_title = room.saturating_sub(hook.chars().count().min(FAIR_HOOK.max(room / 2)));
    let title = words::clip(title, for_title.max(SHORTEST_TITLE.min(room)).max(4));
    let for_hook = room.saturating_sub(title.chars().count());
    // A cut must not part "recently" from its "as of".
    let was_timeless = signal::is_timeless(&hook);
    let is_fair = |cut: &String| !was_timeless || signal::is_timeless(cut);
    let cut = (LEAST_HOOK..=for_hook).rev().map(|limit| words::clip(&hook, limit)).find(is_fair);
    index::entry_line(&title, &note.name, &cut.unwrap_or_default())
}

fn render(top: &[&str], lines: &[Line], line_end: &str) -> String {
    let mut text: String = top.iter().flat_map(|line| [line, line_end]).collect();
    for group in Group::ALL {
        text += &format!("{line_end}## {}{line_end}", group.heading());
        let members = lines.iter().filter(|line| line.group == group);
        text.extend(members.flat_map(|line| [&line.text, line_end]));
    }
    text
}

/// Takes out the lines with the weakest claims until the rest fits with room to spare.
fn overflow(lines: &mut Vec<Line>, top: &[&str]) -> Vec<String> {
    let frame = render(top, &[], "\r\n");
    let (mut count, mut units) = (frame.lines().count(), frame.encode_utf16().count());
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse(lines[*at].claim));
    let fits = |at: &usize| {
        count += 1;
        units += lines[*at].text.encode_utf16().count() + "\r\n".len();
        100 * count < REFILL_PERCENT * MEMORY_MAX_LINES
            && 100 * units < REFILL_PERCENT * MEMORY_MAX_UNITS
    };
    let kept: HashSet<_> = order.into_iter().take_while(fits).collect();
    let mut at = 0..;
    let out = lines.extract_if(.., |_| at.next().is_some_and(|at| !kept.contains(&at)));
    out.map(|line| line.text).collect()
}
