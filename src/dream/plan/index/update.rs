//! INDEX UPDATE: orphans gain an entry, and entries whose file is gone are dropped.

use std::collections::{BTreeMap, HashSet};

use super::Account;
use super::entries::{as_written, new_entry, remains, replace_entries};
use super::fit::{self, Freedom};
use crate::dream::Context;
use crate::dream::memory::index::{self, Entry, Group, Index};
use crate::dream::memory::links::Resolver;
use crate::dream::memory::outline::bullet;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::plan::action::{Edit, edited};
use crate::dream::signal::{progress, rules, words};
use crate::sys::read::Encoding;

/// New entries go under this heading when the index's last one would mislabel them.
const NEUTRAL_HEADING: &str = "## Other notes";

/// Makes the index true, and makes it fit if it is over a cap.
pub fn update(memory: &mut Memory, context: &Context) -> Account {
    let mut account = Account::default();
    if memory.refusal(INDEX).is_some() {
        return account;
    }
    let unloaded = memory.index().map_or(0, |file| file.line_count() - index::loaded_lines(file));
    drop_phantoms(memory, &mut account);

    let without_orphans = memory.clone();
    let orphans = Resolver::new(&without_orphans).orphans();
    add_entries(memory, &orphans, context);
    let new_entries = orphans.iter().map(|note| note.name.as_str()).collect();
    let freedom = if unloaded > 0 { Freedom::AllButRules } else { Freedom::NewEntries };
    match fit::fit(memory, &new_entries, freedom, context) {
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
    name_files(&mut account, "notes to index", orphans.iter().map(|note| note.name.as_str()));
    account
}

fn name_files<'a>(account: &mut Account, reason: &str, names: impl Iterator<Item = &'a str>) {
    let names: Vec<_> = names.collect();
    if !names.is_empty() {
        let shown = words::clip(&names.join(", "), 200);
        account.reasons.push(format!("{reason} ({}): {shown}", names.len()));
    }
}

fn drop_phantoms(memory: &mut Memory, account: &mut Account) {
    let before = memory.clone();
    let Some(file) = before.index() else { return };
    let resolver = Resolver::new(&before);
    let entries = Index::parse(file, &resolver).entries;
    let edits = replace_entries(file, &entries, |entry| match entry.note {
        Some(_) => Some(as_written(file, entry)),
        None => remains(file, entry),
    });
    if edits.is_empty() {
        return;
    }
    memory.put(file.with_text(edited(&file.text, 0..file.text.len(), &edits)));
    let left: HashSet<_> = Resolver::new(memory).phantoms().into_iter().collect();
    let phantoms = resolver.phantoms();
    let dropped = phantoms.iter().filter(|name| !left.contains(*name));
    name_files(account, "entries whose file is gone", dropped.map(String::as_str));
}

/// Adds an entry for each note: under the heading of its group or type, or else at the end.
fn add_entries(memory: &mut Memory, notes: &[&Note], context: &Context) {
    if notes.is_empty() {
        return;
    }
    let before = memory.clone();
    let blank = Note::new(INDEX, "# Memory\n".into(), Encoding::Utf8, context.file_time());
    let file = before.index().unwrap_or(&blank);
    let entries = Index::parse(file, &Resolver::new(&before)).entries;
    let sections = sections_with_entries(file, &entries);

    let mut by_place: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut homeless = Vec::new();
    for note in notes {
        match sections.iter().find(|(heading, _)| is_home_of(heading, note, context)) {
            Some((_, end)) => by_place.entry(*end).or_default().push(new_entry(note)),
            None => homeless.push(new_entry(note)),
        }
    }
    if !homeless.is_empty() {
        let (place, lines) = at_the_end(file, homeless);
        by_place.entry(place).or_default().extend(lines);
    }

    let mut edits = Vec::new();
    for (place, lines) in by_place {
        let at = file.outline.lines.get(place).map_or(file.text.len(), |line| line.start);
        let mut text = String::new();
        if at > 0 && !file.text[..at].ends_with('\n') {
            text += file.line_end();
        }
        text.extend(lines.iter().flat_map(|line| [line, file.line_end()]));
        edits.push(Edit { bytes: at..at, text });
    }
    memory.put(file.with_text(edited(&file.text, 0..file.text.len(), &edits)));
}

/// Each heading that has entries, with the line after the last of them.
fn sections_with_entries<'a>(file: &'a Note, entries: &[Entry]) -> Vec<(&'a str, usize)> {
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

fn is_home_of(heading: &str, note: &Note, context: &Context) -> bool {
    if let Some(group) = Group::named(heading) {
        return group == progress::group(note, None, context);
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
        Group::named(heading).is_some()
            || progress::heads_the_past(heading)
            || rules::heads_rules(heading)
    });

    let mut lines = Vec::new();
    let last_line = file.line(last);
    let ends_in_list_of_links =
        bullet(last_line).is_some() && !file.links_in(&(last..end)).is_empty();
    if !last_line.trim().is_empty() && (would_mislabel || !ends_in_list_of_links) {
        lines.push(String::new());
    }
    if would_mislabel {
        lines.push(NEUTRAL_HEADING.to_owned());
    }
    lines.extend(entries);
    (end, lines)
}
