//! Writes new entries of the index, and replaces old ones.

use crate::dream::memory::Note;
use crate::dream::memory::index::{BETWEEN_ENTRIES, IndexEntry, entry_line, without_links};
use crate::dream::signal::{clauses, rules, summary};
use crate::edit::Splice;

/// An entry should have fewer characters than this.
pub const ENTRY_LIMIT: usize = 150;
/// A summary that is still longer than this is a paragraph, and stays in its note.
const LONGEST_SUMMARY: usize = 400;

/// The entry for a note that has none, in the note's own words.
pub fn new_entry(note: &Note) -> String {
    fitted_entry(&note.title(), note, "")
}

/// An entry under the limit, unless that would cost a clause that restricts.
///
/// The note's summary stands in for a hook that is missing or cannot be shortened. If neither
/// fits, the title stands alone.
pub fn fitted_entry(title: &str, note: &Note, hook: &str) -> String {
    let link_length = entry_line(title, &note.name, "").chars().count() + " - ".len();
    let room = (ENTRY_LIMIT - 1).saturating_sub(link_length);
    let short = clauses::shorten(hook, room);
    if !short.is_empty() && (short.chars().count() <= room || rules::restricts(&short)) {
        return entry_line(title, &note.name, &short);
    }
    let summary = clauses::shorten(&summary::of(note), room);
    let length = summary.chars().count();
    if length <= room || rules::gives_a_rule(&summary) && length <= LONGEST_SUMMARY {
        return entry_line(title, &note.name, &summary);
    }
    // In "Systems to study: a, b and c" the words before the colon still say what the note holds.
    let label = hook.split_once(": ").map_or("", |(label, _)| label);
    let is_telling = label.split(' ').count() >= 3 && !label.contains(['(', '`', '*', '"']);
    entry_line(
        title,
        &note.name,
        if is_telling && label.chars().count() <= room { label } else { "" },
    )
}

/// The splices that put new text in place of entries, and change no other byte. An entry for which
/// `new_text` gives `None` is dropped, and a line that is left without entries goes too.
pub fn replace_entries(
    file: &Note,
    entries: &[IndexEntry],
    new_text: impl Fn(&IndexEntry) -> Option<String>,
) -> Vec<Splice> {
    let mut splices = Vec::new();
    for neighbours in entries.chunk_by(|a, b| a.lines == b.lines) {
        let texts: Vec<_> = neighbours.iter().filter_map(&new_text).collect();
        if neighbours.iter().map(|entry| as_written(file, entry)).eq(texts.iter().cloned()) {
            continue;
        }
        let bytes = if texts.is_empty() {
            file.outline.bytes(&neighbours[0].lines)
        } else {
            neighbours[0].bytes.start..neighbours[neighbours.len() - 1].bytes.end
        };
        splices.push(Splice { bytes, text: texts.join(BETWEEN_ENTRIES) });
    }
    splices
}

/// The text that leaves an entry as it is.
pub fn as_written(file: &Note, entry: &IndexEntry) -> String {
    file.text[entry.bytes.clone()].to_owned()
}

/// What stays of an entry whose note is gone. One that gives a rule or has several lines may be the
/// last copy of what it says, so it loses only its link.
pub fn remains(file: &Note, entry: &IndexEntry) -> Option<String> {
    let gives_a_rule = rules::gives_a_rule(&entry.hook) || rules::gives_a_rule(&entry.title);
    if gives_a_rule || entry.lines.len() > 1 {
        Some(without_links(&as_written(file, entry)))
    } else {
        None
    }
}
