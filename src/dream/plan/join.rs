//! Carries out merges and deletions, and takes the notes' entries along so that the index stays true.

use std::collections::{BTreeMap, HashMap};

use super::index::{as_written, remains, replace_entries};
use crate::dream::memory::index::{self, Index, IndexEntry};
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, MARK, Memory, Note};
use crate::edit::{Splice, spliced};

/// What becomes of a note.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate<'a> {
    Deleted,
    /// Its text is in the note of this name, which may be the note itself.
    MergedInto(&'a str),
}

/// Each of the `merges` is the name of a note that stays and the names of those that it takes in.
pub fn merge_and_delete(memory: &mut Memory, merges: &[(&str, &[String])], deleted: &[&str]) {
    let before = memory.clone();
    let mut fates: HashMap<&str, Fate> =
        deleted.iter().map(|name| (*name, Fate::Deleted)).collect();
    for &(keeper_name, absorbed) in merges {
        // A note may have been pruned by another action of the same plan.
        let Some(keeper) = before.get(keeper_name) else { continue };
        if fates.contains_key(keeper_name) {
            continue;
        }
        let absorbed = absorbed.iter().filter(|name| !fates.contains_key(name.as_str()));
        let others: Vec<_> = absorbed.filter_map(|name| before.get(name)).collect();
        memory.put(joined_note(keeper, &others));
        for member in others.into_iter().chain([keeper]) {
            fates.insert(&member.name, Fate::MergedInto(keeper_name));
        }
    }
    for (name, fate) in &fates {
        if *fate != Fate::MergedInto(name) {
            memory.remove(name);
        }
    }
    if let Some(file) = before.index()
        && file.locked.is_none()
        && !fates.is_empty()
        && !fates.contains_key(INDEX)
    {
        let entries = Index::parse(file, &LinkResolver::new(&before)).entries;
        memory.put(file.with_text(spliced(&file.text, &entry_splices(file, &entries, &fates))));
    }
}

/// The keeper with every line of the others appended. Their frontmatter goes into a comment.
pub fn joined_note(keeper: &Note, others: &[&Note]) -> Note {
    let line_end = keeper.line_end();
    let mut text = keeper.text.clone();
    for other in others {
        let mut origin = vec![format!("merged from {}", other.name)];
        origin.extend(other.frontmatter_lines().map(|line| other.line(line).trim().to_owned()));
        let origin = origin.join("; ").trim_end_matches([';', ' ']).replace("-->", "->");

        let mut lines = vec![String::new()];
        if other.title_line().is_none() {
            lines.extend([format!("## {}", other.title()), String::new()]);
        }
        lines.push(format!("{MARK} {origin} -->"));
        lines.extend((other.body..other.line_count()).map(|line| other.line(line).to_owned()));
        if !text.ends_with('\n') {
            text += line_end;
        }
        text.extend(lines.iter().flat_map(|line| [line, line_end]));
    }
    let newest = others.iter().map(|other| other.modified).fold(keeper.modified, Ord::max);
    Note::new(&keeper.name, text, keeper.encoding, newest)
}

/// The last entry of a merged note speaks for all of its members, since later entries matter more.
fn entry_splices(file: &Note, entries: &[IndexEntry], fates: &HashMap<&str, Fate>) -> Vec<Splice> {
    let mut members: BTreeMap<&str, Vec<&IndexEntry>> = BTreeMap::new();
    for entry in entries {
        if let Some(Fate::MergedInto(keeper)) = fate_of(entry, fates) {
            members.entry(keeper).or_default().push(entry);
        }
    }
    replace_entries(file, entries, |entry| match fate_of(entry, fates) {
        None => Some(as_written(file, entry)),
        Some(Fate::Deleted) => remains(file, entry),
        Some(Fate::MergedInto(keeper)) => {
            let (last, earlier) = members[keeper].split_last()?;
            let is_last = std::ptr::eq(*last, entry);
            if is_last { Some(joined_entry(keeper, last, earlier)) } else { None }
        }
    })
}

fn fate_of<'a>(entry: &IndexEntry, fates: &HashMap<&str, Fate<'a>>) -> Option<Fate<'a>> {
    fates.get(entry.note?.name.as_str()).copied()
}

/// One entry, without its list marker, that leads to the keeper and has the hooks of all members.
fn joined_entry(keeper: &str, last: &IndexEntry, earlier: &[&IndexEntry]) -> String {
    let mut hooks = vec![last.hook.clone()];
    for IndexEntry { title, hook, .. } in earlier.iter().rev() {
        hooks.push(if hook.is_empty() { title.clone() } else { format!("{title}: {hook}") });
    }
    hooks.retain(|hook| !hook.is_empty());
    index::entry_line(&last.title, keeper, &hooks.join("; "))["- ".len()..].to_owned()
}
