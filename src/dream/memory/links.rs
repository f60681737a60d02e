//! How notes name one another, and which of them the index reaches.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use super::outline::{Outline, Role};
use super::{INDEX, Memory, Note};

const LONGEST_TARGET: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `[label](target)`
    Markdown,
    /// `[[name]]`
    Wiki,
    /// `name.md` in running text, or `` `some-name` ``: a link only if there is such a note.
    Mention,
}

#[derive(Debug)]
pub struct Link {
    pub line: usize,
    pub span: Range<usize>,
    pub label: String,
    pub target: String,
    pub style: Style,
}

/// Every link outside code blocks, in order.
pub fn scan(text: &str, outline: &Outline) -> Vec<Link> {
    let mut links = Vec::new();
    for (line, bytes) in outline.lines.iter().enumerate() {
        if outline.roles[line] == Role::Code {
            continue;
        }
        let bracketed = bracketed(text, outline, line);
        let mut from = bytes.start;
        for link in bracketed {
            links.extend(mentions(text, from..link.span.start, line));
            from = link.span.end;
            links.push(link);
        }
        links.extend(mentions(text, from..bytes.end, line));
    }
    links
}

/// Not left to the Markdown parser, which rejects the spaces that people leave in targets.
fn bracketed(text: &str, outline: &Outline, line: usize) -> Vec<Link> {
    let Range { start, end } = outline.lines[line].clone();
    let (mut links, mut opened, mut resume) = (Vec::new(), Vec::new(), start);
    for at in memchr::memchr2_iter(b'[', b']', &text.as_bytes()[start..end]).map(|at| at + start) {
        if at < resume || outline.is_code(at) {
            continue;
        }
        if text[at..].starts_with('[') {
            opened.push(at);
            continue;
        }
        let Some(open) = opened.pop() else { continue };
        let (inner, rest) = (&text[open + 1..at], &text[at + 1..end]);
        let link = |span, label: &str, target, style| Link {
            line,
            span,
            label: label.into(),
            target,
            style,
        };
        if let Some(len) = parenthesised(rest) {
            let target = destination(&rest[1..len - 1]);
            links.push(link(open..at + 1 + len, inner, target, Style::Markdown));
        } else if rest.starts_with(']') && opened.last().is_some_and(|outer| outer + 1 == open) {
            let (target, label) = inner.split_once('|').unwrap_or((inner, inner));
            let target = target.split('#').next().unwrap_or_default().trim().to_owned();
            links.push(link(open - 1..at + 2, label, target, Style::Wiki));
        } else {
            continue;
        }
        opened.clear();
        resume = links.last().map_or(end, |link| link.span.end);
    }
    links
}

/// The length of the balanced parentheses that `text` starts with.
fn parenthesised(text: &str) -> Option<usize> {
    let mut depth = 1;
    let close = text.strip_prefix('(')?.bytes().take(LONGEST_TARGET).position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    Some(close? + 2)
}

fn destination(written: &str) -> String {
    let written = written.trim();
    let path = match written.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((path, _)) => path,
        None => written.split(" \"").next().unwrap_or_default(),
    };
    let path = path.find(".md#").map_or(path, |at| &path[..at + 3]);
    let mut bytes = Vec::new();
    let mut pieces = path.split('%');
    bytes.extend(pieces.next().unwrap_or_default().bytes());
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| path.to_owned())
}

fn mentions(text: &str, bytes: Range<usize>, line: usize) -> impl Iterator<Item = Link> {
    let outside = |c: char| !(c.is_alphanumeric() || "-_./~".contains(c));
    let mut at = bytes.start;
    text[bytes].split_inclusive(outside).filter_map(move |piece| {
        let start = at;
        at += piece.len();
        let word = piece.trim_end_matches(outside).trim_end_matches('.');
        let end = start + word.len();
        let in_ticks = text[..start].ends_with('`') && text[end..].starts_with('`');
        (word.ends_with(".md") || in_ticks && word.contains(['-', '_'])).then(|| {
            let (label, target) = (word.to_owned(), word.to_owned());
            Link { line, span: start..end, label, target, style: Style::Mention }
        })
    })
}

/// A link from one note to another, as it is written in the first.
pub fn markdown(label: &str, from: &str, to: &str) -> String {
    let path = "../".repeat(from.matches('/').count()) + to;
    let escape = |c: char| match c {
        '%' | ' ' | '(' | ')' | '<' | '>' | '`' | '#' => format!("%{:02X}", c as u8),
        _ => c.to_string(),
    };
    format!("[{label}]({})", path.chars().map(escape).collect::<String>())
}

/// Claude writes a note's name with hyphens in one place and with underscores in another.
fn alias_key(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

pub struct Resolver<'a> {
    memory: &'a Memory,
    /// Paths, file stems and `name:` fields, in lower case.
    aliases: HashMap<String, &'a Note>,
}

impl<'a> Resolver<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        let mut aliases = HashMap::new();
        let ways: [fn(&Note) -> Option<&str>; 3] =
            [|note| Some(&note.name), |note| note.field("name"), |note| Some(note.stem())];
        for way in ways {
            for note in memory.files() {
                if let Some(alias) = way(note) {
                    aliases.entry(alias_key(alias)).or_insert(note);
                }
            }
        }
        Self { memory, aliases }
    }

    pub fn resolve(&self, from: &Note, link: &Link) -> Option<&'a Note> {
        let alias = |name: &str| self.aliases.get(&alias_key(name)).copied();
        // A Markdown link is opened as a file, so it may differ from the file's name in case alone.
        let at = |path: String| {
            let same_file =
                alias(&path).filter(|note| note.name.to_lowercase() == path.to_lowercase());
            self.memory.get(&path).or(same_file)
        };
        let beside = self.path(&from.name, &link.target).and_then(at);
        beside.or_else(|| match link.style {
            Style::Markdown => at(self.path(INDEX, &link.target)?),
            _ => alias(&link.target).or_else(|| alias(&format!("{}.md", link.target))),
        })
    }

    /// The note that a link means, if the folder should hold it and does not.
    pub fn missing(&self, from: &Note, link: &Link) -> Option<String> {
        let name = match link.style {
            Style::Markdown => self.path(&from.name, &link.target)?,
            Style::Wiki if !link.target.is_empty() && !link.target.contains(' ') => {
                format!("{}.md", link.target.trim_end_matches(".md"))
            }
            _ => return None,
        };
        let is_gone = name.ends_with(".md") && self.resolve(from, link).is_none();
        (is_gone && !self.memory.exists_elsewhere(&name)).then_some(name)
    }

    /// The name in the folder of what a target points at; none for a URL or a place outside.
    fn path(&self, from: &str, target: &str) -> Option<String> {
        let inside = std::path::Path::new(target).strip_prefix(&self.memory.dir);
        let (from, target) = match inside.ok().and_then(|rest| rest.to_str()) {
            Some(rest) => (INDEX, rest),
            None if target.starts_with(['/', '~']) || target.contains(":/") => return None,
            None => (from, target),
        };
        let mut parts: Vec<_> = from.split('/').collect();
        parts.pop();
        for part in target.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        Some(parts.join("/"))
    }

    /// Every note that the index leads to, with the file that names it.
    pub fn reach(&self) -> BTreeMap<&'a str, &'a str> {
        let mut reached = BTreeMap::new();
        let mut queue = VecDeque::from_iter(self.memory.index());
        while let Some(hub) = queue.pop_front() {
            for note in hub.links.iter().filter_map(|link| self.resolve(hub, link)) {
                if note.name != INDEX && !reached.contains_key(note.name.as_str()) {
                    reached.insert(note.name.as_str(), hub.name.as_str());
                    queue.push_back(note);
                }
            }
        }
        reached
    }

    pub fn orphans(&self) -> Vec<&'a Note> {
        let reached = self.reach();
        self.memory.notes().filter(|note| !reached.contains_key(note.name.as_str())).collect()
    }

    /// The `[[wiki links]]` of a note that lead nowhere.
    pub fn dangling_links<'n>(&self, note: &'n Note) -> Vec<&'n Link> {
        let dangles = |link: &&Link| {
            // Double brackets also stand around shell tests and nested arrays.
            let is_name = link.target.contains(char::is_alphabetic)
                && !link.label.starts_with(' ')
                && !link.target.contains(['$', '"', '\'', ',', '=']);
            link.style == Style::Wiki && is_name && self.resolve(note, link).is_none()
        };
        note.links.iter().filter(dangles).collect()
    }

    /// The files that the index links and that are gone.
    pub fn phantoms(&self) -> Vec<String> {
        let Some(index) = self.memory.index() else { return Vec::new() };
        let missing = index.links.iter().filter_map(|link| self.missing(index, link));
        missing.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
