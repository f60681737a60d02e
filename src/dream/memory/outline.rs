//! A note's Markdown, line by line: what is prose, what is code, and where statements end.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Frontmatter,
    Blank,
    Heading(usize),
    /// A thematic break, or the underline of a heading.
    Ruler,
    Code,
    Quote,
    Html,
    Table,
    Text,
}

/// A list item, or lines of a paragraph up to the end of a sentence.
#[derive(Debug)]
pub struct Statement {
    pub lines: Range<usize>,
    /// It introduces what follows, which would lose its sense without it.
    pub leads: bool,
}

/// Line numbers count from 0.
#[derive(Debug)]
pub struct Outline {
    /// The bytes of each line, with its line end.
    pub lines: Vec<Range<usize>>,
    pub roles: Vec<Role>,
    /// The bytes of inline code, in order.
    pub code_spans: Vec<Range<usize>>,
    pub statements: Vec<Statement>,
    /// For each line, the heading that it stands under. A heading stands under one of a higher level.
    pub parents: Vec<Option<usize>>,
}

impl Outline {
    /// `body` is where the text after the frontmatter starts.
    pub fn of(text: &str, body: usize) -> Self {
        let mut outline = Self {
            lines: vec![],
            roles: vec![],
            code_spans: vec![],
            statements: vec![],
            parents: vec![],
        };
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            outline.lines.push(start..start + line.len());
            outline.roles.push(match line.trim() {
                _ if start < body => Role::Frontmatter,
                "" => Role::Blank,
                _ => Role::Text,
            });
            start += line.len();
        }
        outline.mark_blocks(text, body);
        outline.find_statements(text);
        outline.parents = parent_headings(&outline.roles);
        outline
    }

    pub fn line_at(&self, byte: usize) -> usize {
        self.lines.partition_point(|line| line.end <= byte)
    }

    pub fn bytes(&self, lines: &Range<usize>) -> Range<usize> {
        self.lines[lines.start].start..self.lines[lines.end - 1].end
    }

    pub fn is_code(&self, byte: usize) -> bool {
        let next = self.code_spans.partition_point(|span| span.end <= byte);
        self.code_spans.get(next).is_some_and(|span| span.contains(&byte))
    }

    pub fn statements_in(&self, lines: &Range<usize>) -> &[Statement] {
        let before = |line: usize| self.statements.partition_point(|s| s.lines.start < line);
        &self.statements[before(lines.start)..before(lines.end)]
    }

    fn mark_blocks(&mut self, text: &str, body: usize) {
        let events = Parser::new_ext(&text[body..], Options::ENABLE_TABLES).into_offset_iter();
        let mut marked_to = 0;
        for (event, span) in events {
            let span = span.start + body..span.end + body;
            let role = match event {
                Event::Code(_) => {
                    self.code_spans.push(span);
                    continue;
                }
                Event::Start(Tag::Heading { level, .. }) => Role::Heading(level as usize),
                Event::Start(Tag::CodeBlock(_)) => Role::Code,
                Event::Start(Tag::BlockQuote(_)) => Role::Quote,
                Event::Start(Tag::HtmlBlock) => Role::Html,
                Event::Start(Tag::Table(_)) => Role::Table,
                Event::Rule => Role::Ruler,
                _ => continue,
            };
            if span.start < marked_to || span.is_empty() {
                continue;
            }
            marked_to = span.end;
            let (first, last) = (self.line_at(span.start), self.line_at(span.end - 1));
            if matches!(role, Role::Heading(_)) && last > first {
                // Prose with `---` under it is a heading only by accident.
                self.roles[last] = Role::Ruler;
                if last == first + 1 && bullet(&text[self.lines[first].clone()]).is_none() {
                    self.roles[first] = role;
                }
            } else {
                self.roles[first..=last].fill(role);
            }
        }
    }

    fn find_statements(&mut self, text: &str) {
        let line = |number: usize| &text[self.lines[number].clone()];
        let is_text = |number: usize| self.roles.get(number) == Some(&Role::Text);
        let mut statements = Vec::new();
        let mut end = 0;
        while let Some(start) = (end..self.lines.len()).find(|&number| is_text(number)) {
            let is_item = bullet(line(start)).is_some();
            end = start + 1;
            while is_text(end)
                && bullet(line(end)).is_none()
                && (is_item || !(ends_sentence(line(end - 1)) || starts_label(line(end))))
            {
                end += 1;
            }
            let next = (end..self.lines.len()).find(|&number| self.roles[number] != Role::Blank);
            let has_children = next.is_some_and(|next| indent(line(next)) > indent(line(start)));
            let last = line(end - 1).trim_end().trim_end_matches(['*', '_']);
            let leads = has_children || last.ends_with([':', '：']);
            statements.push(Statement { lines: start..end, leads });
        }
        self.statements = statements;
    }
}

fn parent_headings(roles: &[Role]) -> Vec<Option<usize>> {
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

/// The indentation and marker of a list item, with the space after it.
pub fn bullet(line: &str) -> Option<&str> {
    let rest = line.trim_start();
    let number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let after = match rest.len() - number.len() {
        0 => rest.strip_prefix(['-', '*', '+']),
        1..=3 => number.strip_prefix(['.', ')']),
        _ => None,
    };
    Some(&line[..line.len() - after?.strip_prefix([' ', '\t'])?.len()])
}

/// A line without its indentation, list marker and line end.
pub fn bare(line: &str) -> &str {
    line[bullet(line).map_or(0, str::len)..].trim()
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end().trim_end_matches(['*', '_', ')']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// As in `**Why:** …` or `Why: …`.
fn starts_label(line: &str) -> bool {
    let label = line.split_once(':').map(|(label, _)| label.trim_matches('*'));
    label.is_some_and(|label| {
        label.len() <= 16
            && label.starts_with(char::is_uppercase)
            && label.chars().all(|c| c.is_alphabetic() || c == ' ')
    })
}
