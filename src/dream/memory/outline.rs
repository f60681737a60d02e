//! The shared Markdown model, seen line by line, because dream moves and removes whole lines.

use std::ops::Range;

use crate::text::line_index::LineIndex;
use crate::text::markdown::{BlockKind, Document};

/// What a line is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Frontmatter,
    Blank,
    /// A heading of this level.
    Heading(usize),
    /// A thematic break, or the underline of a heading.
    Ruler,
    Code,
    Quote,
    Html,
    Table,
    /// A line of a paragraph or of a list item.
    Text,
}

/// A list item, or the lines of a paragraph up to one that ends a sentence.
#[derive(Debug)]
pub struct Statement {
    pub lines: Range<usize>,
    /// It introduces what follows, which would lose its sense without it.
    pub leads: bool,
}

/// The structure of a text by its lines, which count from 0.
#[derive(Debug)]
pub struct Outline {
    /// The shared index, whose lines count from 1.
    pub line_index: LineIndex,
    /// The role of each line.
    pub roles: Vec<Role>,
    /// For each line, the heading that it stands under. A heading stands under one of a higher level.
    pub parents: Vec<Option<usize>>,
    pub statements: Vec<Statement>,
    /// The bytes of each piece of inline code, in order.
    code_spans: Vec<Range<usize>>,
}

impl Outline {
    /// Parses a text that may start with frontmatter.
    pub fn of(text: &str) -> Self {
        let document = Document::parse(text);
        let spans = (1..=document.lines.count()).map(|number| document.lines.span(number));
        let lines: Vec<&str> = spans.map(|span| &text[span]).collect();
        let roles = roles(&document, &lines);
        Self {
            parents: parent_headings(&roles),
            statements: statements(&lines, &roles),
            roles,
            line_index: document.lines,
            code_spans: document.code_spans,
        }
    }

    /// The bytes of a line without its line end.
    pub fn span(&self, line: usize) -> Range<usize> {
        self.line_index.span(line + 1)
    }

    /// The bytes of some lines with their line ends.
    pub fn bytes(&self, lines: &Range<usize>) -> Range<usize> {
        self.span(lines.start).start..self.span(lines.end).start
    }

    /// Whether a byte is in inline code.
    pub fn is_code(&self, byte: usize) -> bool {
        let next = self.code_spans.partition_point(|span| span.end <= byte);
        self.code_spans.get(next).is_some_and(|span| span.contains(&byte))
    }

    /// The statements that start in some lines.
    pub fn statements_in(&self, lines: &Range<usize>) -> &[Statement] {
        let first =
            self.statements.partition_point(|statement| statement.lines.start < lines.start);
        let end = self.statements.partition_point(|statement| statement.lines.start < lines.end);
        &self.statements[first..end]
    }
}

fn roles(document: &Document, lines: &[&str]) -> Vec<Role> {
    let mut roles: Vec<_> = lines
        .iter()
        .map(|line| if line.trim().is_empty() { Role::Blank } else { Role::Text })
        .collect();
    let frontmatter = document.lines.lines_of(&(0..document.body_start));
    roles[..frontmatter.len()].fill(Role::Frontmatter);

    let mut marked_to = 0;
    for block in &document.blocks {
        let role = match block.kind {
            BlockKind::Heading(level) => Role::Heading(level),
            BlockKind::Code => Role::Code,
            BlockKind::Quote => Role::Quote,
            BlockKind::Html => Role::Html,
            BlockKind::Table => Role::Table,
            BlockKind::Ruler => Role::Ruler,
            BlockKind::Paragraph | BlockKind::List | BlockKind::Item => continue,
        };
        // What is nested in a quote keeps the role of the quote.
        if block.span.start < marked_to || block.span.is_empty() {
            continue;
        }
        marked_to = block.span.end;
        let first = document.line_of(block.span.start) - 1;
        let last = document.line_of(block.span.end - 1) - 1;
        if !matches!(role, Role::Heading(_)) || first == last {
            roles[first..=last].fill(role);
            continue;
        }
        // Several lines of prose or a list item with `---` under it are a heading only by accident.
        roles[last] = Role::Ruler;
        if last == first + 1 && list_marker(lines[first]).is_none() {
            roles[first] = role;
        }
    }
    roles
}

fn parent_headings(roles: &[Role]) -> Vec<Option<usize>> {
    // This holds the level and the line of each heading whose section has not ended.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut parents = Vec::new();
    for (line, role) in roles.iter().enumerate() {
        if let Role::Heading(level) = *role {
            open.retain(|(outer_level, _)| *outer_level < level);
        }
        parents.push(open.last().map(|(_, heading)| *heading));
        if let Role::Heading(level) = *role {
            open.push((level, line));
        }
    }
    parents
}

fn statements(lines: &[&str], roles: &[Role]) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut end = 0;
    while let Some(start) = (end..lines.len()).find(|line| roles[*line] == Role::Text) {
        let is_item = list_marker(lines[start]).is_some();
        end = start + 1;
        while roles.get(end) == Some(&Role::Text) && list_marker(lines[end]).is_none() {
            if !is_item && (ends_sentence(lines[end - 1]) || starts_with_label(lines[end])) {
                break;
            }
            end += 1;
        }
        let next = (end..lines.len()).find(|line| roles[*line] != Role::Blank);
        let has_children = next.is_some_and(|next| indent(lines[next]) > indent(lines[start]));
        let ends_in_colon =
            lines[end - 1].trim_end().trim_end_matches(['*', '_']).ends_with([':', '：']);
        statements.push(Statement { lines: start..end, leads: has_children || ends_in_colon });
    }
    statements
}

/// The start of a list item's line: its indentation, its marker and the space after that.
pub fn list_marker(line: &str) -> Option<&str> {
    let unindented = line.trim_start();
    let after_digits = unindented.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = match unindented.len() - after_digits.len() {
        0 => unindented.strip_prefix(['-', '*', '+'])?,
        1..=3 => after_digits.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    let text = after_marker.strip_prefix([' ', '\t'])?;
    Some(&line[..line.len() - text.len()])
}

/// A line without its indentation, list marker and line end.
pub fn without_marker(line: &str) -> &str {
    line[list_marker(line).map_or(0, str::len)..].trim()
}

/// The number of spaces and tabs that a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end().trim_end_matches(['*', '_', ')']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// Whether a line starts as `**Why:** …` and `Why: …` do.
fn starts_with_label(line: &str) -> bool {
    let Some((label, _)) = line.split_once(':') else { return false };
    let label = label.trim_matches('*');
    label.len() <= 16
        && label.starts_with(char::is_uppercase)
        && label.chars().all(|c| c.is_alphabetic() || c == ' ')
}
