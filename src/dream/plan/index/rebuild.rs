//! INDEX REBUILD: one short entry for each note, in three groups, below the index's own rules.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::account::IndexChange;
use super::entries::{ENTRY_LIMIT, fitted_entry, new_entry};
use super::fit::{self, Freedom};
use super::overflow::Overflow;
use super::prose::move_prose;
use crate::dream::evidence::Evidence;
use crate::dream::memory::index::{self, Index, IndexEntry, IndexGroup};
use crate::dream::memory::links::LinkStyle;
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::chunks::{self, Chunk};
use crate::dream::signal::{progress, rules};

/// A heading with more words than this says something, so its wording is kept.
const LABEL_WORDS: usize = 3;

/// The entries of the new index, by group.
type Groups = BTreeMap<IndexGroup, Vec<String>>;

/// Rebuilds the index, if that would improve anything.
pub fn rebuild(memory: &mut Memory, evidence: &Evidence) -> IndexChange {
    let before = memory.clone();
    let Some(file) = before.index().filter(|file| file.locked.is_none()) else {
        return IndexChange::default();
    };
    let resolver = LinkResolver::new(&before);
    let index = Index::parse(file, &resolver);
    let chunks = chunks::of_index(file, &index);
    let (staying, moving): (Vec<_>, Vec<_>) = chunks.iter().partition(|chunk| stays(chunk));
    let entries: Vec<_> = moving.iter().flat_map(|chunk| chunk.entries).collect();
    let prose: Vec<_> = moving.into_iter().filter(|chunk| chunk.entries.is_empty()).collect();
    let unlisted = unlisted(file, &index, &prose, &resolver);

    let mut account = faults(file, &entries, &prose, evidence);
    account.count("notes to index", resolver.orphans().len());
    if account.reasons.is_empty() {
        return account;
    }

    let mut groups = Groups::new();
    let mut originals = telling_headings(file, &[&staying[..], &prose[..]].concat());
    originals.extend(regroup(&entries, &mut groups, evidence));
    for note in unlisted {
        groups.entry(progress::group(note, None, evidence)).or_default().push(new_entry(note));
    }
    let mut pointers = move_prose(memory, file, &prose, &mut account);
    if !originals.is_empty() {
        let details = Overflow::details(memory);
        if memory.get(&details.name).is_none() {
            pointers.push(details.entry());
        }
        account.moved.push(details.keep_wording(memory, file, originals));
    }
    for pointer in pointers {
        groups.entry(IndexGroup::Permanent).or_default().push(pointer);
    }
    memory.put(file.with_text(render(file, &staying, &groups)));
    account
        .moved
        .extend(fit::fit(memory, &HashSet::new(), Freedom::All, evidence).unwrap_or_default());
    account
}

/// Rules stay, since they must load at launch, and so do comments, which take no room.
fn stays(chunk: &Chunk) -> bool {
    chunk.is_comment || chunk.is_under_rules || chunk.is_rule && chunk.entries.is_empty()
}

fn faults(
    file: &Note,
    entries: &[&IndexEntry],
    prose: &[&Chunk],
    evidence: &Evidence,
) -> IndexChange {
    let mut too_long = 0;
    let mut misfiled = 0;
    let mut repeated = 0;
    let mut seen = HashSet::new();
    for entry in entries {
        let Some(note) = entry.note else { continue };
        let line = file.line(entry.lines.start);
        let can_be_shorter = line.chars().count() >= ENTRY_LIMIT
            && fitted_entry(&entry.title, note, &entry.hook).len() < line.len();
        too_long += usize::from(entry.lines.len() > 1 || can_be_shorter);
        misfiled += usize::from(entry.group != Some(progress::group(note, Some(entry), evidence)));
        let is_repeat = !seen.insert(&note.name);
        repeated += usize::from(is_repeat && !rules::gives_a_rule(&entry.written));
    }
    let mut account = IndexChange::default();
    account.count("lines that never load", file.line_count() - index::loaded_lines(file));
    account.count("lines of prose", prose.iter().map(|chunk| chunk.lines.len()).sum());
    account.count("entries that are too long", too_long);
    account.count("repeated entries", repeated);
    account.count("entries outside their group", misfiled);
    account
}

/// The notes that need an entry: orphans, and those that only moving text links to.
fn unlisted<'a>(
    file: &Note,
    index: &Index,
    prose: &[&Chunk],
    resolver: &LinkResolver<'a>,
) -> Vec<&'a Note> {
    let entries = index.entries.iter();
    let mut listed: HashSet<&str> =
        entries.filter_map(|entry| Some(entry.note?.name.as_str())).collect();
    listed.insert(INDEX);
    let moving = prose
        .iter()
        .map(|chunk| &chunk.lines)
        .chain(index.entries.iter().map(|entry| &entry.lines));
    let links = moving
        .flat_map(|lines| file.links_in(lines))
        .filter(|link| link.style != LinkStyle::Mention);
    let mut unlisted = Vec::new();
    for note in links.filter_map(|link| resolver.resolve(file, link)).chain(resolver.orphans()) {
        if listed.insert(&note.name) {
            unlisted.push(note);
        }
    }
    unlisted
}

/// Puts each entry in its group. Returns the wording that the new entries lack.
fn regroup(entries: &[&IndexEntry], groups: &mut Groups, evidence: &Evidence) -> Vec<String> {
    let mut last_entry_of = HashMap::new();
    for (at, entry) in entries.iter().enumerate() {
        last_entry_of.extend(entry.note.map(|note| (&note.name, at)));
    }
    let mut originals = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let Some(note) = entry.note else { continue };
        let hook = index::without_links(&entry.hook);
        let line = fitted_entry(&entry.title, note, &hook);
        // Of two entries for one note the later is the newer word, but a rule is never dropped.
        let is_listed = last_entry_of[&note.name] == at || rules::gives_a_rule(&entry.written);
        let is_whole = is_listed && line.ends_with(&entry.hook);
        let is_in_note = entry.also.is_empty() && !hook.is_empty() && note.text.contains(&hook);
        if !is_whole && !is_in_note {
            originals.push(format!("- {}", entry.written));
        }
        if is_listed {
            groups.entry(progress::group(note, Some(entry), evidence)).or_default().push(line);
        }
    }
    originals
}

/// The headings that say something and that go along with none of the `carried` chunks.
fn telling_headings(file: &Note, carried: &[&Chunk]) -> Vec<String> {
    let mut kept: HashSet<usize> = file.main_title_line().into_iter().collect();
    for chunk in carried {
        kept.insert(chunk.lines.start);
        kept.extend(file.headings_above(chunk.lines.start));
    }
    let dropped = (file.body..file.line_count()).filter(|line| !kept.contains(line));
    dropped
        .filter_map(|line| file.heading(line))
        .filter(|heading| heading.split_whitespace().count() > LABEL_WORDS)
        .map(|heading| format!("- Heading: {heading}"))
        .collect()
}

fn render(file: &Note, staying: &[&Chunk], groups: &Groups) -> String {
    let mut lines: Vec<String> = (0..file.body).map(|line| file.line(line).to_owned()).collect();
    let title = file.main_title_line().and_then(|line| file.heading(line));
    lines.push(format!("# {}", title.unwrap_or("Memory")));
    let rules = chunks::with_headings(file, staying);
    // An unclosed fence or comment among the rules would swallow whatever followed it.
    let rules_go_last = staying.last().is_some_and(|chunk| chunk.lines.end == file.line_count())
        && file.ends_in_open_block();
    let mut sections = Vec::new();
    for (group, entries) in groups {
        sections.push([&[format!("## {}", group.heading())], &entries[..]].concat());
    }
    if !rules.is_empty() {
        sections.insert(if rules_go_last { sections.len() } else { 0 }, rules);
    }
    for section in sections {
        lines.push(String::new());
        lines.extend(section);
    }
    lines.iter().flat_map(|line| [line, file.line_end()]).collect()
}
