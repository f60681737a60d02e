//! `MEMORY.md` taken apart into entries and prose.

use std::ops::Range;

use super::links::{Link, Resolver, Style};
use super::outline::{Outline, Role, bullet, indent};
use super::{INDEX, Note};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Permanent,
    Active,
    Completed,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Permanent, Self::Active, Self::Completed];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Permanent => "Permanent Knowledge",
            Self::Active => "Active State",
            Self::Completed => "Completed Decisions",
        }
    }
}

pub struct Entry<'a> {
    /// Several entries can share a line.
    pub lines: Range<usize>,
    /// None if the file is gone.
    pub note: Option<&'a Note>,
    pub title: String,
    /// On one line.
    pub hook: String,
    /// The entry as it was written, on one line.
    pub written: String,
    /// Other notes that the hook names.
    pub also: Vec<&'a Note>,
    pub group: Option<Group>,
}

/// A heading, or the top of the file, and the lines under it that are no entries.
pub struct Part {
    pub heading: Option<usize>,
    pub lines: Vec<usize>,
    pub has_entries: bool,
}

#[derive(Default)]
pub struct Index<'a> {
    pub title: Option<usize>,
    pub entries: Vec<Entry<'a>>,
    pub parts: Vec<Part>,
}

impl<'a> Index<'a> {
    pub fn parse(file: &Note, resolver: &Resolver<'a>) -> Self {
        let title = file.title_line().filter(|line| file.outline.roles[*line] == Role::Heading(1));
        let mut index = Self { title, ..Self::default() };
        let mut part = Part { heading: None, lines: Vec::new(), has_entries: false };
        let (mut group, mut line) = (None, file.body);
        while line < file.line_count() {
            let entries = entries_at(file, line, group, resolver);
            if let Some(end) = entries.first().map(|entry| entry.lines.end) {
                index.entries.extend(entries);
                (part.has_entries, line) = (true, end);
                continue;
            }
            match file.heading(line) {
                Some(_) if Some(line) == title => {}
                Some(text) => {
                    let named =
                        Group::ALL.into_iter().find(|g| g.heading().eq_ignore_ascii_case(text));
                    let is_inner = matches!(file.outline.roles[line], Role::Heading(3..));
                    group = named.or(group.filter(|_| is_inner));
                    let heading = named.is_none().then_some(line);
                    let next = Part { heading, lines: Vec::new(), has_entries: false };
                    index.parts.push(std::mem::replace(&mut part, next));
                }
                None => part.lines.push(line),
            }
            line += 1;
        }
        index.parts.push(part);
        index
    }
}

/// The entries of the line, if it starts with a link to a note.
fn entries_at<'a>(
    file: &Note,
    line: usize,
    group: Option<Group>,
    resolver: &Resolver<'a>,
) -> Vec<Entry<'a>> {
    if file.outline.roles[line] != Role::Text || file.links_in(&(line..line + 1)).is_empty() {
        return Vec::new();
    }
    let is_item = bullet(file.line(line)).is_some();
    // Without a marker, a line is an entry only among lines like it.
    let is_prose = |line: usize| {
        file.outline.roles.get(line) == Some(&Role::Text) && !starts_with_link(file, line)
    };
    let is_mention = file.links_in(&(line..line + 1))[0].style == Style::Mention;
    if !is_item && (is_mention || line.checked_sub(1).is_some_and(is_prose) || is_prose(line + 1)) {
        return Vec::new();
    }
    let belongs = |next: &usize| {
        file.outline.roles[*next] == Role::Text
            && indent(file.line(*next)) > indent(file.line(line))
            && (bullet(file.line(*next)).is_none() || !starts_with_link(file, *next))
    };
    let lines = line..line + 1 + (line + 1..file.line_count()).take_while(belongs).count();
    let mut bytes = file.outline.bytes(&lines);
    bytes.start += bullet(file.line(line)).map_or(0, str::len);

    let links = file.links_in(&lines);
    let follows_dot = |link: &&Link| {
        link.style == Style::Markdown && file.text[..link.span.start].ends_with(" · ")
    };
    let mut cuts = vec![bytes.start];
    cuts.extend(links.iter().skip(1).filter(follows_dot).map(|link| link.span.start));
    cuts.push(bytes.end);
    let entry = |cut: &[usize]| {
        let from = |byte: usize| links.partition_point(|link| link.span.start < byte);
        let links = &links[from(cut[0])..from(cut[1])];
        Some(Entry { lines: lines.clone(), group, ..entry(file, cut[0]..cut[1], links, resolver)? })
    };
    cuts.windows(2).map(entry).collect::<Option<_>>().unwrap_or_default()
}

fn starts_with_link(file: &Note, line: usize) -> bool {
    let start = file.outline.lines[line].start + bullet(file.line(line)).map_or(0, str::len);
    let links = file.links_in(&(line..line + 1));
    links.first().is_some_and(|link| is_decoration(&file.text[start..link.span.start]))
}

fn is_decoration(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

fn entry<'a>(
    file: &Note,
    bytes: Range<usize>,
    links: &[Link],
    resolver: &Resolver<'a>,
) -> Option<Entry<'a>> {
    let (lead, others) = links.split_first()?;
    let before = file.text.get(bytes.start..lead.span.start).filter(|text| is_decoration(text))?;
    let note = resolver.resolve(file, lead).filter(|note| note.name != INDEX);
    let mut also: Vec<_> = others.iter().filter_map(|link| resolver.resolve(file, link)).collect();
    also.retain(|other| other.name != INDEX && note.is_none_or(|note| note.name != other.name));
    if note.is_none() && (resolver.missing(file, lead).is_none() || !also.is_empty()) {
        return None;
    }
    let one_line = |text: &str| {
        let text = text.trim_end().trim_end_matches('·').trim_end();
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    };
    // Emphasis or backticks that open before the link close after it.
    let closers = before.chars().filter(|c| "*_`".contains(*c)).count();
    let after = &file.text[lead.span.end..bytes.end];
    let closed = after.bytes().take(closers).take_while(|byte| b"*_`".contains(byte)).count();
    let hook = one_line(&after[closed..]);
    let is_separator = |c: char| c.is_whitespace() || "—–:：".contains(c);
    let hook = hook.trim_start_matches(is_separator);
    let hook = ["- ", "-- "].iter().find_map(|dash| hook.strip_prefix(dash)).unwrap_or(hook);
    let title = match (lead.style, note) {
        (Style::Wiki | Style::Mention, Some(note)) if lead.label == lead.target => note.title(),
        _ => lead.label.clone(),
    };
    let written = one_line(&file.text[bytes]);
    Some(Entry { lines: 0..0, note, title, hook: hook.trim().into(), written, also, group: None })
}

/// Replaces each link in a line by its label.
pub fn without_links(text: &str) -> String {
    if !text.contains("](") && !text.contains("]]") {
        return text.to_owned();
    }
    let links = super::links::scan(text, &Outline::of(text, 0));
    let (mut plain, mut copied) = (String::new(), 0);
    for link in links.iter().filter(|link| link.style != Style::Mention) {
        plain += &text[copied..link.span.start];
        plain += &link.label.replace(['[', ']'], "");
        copied = link.span.end;
    }
    plain + &text[copied..]
}

/// One line of an index.
pub fn entry_line(title: &str, name: &str, hook: &str) -> String {
    let mut title = without_links(title).replace('[', "(").replace(']', ")");
    if title.matches('`').count() % 2 == 1 || title.contains("``") {
        title = title.replace('`', "");
    }
    let link = super::links::markdown(title.trim(), INDEX, name);
    if hook.is_empty() { format!("- {link}") } else { format!("- {link} - {hook}") }
}

/// How many of the file's lines come before the first that the client cuts off.
pub fn loaded_lines(file: &Note) -> usize {
    let first_lost = crate::instructions::sent::memory_fit(&file.text).first_lost_line;
    first_lost.map_or(file.line_count(), |line| line - 1).min(file.line_count())
}
