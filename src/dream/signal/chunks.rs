//! Cuts the index into the pieces that can move alone, and tells which of them are rules.

use std::ops::Range;

use super::rules;
use crate::dream::memory::Note;
use crate::dream::memory::index::{self, Index, IndexEntry, IndexGroup};
use crate::dream::memory::outline::{Role, indent, list_marker};

/// A line of entries, a list item with all that is nested in it, a paragraph with the list that it
/// introduces, a table or a piece of code. A heading is a chunk only if it gives a rule.
pub struct Chunk<'a> {
    pub lines: Range<usize>,
    /// The index entries that it holds. Prose has none.
    pub entries: &'a [IndexEntry<'a>],
    /// It gives a rule, or stands under a heading that makes it one.
    pub is_rule: bool,
    pub is_under_rules: bool,
    /// The client does not send HTML comments.
    pub is_comment: bool,
}

impl<'a> Chunk<'a> {
    /// The notes that its entries lead to.
    pub fn notes(&self) -> impl Iterator<Item = &'a Note> {
        self.entries.iter().filter_map(|entry| entry.note)
    }
}

/// The chunks of `MEMORY.md`, in order.
pub fn of_index<'a>(file: &Note, index: &'a Index<'a>) -> Vec<Chunk<'a>> {
    let mut heads_rules = vec![false; file.line_count()];
    let mut heads_preferences = vec![false; file.line_count()];
    let mut lines_of_entries = index.entries.chunk_by(|a, b| a.lines == b.lines).peekable();
    let mut chunks = Vec::new();
    let mut line = file.body;
    while line < file.line_count() {
        let is_main_title = Some(line) == file.main_title_line();
        let heading = if is_main_title { None } else { file.heading(line) };
        heads_rules[line] = heading.is_some_and(rules::heads_rules);
        heads_preferences[line] = heading.is_some_and(rules::heads_preferences);
        let entries = lines_of_entries.next_if(|entries| entries[0].lines.start == line);
        let end = if let Some(entries) = entries {
            entries[0].lines.end
        } else if file.is_content(line) {
            let next_entry = lines_of_entries.peek().map(|entries| entries[0].lines.start);
            end_of_prose(file, line, next_entry.unwrap_or(file.line_count()))
        } else if heading.is_some_and(rules::gives_a_rule) {
            line + 1
        } else {
            line += 1;
            continue;
        };
        let text = &file.text[file.outline.bytes(&(line..end))];
        let is_comment = text.trim_start().starts_with("<!--") && text.trim_end().ends_with("-->");
        let is_under_rules = file
            .headings_above(line)
            .iter()
            .any(|above| heads_rules[*above] || entries.is_none() && heads_preferences[*above]);
        let gives_a_rule =
            text.lines().any(|line| rules::gives_a_rule(&index::without_links(line)));
        let entries = entries.unwrap_or_default();
        let hook_gives_a_rule = entries.iter().any(|entry| rules::gives_a_rule(&entry.hook));
        chunks.push(Chunk {
            lines: line..end,
            entries,
            is_rule: !is_comment && (is_under_rules || gives_a_rule || hook_gives_a_rule),
            is_under_rules,
            is_comment,
        });
        line = end;
    }
    chunks
}

/// The line after the chunk of prose that begins at `start`. It ends at `limit` at the latest.
fn end_of_prose(file: &Note, start: usize, limit: usize) -> usize {
    let roles = &file.outline.roles;
    let is_item = |line: usize| roles[line] == Role::Text && list_marker(file.line(line)).is_some();
    let mut introduces_a_list = false;
    let mut end = start + 1;
    while let Some(next) = (end..limit).find(|line| roles[*line] != Role::Blank) {
        let ends_in_colon = file.line(end - 1).trim_end_matches(['*', '_', ' ']).ends_with(':');
        introduces_a_list |= ends_in_colon && !is_item(start);
        let belongs = if indent(file.line(next)) > indent(file.line(start)) {
            true
        } else if is_item(next) {
            introduces_a_list
        } else {
            next == end || ends_in_colon
        };
        if !belongs || !file.is_content(next) {
            break;
        }
        end = next + 1;
    }
    end
}

/// The headings that say what a chunk is about: neither the title nor that of a group.
pub fn own_headings(file: &Note, chunk: &Chunk) -> Vec<usize> {
    let mut headings = file.headings_above(chunk.lines.start);
    headings.retain(|line| {
        Some(*line) != file.main_title_line()
            && file.heading(*line).and_then(IndexGroup::named).is_none()
    });
    headings
}

/// The lines of some chunks, each under the headings that it had, to be put in another place.
pub fn with_headings(file: &Note, chunks: &[&Chunk]) -> Vec<String> {
    let mut numbers: Vec<usize> = Vec::new();
    for chunk in chunks {
        let copied_to = numbers.last().copied();
        numbers
            .extend(own_headings(file, chunk).into_iter().filter(|line| Some(*line) > copied_to));
        numbers.extend(chunk.lines.clone());
    }
    let mut lines = Vec::new();
    for (at, &number) in numbers.iter().enumerate() {
        let is_neighbour = at == 0 || numbers[at - 1] + 1 == number;
        let continues_a_list = at > 0
            && list_marker(file.line(number)).is_some()
            && list_marker(file.line(numbers[at - 1])).is_some();
        if !is_neighbour && !continues_a_list {
            lines.push(String::new());
        }
        lines.push(file.line(number).to_owned());
    }
    lines
}
