//! One Markdown file of the memory folder, parsed once.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use super::fields::{self, NoteField};
use super::links::{self, NoteLink};
use super::outline::{Outline, Role, Statement, without_marker};
use crate::sys::read::Encoding;

/// This starts the comment in every note that dream has put together from other files.
pub const MARK: &str = "<!-- inctx dream:";
/// A note with fewer lines can be merged with another.
pub const SHORT_LINES: usize = 10;
/// A note with more lines should be pruned or split.
pub const LONG_LINES: usize = 80;
const TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];

/// A note, the index or an instruction file.
#[derive(Debug)]
pub struct Note {
    /// The path inside the folder, with `/`.
    pub name: String,
    pub text: String,
    pub encoding: Encoding,
    pub modified: SystemTime,
    /// Why the file must never be changed, if there is a reason.
    pub locked: Option<String>,
    /// The hash of the text.
    pub hash: u64,
    pub outline: Outline,
    pub links: Vec<NoteLink>,
    /// The first line after the frontmatter.
    pub body: usize,
    /// Dream has brought text into it from other files, which were written at other times.
    pub is_assembled: bool,
    title_line: Option<usize>,
    fields: BTreeMap<String, NoteField>,
}

impl Note {
    /// Parses a text. The encoding is the one in which it is written back.
    pub fn new(name: &str, text: String, encoding: Encoding, modified: SystemTime) -> Self {
        let outline = Outline::of(&text);
        let roles = &outline.roles;
        let first_said = roles
            .iter()
            .position(|role| !matches!(role, Role::Frontmatter | Role::Blank | Role::Html));
        let mut note = Self {
            name: name.to_owned(),
            hash: xxhash_rust::xxh3::xxh3_64(text.as_bytes()),
            links: links::scan(&text, &outline),
            body: roles.iter().take_while(|role| **role == Role::Frontmatter).count(),
            is_assembled: text.contains(MARK),
            title_line: first_said.filter(|line| matches!(roles[*line], Role::Heading(_))),
            fields: BTreeMap::new(),
            locked: None,
            text,
            encoding,
            modified,
            outline,
        };
        let frontmatter: Vec<_> = note.frontmatter_lines().map(|line| note.line(line)).collect();
        note.fields = fields::read(&frontmatter, note.frontmatter_lines().start);
        note
    }

    /// The same note with other text. Tidying does not make a note newer.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(&self.name, text, self.encoding, self.modified)
    }

    /// The note as it is stored.
    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// The number of lines, frontmatter included.
    pub fn line_count(&self) -> usize {
        self.outline.roles.len()
    }

    /// A line without its line end.
    pub fn line(&self, number: usize) -> &str {
        &self.text[self.outline.span(number)]
    }

    /// The line end that new lines get, which is that of the first line.
    pub fn line_end(&self) -> &'static str {
        if self.text[self.outline.span(0).end..].starts_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// A statement's lines, without list marker and indentation.
    pub fn text_of(&self, statement: &Statement) -> String {
        let lines = statement.lines.clone().map(|line| without_marker(self.line(line)));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Whether a line says something of its own, as blank lines and headings do not.
    pub fn is_content(&self, line: usize) -> bool {
        matches!(
            self.outline.roles[line],
            Role::Text | Role::Code | Role::Quote | Role::Table | Role::Html
        )
    }

    /// Whether an unclosed fence or comment would swallow whatever is put after the text.
    pub fn ends_in_open_block(&self) -> bool {
        if !self.outline.roles.iter().any(|role| matches!(role, Role::Code | Role::Html)) {
            return false;
        }
        Outline::of(&format!("{}\n\nend\n", self.text)).roles.last() != Some(&Role::Text)
    }

    /// The links on some lines.
    pub fn links_in(&self, lines: &Range<usize>) -> &[NoteLink] {
        self.links_starting_in(&self.outline.bytes(lines))
    }

    /// The links that start in some bytes.
    pub fn links_starting_in(&self, bytes: &Range<usize>) -> &[NoteLink] {
        let first = self.links.partition_point(|link| link.span.start < bytes.start);
        let end = self.links.partition_point(|link| link.span.start < bytes.end);
        &self.links[first..end]
    }

    /// The link that holds a byte.
    pub fn link_at(&self, byte: usize) -> Option<&NoteLink> {
        self.links_starting_in(&(0..byte + 1)).last().filter(|link| link.span.contains(&byte))
    }

    /// The lines between the fences of the frontmatter.
    pub fn frontmatter_lines(&self) -> Range<usize> {
        1..self.body.saturating_sub(1)
    }

    /// A value of the frontmatter, at any depth. The key is in lower case.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.get(key).map(|field| field.value.as_str()).filter(|value| !value.is_empty())
    }

    /// The lines that a field stands on, which are none if the note lacks it.
    pub fn field_lines(&self, key: &str) -> Range<usize> {
        self.fields.get(key).map_or(0..0, |field| field.lines.clone())
    }

    /// The `description` field, or an empty text.
    pub fn description(&self) -> &str {
        self.field("description").unwrap_or_default()
    }

    /// The declared type, or else the one that the file's name starts with.
    pub fn kind(&self) -> Option<&str> {
        let prefix = self.stem().split(['_', '-']).next();
        self.field("type").or(prefix.filter(|prefix| TYPES.contains(prefix)))
    }

    /// Whether it holds what the user has said of themselves or of how to work.
    pub fn is_preference(&self) -> bool {
        matches!(self.kind(), Some("user" | "feedback"))
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> &str {
        let file = self.name.rsplit('/').next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The words of a line, if it is a heading.
    pub fn heading(&self, line: usize) -> Option<&str> {
        self.heading_level(line)?;
        Some(self.line(line).trim().trim_start_matches('#').trim())
    }

    fn heading_level(&self, line: usize) -> Option<usize> {
        if let Role::Heading(level) = self.outline.roles.get(line)? { Some(*level) } else { None }
    }

    /// The lines of the headings that a line stands under, the outermost first.
    pub fn headings_above(&self, line: usize) -> Vec<usize> {
        let parents = &self.outline.parents;
        let mut headings: Vec<_> =
            std::iter::successors(parents[line], |inner| parents[*inner]).collect();
        headings.reverse();
        headings
    }

    /// The line of the heading that opens the body, whatever its level.
    pub fn title_line(&self) -> Option<usize> {
        self.title_line
    }

    /// The line of the opening heading if that is of level 1, and so speaks for the whole file.
    pub fn main_title_line(&self) -> Option<usize> {
        self.title_line.filter(|line| self.heading_level(*line) == Some(1))
    }

    /// The main title, or else the `name` field or the file's name, with `db_port` as "Db port".
    pub fn title(&self) -> String {
        let heading = self.main_title_line().and_then(|line| self.heading(line));
        let title =
            heading.filter(|text| !text.is_empty()).or(self.field("name")).unwrap_or(self.stem());
        if title.contains(' ') {
            return title.to_owned();
        }
        let spaced = title.replace(['-', '_'], " ");
        let mut letters = spaced.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// The body, cut at its headings of levels 1 and 2, or else at those of the highest level it has.
    pub fn sections(&self) -> Vec<Range<usize>> {
        let below_title =
            self.main_title_line().map_or(self.body, |line| line + 1)..self.line_count();
        let highest = below_title.clone().filter_map(|line| self.heading_level(line)).min();
        let cut_level = highest.unwrap_or_default().max(2);
        let mut cuts = vec![self.body];
        cuts.extend(
            below_title
                .filter(|line| self.heading_level(*line).is_some_and(|level| level <= cut_level)),
        );
        cuts.push(self.line_count());
        cuts.windows(2).map(|pair| pair[0]..pair[1]).filter(|lines| !lines.is_empty()).collect()
    }
}
