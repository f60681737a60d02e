//! INDEX UPDATE: orphans gain an entry, and entries whose file is gone are dropped.

use std::collections::{BTreeMap, HashSet};

use super::account::IndexChange;
use super::entries::{as_written, new_entry, remains, replace_entries};
use super::fit::{self, Freedom};
use crate::dream::evidence::Evidence;
use crate::dream::memory::index::{self, Index, IndexEntry, IndexGroup};
use crate::dream::memory::outline::list_marker;
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::{progress, rules};
use crate::edit::{Splice, spliced};
use crate::sys::read::Encoding;

/// New entries go under this heading when the index's last one would mislabel them.
const NEUTRAL_HEADING: &str = "## Other notes";

/// Makes the index true, and makes it fit if it is over a cap.
pub fn update(memory: &mut Memory, evidence: &Evidence) -> IndexChange {
    let mut account = IndexChange::default();
    if memory.refusal(INDEX).is_some() {
        return account;
    }
    let unloaded = memory.index().map_or(0, |file| file.line_count() - index::loaded_lines(file));
    drop_phantoms(memory, &mut account);

    let without_orphans = memory.clone();
    let orphans = LinkResolver::new(&without_orphans).orphans();
    add_entries(memory, &orphans, evidence);
    let new_entries = orphans.iter().map(|note| note.name.as_str()).collect();
    let freedom = if unloaded > 0 { Freedom::AllButRules } else { Freedom::NewEntries };
    match fit::fit(memory, &new_entries, freedom, evidence) {
        Some(moved) => {
            account.count("lines that never load", unloaded);
            account.moved = moved;
        }
        // One more line would push an index that fits over its cap.
        None if unloaded == 0 => {
            *memory = without_orphans.clone();
            return account;
        }
        None => {}
    }
    account.name_files("notes to index", orphans.iter().map(|note| note.name.as_str()));
    account
}

fn drop_phantoms(memory: &mut Memory, account: &mut IndexChange) {
    let before = memory.clone();
    let Some(file) = before.index() else { return };
    let resolver = LinkResolver::new(&before);
    let entries = Index::parse(file, &resolver).entries;
    let splices = replace_entries(file, &entries, |entry| match entry.note {
        Some(_) => Some(as_written(file, entry)),
        None => remains(file, entry),
    });
    if splices.is_empty() {
        return;
    }
    memory.put(file.with_text(spliced(&file.text, &splices)));
    let left: HashSet<_> = LinkResolver::new(memory).phantoms().into_iter().collect();
    let phantoms = resolver.phantoms();
    let dropped = phantoms.iter().filter(|name| !left.contains(*name));
    account.name_files("entries whose file is gone", dropped.map(String::as_str));
}

/// Adds an entry for each note: under the heading of its group or type, or else at the end.
fn add_entries(memory: &mut Memory, notes: &[&Note], evidence: &Evidence) {
    if notes.is_empty() {
        return;
    }
    let before = memory.clone();
    let blank = Note::new(INDEX, "# Memory\n".into(), Encoding::Utf8, evidence.file_time());
    let file = before.index().unwrap_or(&blank);
    let entries = Index::parse(file, &LinkResolver::new(&before)).entries;
    let sections = sections_with_entries(file, &entries);

    let mut by_place: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut homeless = Vec::new();
    for note in notes {
        match sections.iter().find(|(heading, _)| is_home_of(heading, note, evidence)) {
            Some((_, end)) => by_place.entry(*end).or_default().push(new_entry(note)),
            None => homeless.push(new_entry(note)),
        }
    }
    if !homeless.is_empty() {
        let (place, lines) = at_the_end(file, homeless);
        by_place.entry(place).or_default().extend(lines);
    }

    let mut splices = Vec::new();
    for (place, lines) in by_place {
        let at = file.outline.span(place).start;
        let mut text = String::new();
        if at > 0 && !file.text[..at].ends_with('\n') {
            text += file.line_end();
        }
        text.extend(lines.iter().flat_map(|line| [line, file.line_end()]));
        splices.push(Splice { bytes: at..at, text });
    }
    memory.put(file.with_text(spliced(&file.text, &splices)));
}

/// Each heading that has entries, with the line after the last of them.
fn sections_with_entries<'a>(file: &'a Note, entries: &[IndexEntry]) -> Vec<(&'a str, usize)> {
    let mut ends = BTreeMap::new();
    for entry in entries {
        if let Some(heading) = file.headings_above(entry.lines.start).pop()
            && Some(heading) != file.main_title_line()
        {
            ends.insert(heading, entry.lines.end);
        }
    }
    ends.into_iter().filter_map(|(heading, end)| Some((file.heading(heading)?, end))).collect()
}

fn is_home_of(heading: &str, note: &Note, evidence: &Evidence) -> bool {
    if let Some(group) = IndexGroup::named(heading) {
        return group == progress::group(note, None, evidence);
    }
    let label = heading.to_lowercase();
    note.kind().is_some_and(|kind| label.trim_end_matches('s') == kind)
}

/// The line before which entries with no section of their own go, and the lines to put there.
fn at_the_end(file: &Note, mut entries: Vec<String>) -> (usize, Vec<String>) {
    if file.ends_in_open_block() {
        // An unclosed fence or comment would swallow them, so they go to the top.
        entries.push(String::new());
        return (file.body, entries);
    }
    let end = file.line_count();
    let Some(last) = end.checked_sub(1) else { return (end, entries) };
    let mut above = file.headings_above(last);
    above.push(last);
    let mut headings = above.into_iter().filter_map(|line| file.heading(line));
    let would_mislabel = headings.any(|heading| {
        IndexGroup::named(heading).is_some()
            || progress::heads_the_past(heading)
            || rules::heads_rules(heading)
    });

    let mut lines = Vec::new();
    let last_line = file.line(last);
    let ends_in_list_of_links =
        list_marker(last_line).is_some() && !file.links_in(&(last..end)).is_empty();
    if !last_line.trim().is_empty() && (would_mislabel || !ends_in_list_of_links) {
        lines.push(String::new());
    }
    if would_mislabel {
        lines.push(NEUTRAL_HEADING.to_owned());
    }
    lines.extend(entries);
    (end, lines)
}
