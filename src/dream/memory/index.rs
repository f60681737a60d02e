//! The entries of `MEMORY.md`. All else in it is prose or a heading.

use std::collections::HashSet;
use std::ops::Range;

use super::links::{self, LinkStyle, NoteLink};
use super::outline::{Outline, Role, indent, list_marker};
use super::resolver::LinkResolver;
use super::{INDEX, Note};
use crate::instructions::sent::memory_fit;

/// What stands between entries that share a line.
pub const BETWEEN_ENTRIES: &str = " · ";

/// A section of a rebuilt index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IndexGroup {
    Permanent,
    Active,
    Completed,
}

impl IndexGroup {
    /// The text of the group's heading.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Permanent => "Permanent Knowledge",
            Self::Active => "Active State",
            Self::Completed => "Completed Decisions",
        }
    }

    /// The group that has this heading.
    pub fn named(heading: &str) -> Option<Self> {
        let all = [Self::Permanent, Self::Active, Self::Completed];
        all.into_iter().find(|group| group.heading().eq_ignore_ascii_case(heading))
    }
}

/// A link to a note with the words after it, as in `- [Title](note.md) - hook`.
pub struct IndexEntry<'a> {
    /// Several entries can share a line, and one can run on over indented lines.
    pub lines: Range<usize>,
    /// The entry's own bytes, without a list marker or a line end.
    pub bytes: Range<usize>,
    /// The note that it leads to, unless that file is gone.
    pub note: Option<&'a Note>,
    pub title: String,
    /// The words after the link, on one line.
    pub hook: String,
    /// The entry as it was written, on one line.
    pub written: String,
    /// Other notes that the hook names.
    pub also: Vec<&'a Note>,
    /// The group under whose heading it stands.
    pub group: Option<IndexGroup>,
}

/// The entries of an index, in order.
pub struct Index<'a> {
    pub entries: Vec<IndexEntry<'a>>,
}

impl<'a> Index<'a> {
    /// Finds the entries of `file`, which is `MEMORY.md`.
    pub fn parse(file: &Note, resolver: &LinkResolver<'a>) -> Self {
        let mut entries = Vec::new();
        let mut line = file.body;
        while line < file.line_count() {
            let found = entries_at(file, line, resolver).unwrap_or_default();
            line = found.first().map_or(line + 1, |entry| entry.lines.end);
            entries.extend(found);
        }
        Self { entries }
    }

    /// Every line that belongs to an entry.
    pub fn entry_lines(&self) -> HashSet<usize> {
        let lines = self.entries.chunk_by(|a, b| a.lines == b.lines);
        lines.flat_map(|neighbours| neighbours[0].lines.clone()).collect()
    }
}

/// The entries that start on a line, if all of that line is entries.
fn entries_at<'a>(
    file: &Note,
    line: usize,
    resolver: &LinkResolver<'a>,
) -> Option<Vec<IndexEntry<'a>>> {
    let first_link = file.links_in(&(line..line + 1)).first()?;
    if file.outline.roles[line] != Role::Text {
        return None;
    }
    let marker = list_marker(file.line(line));
    // Without a list marker, a line is an entry only among lines like it.
    let is_among_prose = line > 0 && is_prose(file, line - 1) || is_prose(file, line + 1);
    if marker.is_none() && (first_link.style == LinkStyle::Mention || is_among_prose) {
        return None;
    }
    let following = (line + 1..file.line_count()).take_while(|next| continues(file, line, *next));
    let lines = line..line + 1 + following.count();
    let bytes = file.outline.bytes(&lines);

    let mut starts = vec![bytes.start + marker.map_or(0, str::len)];
    for link in &file.links_in(&lines)[1..] {
        if link.style == LinkStyle::Markdown
            && file.text[..link.span.start].ends_with(BETWEEN_ENTRIES)
        {
            starts.push(link.span.start);
        }
    }
    starts.push(bytes.end);
    starts.windows(2).map(|pair| entry(file, &lines, pair[0]..pair[1], resolver)).collect()
}

fn is_prose(file: &Note, line: usize) -> bool {
    file.outline.roles.get(line) == Some(&Role::Text) && !starts_with_link(file, line)
}

/// Whether `next` is an indented part of the entry on `line`, and no entry of its own.
fn continues(file: &Note, line: usize, next: usize) -> bool {
    let is_entry = list_marker(file.line(next)).is_some() && starts_with_link(file, next);
    file.outline.roles[next] == Role::Text
        && indent(file.line(next)) > indent(file.line(line))
        && !is_entry
}

fn starts_with_link(file: &Note, line: usize) -> bool {
    let start = file.outline.span(line).start + list_marker(file.line(line)).map_or(0, str::len);
    let links = file.links_in(&(line..line + 1));
    links.first().is_some_and(|link| is_decoration(&file.text[start..link.span.start]))
}

/// Whether a text is only emphasis, stars and the like.
fn is_decoration(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

fn entry<'a>(
    file: &Note,
    lines: &Range<usize>,
    bytes: Range<usize>,
    resolver: &LinkResolver<'a>,
) -> Option<IndexEntry<'a>> {
    let (link, other_links) = file.links_starting_in(&bytes).split_first()?;
    let before_link = &file.text[bytes.start..link.span.start];
    if !is_decoration(before_link) {
        return None;
    }
    let note = resolver.resolve(file, link).filter(|note| note.name != INDEX);
    let mut also: Vec<_> =
        other_links.iter().filter_map(|link| resolver.resolve(file, link)).collect();
    also.retain(|other| other.name != INDEX && note.is_none_or(|note| note.name != other.name));
    // A dead link starts an entry only if dropping that entry would orphan no other note.
    if note.is_none() && (resolver.missing(file, link).is_none() || !also.is_empty()) {
        return None;
    }

    let written = file.text[bytes.clone()].trim_end().trim_end_matches('·').trim_end();
    let bytes = bytes.start..bytes.start + written.len();
    let headings = file.headings_above(lines.start);
    Some(IndexEntry {
        lines: lines.clone(),
        note,
        title: title(link, note),
        hook: hook(before_link, file.text.get(link.span.end..bytes.end).unwrap_or_default()),
        written: on_one_line(written),
        bytes,
        also,
        group: headings.iter().rev().find_map(|line| IndexGroup::named(file.heading(*line)?)),
    })
}

/// The link's label, or the note's title if the label is only the note's name.
fn title(link: &NoteLink, note: Option<&Note>) -> String {
    match note {
        Some(note) if link.style != LinkStyle::Markdown && link.label == link.target => {
            note.title()
        }
        _ => link.label.clone(),
    }
}

fn hook(before_link: &str, after_link: &str) -> String {
    // Emphasis or backticks that open before the link close after it.
    let opened = before_link.matches(['*', '_', '`']).count();
    let closed = after_link.bytes().take(opened).take_while(|byte| b"*_`".contains(byte)).count();
    let hook = on_one_line(&after_link[closed..]);
    let hook = hook.trim_start_matches(|c: char| c.is_whitespace() || "—–:：".contains(c));
    let hook = hook.strip_prefix("- ").or(hook.strip_prefix("-- ")).unwrap_or(hook);
    hook.trim().to_owned()
}

fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Replaces each link in a text by its label.
pub fn without_links(text: &str) -> String {
    if !text.contains("](") && !text.contains("]]") {
        return text.to_owned();
    }
    let mut plain = String::new();
    let mut copied = 0;
    for link in links::scan(text, &Outline::of(text)) {
        if link.style != LinkStyle::Mention {
            plain += &text[copied..link.span.start];
            plain += &link.label.replace(['[', ']'], "");
            copied = link.span.end;
        }
    }
    plain + &text[copied..]
}

/// Writes an entry for the note called `name`. The title loses whatever would break the link.
pub fn entry_line(title: &str, name: &str, hook: &str) -> String {
    let mut title = without_links(title).replace('[', "(").replace(']', ")");
    if title.matches('`').count() % 2 == 1 || title.contains("``") {
        title = title.replace('`', "");
    }
    let link = links::markdown(title.trim(), INDEX, name);
    if hook.is_empty() { format!("- {link}") } else { format!("- {link} - {hook}") }
}

/// How many of the file's lines come before the first that the client cuts off.
pub fn loaded_lines(file: &Note) -> usize {
    match memory_fit(&file.text).first_lost_line {
        Some(line) => file.line_count().min(line - 1),
        None => file.line_count(),
    }
}
