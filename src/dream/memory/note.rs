//! One Markdown file of the memory folder, parsed once.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use super::links::{self, Link};
use super::outline::{Outline, Role, Statement, bare};
use crate::sys::read::Encoding;

/// Starts the comment in every note that we have put together from other files.
pub const MARK: &str = "<!-- inctx dream:";
pub const SHORT_LINES: usize = 10;
pub const LONG_LINES: usize = 80;

#[derive(Debug)]
pub struct Note {
    /// The path inside the folder, with `/`.
    pub name: String,
    pub text: String,
    pub encoding: Encoding,
    pub modified: SystemTime,
    /// Why the file must never be changed.
    pub locked: Option<String>,
    /// Of the text.
    pub hash: u64,
    pub outline: Outline,
    pub links: Vec<Link>,
    /// The first line after the frontmatter.
    pub body: usize,
    pub(super) title_line: Option<usize>,
    /// It holds text that we brought from other files, written at other times.
    pub assembled: bool,
    pub(super) fields: BTreeMap<String, Field>,
}

#[derive(Debug)]
pub(super) struct Field {
    value: String,
    lines: Range<usize>,
}

impl Note {
    pub fn new(name: &str, text: String, encoding: Encoding, modified: SystemTime) -> Self {
        let outline = Outline::of(&text, frontmatter_len(&text));
        let body = outline.roles.iter().take_while(|role| **role == Role::Frontmatter).count();
        let first = outline
            .roles
            .iter()
            .position(|role| !matches!(role, Role::Frontmatter | Role::Blank | Role::Html));
        Self {
            title_line: first.filter(|line| matches!(outline.roles[*line], Role::Heading(_))),
            name: name.to_owned(),
            hash: xxhash_rust::xxh3::xxh3_64(text.as_bytes()),
            links: links::scan(&text, &outline),
            fields: read_fields(&text, body),
            assembled: text.contains(MARK),
            locked: None,
            text,
            encoding,
            modified,
            outline,
            body,
        }
    }

    /// The same note with other text. Tidying does not make a note newer.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(&self.name, text, self.encoding, self.modified)
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    pub fn line_count(&self) -> usize {
        self.outline.lines.len()
    }

    /// A line without its line end.
    pub fn line(&self, number: usize) -> &str {
        self.text[self.outline.lines[number].clone()].trim_end_matches(['\r', '\n'])
    }

    pub fn line_end(&self) -> &'static str {
        let first = &self.text[self.outline.lines.first().cloned().unwrap_or_default()];
        if first.ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// A statement's lines, without list marker and indentation.
    pub fn say(&self, statement: &Statement) -> String {
        statement.lines.clone().map(|line| bare(self.line(line))).collect::<Vec<_>>().join("\n")
    }

    pub fn links_in(&self, lines: &Range<usize>) -> &[Link] {
        let before = |line: usize| self.links.partition_point(|link| link.line < line);
        &self.links[before(lines.start)..before(lines.end)]
    }

    /// The links that start in some bytes.
    pub fn links_starting_in(&self, bytes: &Range<usize>) -> &[Link] {
        let first = self.links.partition_point(|link| link.span.start < bytes.start);
        let end = self.links.partition_point(|link| link.span.start < bytes.end);
        &self.links[first..end]
    }

    /// The link that holds a byte.
    pub fn link_at(&self, byte: usize) -> Option<&Link> {
        self.links_starting_in(&(0..byte + 1)).last().filter(|link| link.span.contains(&byte))
    }

    /// The lines of the headings that a line stands under, the outermost first.
    pub fn headings_above(&self, line: usize) -> Vec<usize> {
        let parents = &self.outline.parents;
        let mut headings: Vec<_> =
            std::iter::successors(parents[line], |inner| parents[*inner]).collect();
        headings.reverse();
        headings
    }

    /// Whether an unclosed fence or comment would swallow whatever is put after the text.
    pub fn ends_in_open_block(&self) -> bool {
        if !self.outline.roles.iter().any(|role| matches!(role, Role::Code | Role::Html)) {
            return false;
        }
        let continued = self.with_text(format!("{}\n\nend\n", self.text));
        continued.outline.roles.last() != Some(&Role::Text)
    }

    /// A frontmatter value, at the top or nested as under `metadata:`. Keys are in lower case.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.get(key).map(|field| field.value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn field_lines(&self, key: &str) -> Range<usize> {
        self.fields.get(key).map_or(0..0, |field| field.lines.clone())
    }

    pub fn description(&self) -> &str {
        self.field("description").unwrap_or_default()
    }

    /// The declared type, or the one that the file's name starts with.
    pub fn kind(&self) -> Option<&str> {
        let prefix = self.stem().split(['_', '-']).next();
        let known = |kind: &&str| ["user", "feedback", "project", "reference"].contains(kind);
        self.field("type").or(prefix.filter(known))
    }

    pub fn is_preference(&self) -> bool {
        matches!(self.kind(), Some("user" | "feedback"))
    }

    pub fn stem(&self) -> &str {
        let file = self.name.rsplit('/').next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    pub fn heading(&self, line: usize) -> Option<&str> {
        let is_heading = matches!(self.outline.roles.get(line), Some(Role::Heading(_)));
        is_heading.then(|| self.line(line).trim().trim_start_matches('#').trim())
    }

    /// The line of the heading that opens the body.
    pub fn title_line(&self) -> Option<usize> {
        self.title_line
    }

    /// The line of the opening heading if that is of level 1, and so speaks for the whole file.
    pub fn main_title_line(&self) -> Option<usize> {
        self.title_line.filter(|line| self.outline.roles[*line] == Role::Heading(1))
    }

    pub fn title(&self) -> String {
        let top = self.title_line().filter(|line| self.outline.roles[*line] == Role::Heading(1));
        let heading = top.and_then(|line| self.heading(line)).filter(|text| !text.is_empty());
        let title = heading.or(self.field("name")).unwrap_or(self.stem());
        if title.contains(' ') {
            return title.to_owned();
        }
        let mut letters = title.chars().map(|c| if matches!(c, '-' | '_') { ' ' } else { c });
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// The body, cut at the headings of levels 1 and 2, or else of the highest level that it has.
    pub fn sections(&self) -> Vec<Range<usize>> {
        let level = |line: usize| match self.outline.roles[line] {
            Role::Heading(level) => Some(level),
            _ => None,
        };
        let title = self.title_line().filter(|line| level(*line) == Some(1));
        let after_title = title.map_or(self.body, |line| line + 1)..self.line_count();
        let top = after_title.clone().filter_map(level).min().unwrap_or_default().max(2);
        let mut cuts = vec![self.body];
        cuts.extend(after_title.filter(|line| level(*line).is_some_and(|level| level <= top)));
        cuts.push(self.line_count());
        cuts.windows(2).map(|pair| pair[0]..pair[1]).filter(|lines| !lines.is_empty()).collect()
    }

    /// Whether a line says something of its own, as blanks and headings do not.
    pub fn is_content(&self, line: usize) -> bool {
        use Role::{Code, Html, Quote, Table, Text};
        matches!(self.outline.roles[line], Text | Code | Quote | Table | Html)
    }
}

/// The length of the frontmatter with its fences. Prose between two rulers is none.
fn frontmatter_len(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let Some(fence) = lines.next().filter(|line| line.trim_end() == "---") else { return 0 };
    let (mut len, mut has_key) = (fence.len(), false);
    for line in lines {
        len += line.len();
        if line.trim_end() == "---" {
            return if has_key { len } else { 0 };
        }
        has_key |= key_of(line).is_some();
    }
    0
}

fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim().split_once(':')?;
    let is_word = key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    (is_word && !key.is_empty()).then_some((key, value.trim()))
}

/// Reads `key: value` lines. Real descriptions are often invalid YAML, so no parser is asked.
fn read_fields(text: &str, body: usize) -> BTreeMap<String, Field> {
    use super::outline::indent;
    let lines: Vec<_> = text.lines().take(body.saturating_sub(1)).collect();
    let mut fields = BTreeMap::new();
    let mut next = 1;
    while let Some(line) = lines.get(next) {
        let start = next;
        next += 1;
        let Some((key, first)) = key_of(line).filter(|(_, value)| !value.is_empty()) else {
            continue;
        };
        let is_block =
            first.trim_end_matches(['-', '+']).len() == 1 && first.starts_with(['>', '|']);
        let mut parts = if is_block { vec![] } else { vec![first] };
        while let Some(more) = lines.get(next).filter(|more| indent(more) > indent(line)) {
            parts.push(more.trim());
            next += 1;
        }
        let field = Field { value: unquote(&parts.join(" ")), lines: start..next };
        fields.entry(key.to_ascii_lowercase()).or_insert(field);
    }
    fields
}

fn unquote(value: &str) -> String {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('"'), inside('\'')) {
        (Some(inner), _) => inner.replace("\\\"", "\"").replace("\\\\", "\\"),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => value.to_owned(),
    }
}
