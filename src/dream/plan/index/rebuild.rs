//! INDEX REBUILD: one short entry for each note, in three groups, below the index's own rules.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Account;
use super::entries::{ENTRY_LIMIT, fitted_entry, new_entry};
use super::fit::{self, Freedom};
use super::overflow::Overflow;
use crate::dream::Context;
use crate::dream::memory::index::{self, Entry, Group, Index};
use crate::dream::memory::links::{Resolver, Style};
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::blocks::{self, Block};
use crate::dream::signal::{self, clauses, progress, rules};
use crate::ui::term::plural;

/// A section with this many lines of prose gets a note of its own.
const OWN_NOTE_LINES: usize = 4;
/// Any further sections share one note, or their entries would fill the index again.
const MOST_OWN_NOTES: usize = 40;
/// A heading with more words than this says something, so its wording is kept.
const LABEL_WORDS: usize = 3;
/// How many characters the entry for moved prose may quote of it.
const QUOTED_CHARS: usize = 70;

/// The entries of the new index, by group.
type Groups = BTreeMap<Group, Vec<String>>;

/// Rebuilds the index, if that would improve anything.
pub fn rebuild(memory: &mut Memory, context: &Context) -> Account {
    let before = memory.clone();
    let Some(file) = before.index().filter(|file| file.locked.is_none()) else {
        return Account::default();
    };
    let resolver = Resolver::new(&before);
    let index = Index::parse(file, &resolver);
    let blocks = blocks::of_index(file, &index);
    let (staying, moving): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| stays(block));
    let entries: Vec<_> = moving.iter().flat_map(|block| block.entries).collect();
    let prose: Vec<_> = moving.into_iter().filter(|block| block.entries.is_empty()).collect();
    let unlisted = unlisted(file, &index, &prose, &resolver);

    let mut account = faults(file, &entries, &prose, context);
    account.count("notes to index", resolver.orphans().len());
    if account.reasons.is_empty() {
        return account;
    }

    let mut groups = Groups::new();
    let mut originals = telling_headings(file, &[&staying[..], &prose[..]].concat());
    originals.extend(regroup(&entries, &mut groups, context));
    for note in unlisted {
        groups.entry(progress::group(note, None, context)).or_default().push(new_entry(note));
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
        groups.entry(Group::Permanent).or_default().push(pointer);
    }
    memory.put(file.with_text(render(file, &staying, &groups)));
    account
        .moved
        .extend(fit::fit(memory, &HashSet::new(), Freedom::All, context).unwrap_or_default());
    account
}

/// Rules stay, since they must load at launch, and so do comments, which take no room.
fn stays(block: &Block) -> bool {
    block.is_comment || block.is_under_rules || block.is_rule && block.entries.is_empty()
}

fn faults(file: &Note, entries: &[&Entry], prose: &[&Block], context: &Context) -> Account {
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
        misfiled += usize::from(entry.group != Some(progress::group(note, Some(entry), context)));
        let is_repeat = !seen.insert(&note.name);
        repeated += usize::from(is_repeat && !rules::gives_a_rule(&entry.written));
    }
    let mut account = Account::default();
    account.count("lines that never load", file.line_count() - index::loaded_lines(file));
    account.count("lines of prose", prose.iter().map(|block| block.lines.len()).sum());
    account.count("entries that are too long", too_long);
    account.count("repeated entries", repeated);
    account.count("entries outside their group", misfiled);
    account
}

/// The notes that need an entry: orphans, and those that only moving text links to.
fn unlisted<'a>(
    file: &Note,
    index: &Index,
    prose: &[&Block],
    resolver: &Resolver<'a>,
) -> Vec<&'a Note> {
    let entries = index.entries.iter();
    let mut listed: HashSet<&str> =
        entries.filter_map(|entry| Some(entry.note?.name.as_str())).collect();
    listed.insert(INDEX);
    let moving = prose
        .iter()
        .map(|block| &block.lines)
        .chain(index.entries.iter().map(|entry| &entry.lines));
    let links =
        moving.flat_map(|lines| file.links_in(lines)).filter(|link| link.style != Style::Mention);
    let mut unlisted = Vec::new();
    for note in links.filter_map(|link| resolver.resolve(file, link)).chain(resolver.orphans()) {
        if listed.insert(&note.name) {
            unlisted.push(note);
        }
    }
    unlisted
}

/// Puts each entry in its group. Returns the wording that the new entries lack.
fn regroup(entries: &[&Entry], groups: &mut Groups, context: &Context) -> Vec<String> {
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
            groups.entry(progress::group(note, Some(entry), context)).or_default().push(line);
        }
    }
    originals
}

/// The headings that say something and that go along with none of the `carried` blocks.
fn telling_headings(file: &Note, carried: &[&Block]) -> Vec<String> {
    let mut kept: HashSet<usize> = file.main_title_line().into_iter().collect();
    for block in carried {
        kept.insert(block.lines.start);
        kept.extend(file.headings_above(block.lines.start));
    }
    let dropped = (file.body..file.line_count()).filter(|line| !kept.contains(line));
    dropped
        .filter_map(|line| file.heading(line))
        .filter(|heading| heading.split_whitespace().count() > LABEL_WORDS)
        .map(|heading| format!("- Heading: {heading}"))
        .collect()
}

/// Moves the prose to new notes, line for line, and returns their entries.
fn move_prose(
    memory: &mut Memory,
    file: &Note,
    prose: &[&Block],
    account: &mut Account,
) -> Vec<String> {
    let mut homes: Vec<(String, Vec<&Block>)> = Vec::new();
    let mut shared = Vec::new();
    for section in prose.chunk_by(|a, b| heading_of(file, a) == heading_of(file, b)) {
        let lines: usize = section.iter().map(|block| block.lines.len()).sum();
        match heading_of(file, section[0]) {
            Some(heading) if lines >= OWN_NOTE_LINES && homes.len() < MOST_OWN_NOTES => {
                homes.push((index::without_links(heading), section.to_vec()));
            }
            _ => shared.extend(section),
        }
    }
    if !shared.is_empty() {
        homes.push(("Notes from the index".into(), shared));
    }

    let mut entries = Vec::new();
    for (title, blocks) in &homes {
        let note = Overflow::for_prose(memory, title, prose_hook(file, blocks));
        note.append(memory, file, &blocks::with_headings(file, blocks));
        entries.push(note.entry());
    }
    if !homes.is_empty() {
        account.moved.push(format!(
            "prose moves to {} ({}): Claude reads it on demand, no longer at launch",
            plural(homes.len(), "new note"),
            plural(prose.iter().map(|block| block.lines.len()).sum(), "line"),
        ));
    }
    entries
}

/// The nearest heading above a block, unless that is the title or the heading of a group.
fn heading_of<'a>(file: &'a Note, block: &Block) -> Option<&'a str> {
    let line = blocks::own_headings(file, block).pop()?;
    file.heading(line)
}

/// What the index goes on saying of prose that has left it: its headings, or its first clause.
fn prose_hook(file: &Note, blocks: &[&Block]) -> String {
    let mut headings: Vec<_> = blocks.iter().filter_map(|block| heading_of(file, block)).collect();
    headings.dedup();
    let lead = if headings.len() > 1 {
        headings.join("; ")
    } else {
        let first = file.outline.statements_in(&blocks[0].lines).first();
        first.map(|statement| file.say(statement).replace('\n', " ")).unwrap_or_default()
    };
    let hook = clauses::shorten(&index::without_links(&lead), QUOTED_CHARS);
    let is_usable = (1..=QUOTED_CHARS).contains(&hook.chars().count()) && !hook.ends_with(':');
    if is_usable && signal::is_timeless(&hook) { hook } else { "moved out of this index".into() }
}

fn render(file: &Note, staying: &[&Block], groups: &Groups) -> String {
    let mut lines: Vec<String> = (0..file.body).map(|line| file.line(line).to_owned()).collect();
    let title = file.main_title_line().and_then(|line| file.heading(line));
    lines.push(format!("# {}", title.unwrap_or("Memory")));
    let rules = blocks::with_headings(file, staying);
    // An unclosed fence or comment among the rules would swallow whatever followed it.
    let rules_go_last = staying.last().is_some_and(|block| block.lines.end == file.line_count())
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
