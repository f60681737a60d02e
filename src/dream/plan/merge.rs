//! MERGE: short notes on one topic become one note, with every line of each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::action::{self, Action, Edit, Effect, Kind};
use super::index::{as_written, remains, replace_entries};
use crate::dream::Context;
use crate::dream::memory::index::{self, Entry, Index};
use crate::dream::memory::links::Resolver;
use crate::dream::memory::note::{MARK, SHORT_LINES};
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::staleness::Level;
use crate::dream::signal::{self, dates, words};
use crate::sys::read::Encoding;

/// Six short notes stay under the length at which a note should be split.
const MOST_MEMBERS: usize = 6;
/// How many earlier notes with the same word each note is compared with.
const WINDOW: usize = 4;
const NO_TOPIC: &[&str] = &[
    "user",
    "feedback",
    "project",
    "reference",
    "note",
    "memory",
    "fact",
    "info",
    "misc",
    "file",
    "topic",
    "entry",
    "item",
    "new",
    "old",
    "use",
    "prefer",
    "always",
    "never",
    "no",
    "not",
    "dont",
    "short",
    "rule",
];

struct Candidate<'a> {
    note: &'a Note,
    /// Only notes of one folder, type and level are merged.
    family: (&'a str, Option<&'a str>, Level),
    /// The first word of the file's name that names a topic.
    subject: Option<String>,
    /// The words of its name and title.
    named: BTreeSet<String>,
    /// Those, and the words of its summary.
    topic: BTreeSet<String>,
    /// Something links to it by name, so it can take notes in but cannot go.
    pinned: bool,
}

/// `tidied` is `memory` after the safe ones among the `earlier` actions.
pub fn actions(
    memory: &Memory,
    tidied: &Memory,
    earlier: &[Action],
    context: &Context,
) -> Vec<Action> {
    let date_fixes: HashMap<_, _> =
        (earlier.iter().filter(|action| action.safe && action.kind == Kind::Date))
            .map(|action| (action.file.as_str(), &action.id))
            .collect();
    let orphans: HashSet<_> =
        Resolver::new(tidied).orphans().iter().map(|note| &note.name).collect();
    let action = |group: Vec<Candidate>| {
        let notes: Vec<_> = group.iter().map(|member| member.note).collect();
        let (keeper, others) = (notes[0], &notes[1..]);
        let mut diff = action::diff_of_files(Some(keeper), Some(&joined(keeper, others)));
        diff.extend(others.iter().map(|other| action::diff_of_files(Some(other), None)));
        let names: Vec<_> = others.iter().map(|other| other.name.clone()).collect();
        let shared: Vec<_> =
            group[0].topic.intersection(&group[1].topic).take(3).cloned().collect();
        let on_disk: Vec<_> = notes.iter().filter_map(|note| memory.get(&note.name)).collect();
        Action {
            why: format!(
                "takes in {}: each is under {SHORT_LINES} lines, and they share a topic ({})",
                names.join(", "),
                shared.join(", ")
            ),
            // Joining the entries of indexed notes would change the words of the index.
            safe: notes.iter().all(|note| orphans.contains(&note.name)),
            needs: notes
                .iter()
                .filter_map(|note| Some((*date_fixes.get(note.name.as_str())?).clone()))
                .collect(),
            ..Action::new(Kind::Merge, &keeper.name, &on_disk, Effect::Absorb(names), diff)
        }
    };
    groups(candidates(tidied, context)).into_iter().map(action).collect()
}

fn candidates<'a>(memory: &'a Memory, context: &Context) -> Vec<Candidate<'a>> {
    if memory.refusal(INDEX).is_some() {
        return Vec::new();
    }
    let resolver = Resolver::new(memory);
    let pinned = pinned(memory, &resolver);
    let candidate = |note: &'a Note| {
        let level = context.staleness(note).level;
        // A relative date would lose the day that it counts from.
        if level.is_prunable() || !dates::find(note, &resolver, context).is_empty() {
            return None;
        }
        let names_topic = |word: &String| {
            word.chars().count() > 1
                && !word.contains(|c: char| c.is_ascii_digit())
                && !NO_TOPIC.contains(&word.as_str())
        };
        let subject =
            note.stem().split(['-', '_', ' ']).flat_map(words::significant).find(names_topic);
        let topics = |text: &str| -> BTreeSet<_> {
            words::significant(text).into_iter().filter(names_topic).collect()
        };
        let named = topics(&format!("{} {}", note.stem(), note.title()));
        Some(Candidate {
            note,
            family: (
                note.name.rsplit_once('/').map_or("", |(folder, _)| folder),
                note.kind(),
                level,
            ),
            subject,
            topic: &named | &topics(&signal::summary(note)),
            named,
            pinned: pinned.contains(note.name.as_str()),
        })
    };
    let is_plain = |note: &&Note| {
        note.line_count() < SHORT_LINES
            && note.locked.is_none()
            && !note.assembled
            && note.encoding != Encoding::Latin1
            && !note.ends_in_open_block()
    };
    memory.notes().filter(is_plain).filter_map(candidate).collect()
}

/// The notes that anything but their own index entry links to.
fn pinned<'a>(memory: &'a Memory, resolver: &Resolver<'a>) -> HashSet<&'a str> {
    let mut pinned = HashSet::new();
    for file in memory.files() {
        let entries =
            if file.name == INDEX { Index::parse(file, resolver).entries } else { Vec::new() };
        let entry_lines: HashSet<_> =
            entries.iter().flat_map(|entry| entry.lines.clone()).collect();
        let links = file.links.iter().filter(|link| !entry_lines.contains(&link.line));
        let linked = links
            .filter_map(|link| resolver.resolve(file, link))
            .filter(|note| note.name != file.name);
        let named_in_hooks = entries.iter().flat_map(|entry| entry.also.iter().copied());
        pinned.extend(linked.chain(named_in_hooks).map(|note| note.name.as_str()));
    }
    pinned
}

/// Groups of two or more, each with the note that stays first. No two of the rest would group.
fn groups(mut rest: Vec<Candidate>) -> Vec<Vec<Candidate>> {
    let mut all = Vec::new();
    loop {
        let (groups, alone): (Vec<_>, Vec<_>) =
            gather(rest).into_iter().partition(|group| group.len() > 1);
        if groups.is_empty() {
            return all;
        }
        all.extend(groups);
        rest = alone.into_iter().flatten().collect();
    }
}

fn gather(candidates: Vec<Candidate>) -> Vec<Vec<Candidate>> {
    let mut groups: Vec<Vec<Candidate>> = Vec::new();
    let mut by_word: HashMap<_, Vec<usize>> = HashMap::new();
    for candidate in candidates {
        let key = |word: &String| {
            (candidate.family.0, candidate.family.1, candidate.family.2 as u8, word.clone())
        };
        let lists = candidate
            .subject
            .iter()
            .chain(&candidate.topic)
            .filter_map(|word| by_word.get(&key(word)));
        let has_room = |group: &[Candidate]| {
            group.len() < MOST_MEMBERS
                && !(candidate.pinned && group.iter().any(|member| member.pinned))
        };
        let mut recent = lists.flat_map(|list| list.iter().rev().take(WINDOW)).copied();
        match recent.find(|id| has_room(&groups[*id]) && are_related(&groups[*id][0], &candidate)) {
            Some(id) => groups[id].push(candidate),
            None => {
                for word in &candidate.topic {
                    by_word.entry(key(word)).or_default().push(groups.len());
                }
                groups.push(vec![candidate]);
            }
        }
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|member| !member.pinned));
    groups
}

/// Each mentions the other's subject, or they have much in common, a name's word among it.
fn are_related(a: &Candidate, b: &Candidate) -> bool {
    let shared = a.topic.intersection(&b.topic).count();
    let mentions = |a: &Candidate, b: &Candidate| {
        b.subject.as_ref().is_some_and(|subject| a.topic.contains(subject))
    };
    let shares_a_name = !a.named.is_disjoint(&b.topic) || !b.named.is_disjoint(&a.topic);
    mentions(a, b) && mentions(b, a)
        || shares_a_name && shared >= 2 && 3 * shared >= a.topic.len().min(b.topic.len())
}

fn joined(keeper: &Note, others: &[&Note]) -> Note {
    let mut text = keeper.text.clone();
    for other in others {
        let fields: Vec<_> =
            (1..other.body.saturating_sub(1)).map(|line| other.line(line).trim()).collect();
        let origin = [format!("merged from {}", other.name), fields.join("; ")].join("; ");
        let mut lines = vec![String::new()];
        if other.title_line().is_none() {
            lines.extend([format!("## {}", other.title()), String::new()]);
        }
        lines.push(format!(
            "{MARK} {} -->",
            origin.trim_end_matches([';', ' ']).replace("-->", "->")
        ));
        lines.extend((other.body..other.line_count()).map(|line| other.line(line).to_owned()));
        if !text.ends_with('\n') {
            text += keeper.line_end();
        }
        text.extend(lines.iter().flat_map(|line| [line, keeper.line_end()]));
    }
    let modified = others.iter().map(|other| other.modified).fold(keeper.modified, Ord::max);
    Note::new(&keeper.name, text, keeper.encoding, modified)
}

/// Merges and deletes notes, and takes their entries along so that the index stays true.
pub fn carry_out(memory: &mut Memory, merges: &[(&str, &[String])], deleted: &[&str]) {
    let before = memory.clone();
    let mut heirs: HashMap<&str, Option<&str>> = deleted.iter().map(|name| (*name, None)).collect();
    for (keeper, others) in merges {
        let present = |name: &str| before.get(name).filter(|_| !heirs.contains_key(name));
        let others: Vec<_> = others.iter().filter_map(|name| present(name)).collect();
        let Some(note) = present(keeper) else { continue };
        memory.put(joined(note, &others));
        heirs.extend(
            others.iter().chain([&note]).map(|member| (member.name.as_str(), Some(*keeper))),
        );
    }
    for (name, _) in heirs.iter().filter(|(name, heir)| **heir != Some(name)) {
        memory.remove(name);
    }
    let is_open =
        |index: &&Note| index.locked.is_none() && !heirs.is_empty() && !heirs.contains_key(INDEX);
    if let Some(file) = before.index().filter(is_open) {
        let entries = Index::parse(file, &Resolver::new(&before)).entries;
        let edits = entry_edits(file, &entries, &heirs);
        memory.put(file.with_text(action::edited(&file.text, 0..file.text.len(), &edits)));
    }
}

/// Drops the entries of deleted notes. The last entry of a merged note speaks for all of its
/// members, since later entries matter more.
fn entry_edits(file: &Note, entries: &[Entry], heirs: &HashMap<&str, Option<&str>>) -> Vec<Edit> {
    let mut members: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        if let Some(Some(heir)) = entry.note.and_then(|note| heirs.get(note.name.as_str())) {
            members.entry(heir).or_default().push(entry);
        }
    }
    replace_entries(file, entries, |entry| {
        let Some(heir) = entry.note.and_then(|note| heirs.get(note.name.as_str())) else {
            return Some(as_written(file, entry));
        };
        let Some(heir) = heir else { return remains(file, entry) };
        let group = &members[heir];
        let is_last = std::ptr::eq(group[group.len() - 1], entry);
        is_last.then(|| joined_entry(heir, group))
    })
}

/// One entry for the note called `heir`, with the hooks of all of these, the last one first.
fn joined_entry(heir: &str, entries: &[&Entry]) -> String {
    let last = entries[entries.len() - 1];
    let mut hooks = vec![last.hook.clone()];
    for Entry { title, hook, .. } in entries.iter().rev().skip(1) {
        hooks.push(if hook.is_empty() { title.clone() } else { format!("{title}: {hook}") });
    }
    hooks.retain(|hook| !hook.is_empty());
    index::entry_line(&last.title, heir, &hooks.join("; "))["- ".len()..].to_owned()
}
