//! The relative dates of a note, each with the day that it counts from.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::calendar::{self, Anchor};
use super::{phrases, words};
use crate::dream::Context;
use crate::dream::memory::index::Index;
use crate::dream::memory::links::{Resolver, Style};
use crate::dream::memory::outline::{Role, bare, bullet};
use crate::dream::memory::{INDEX, Note};

#[derive(Debug, Serialize)]
pub struct RelativeDate {
    /// Counted from 1.
    pub line: usize,
    pub words: String,
    pub replacement: String,
    pub guessed: bool,
    pub from: &'static str,
    #[serde(skip)]
    pub span: Range<usize>,
}

pub fn find(note: &Note, resolver: &Resolver, context: &Context) -> Vec<RelativeDate> {
    let mut found = Vec::new();
    let mut anchors = None;
    let mut quotes = Quotes::default();
    for line in 0..note.line_count() {
        let Some(prose) = prose_of(note, line) else {
            quotes = Quotes::default();
            continue;
        };
        if note.outline.roles[line] != Role::Text || bullet(note.line(line)).is_some() {
            quotes = Quotes::default();
        }
        let text = &note.text[prose.clone()];
        let mut read_to = prose.start;
        let mut is_rule = None;
        for (span, meaning) in phrases::find(text) {
            let (words, before) = (&text[span.clone()], &text[..span.start]);
            let after = &text[span.end..];
            let span = prose.start + span.start..prose.start + span.end;
            quotes.read(note, read_to..span.start);
            read_to = span.start;
            if quotes.is_open() || note.outline.is_code(span.start) || is_target(note, &span) {
                continue;
            }
            let mut anchor =
                anchors.get_or_insert_with(|| Anchors::of(note, resolver, context)).at(line);
            if anchor.sure && *is_rule.get_or_insert_with(|| speaks_of_any_day(text)) {
                anchor =
                    Anchor { sure: false, source: "the note's date, in a standing rule", ..anchor };
            }
            let replacement = meaning.resolve(words, before, after, anchor.date);
            let (words, guessed, from) = (words.to_owned(), !anchor.sure, anchor.source);
            found.push(RelativeDate { line: line + 1, words, replacement, guessed, from, span });
        }
        quotes.read(note, read_to..prose.end);
    }
    found
}

/// The bytes of a line that are the note's own words.
fn prose_of(note: &Note, line: usize) -> Option<Range<usize>> {
    let (text, start) = (note.line(line), note.outline.lines[line].start);
    let description = note.field_lines("description");
    let skipped = match note.outline.roles[line] {
        Role::Text | Role::Heading(_) | Role::Table => 0,
        Role::Frontmatter if description.contains(&line) => {
            let value = if line == description.start { text.split_once(':')?.1 } else { text };
            let value = value.trim_start();
            text.len() - value.strip_prefix(['"', '\'']).unwrap_or(value).len()
        }
        _ => return None,
    };
    Some(start + skipped..start + text.len())
}

fn is_target(note: &Note, span: &Range<usize>) -> bool {
    note.link_at(span.start).is_some_and(|link| {
        let label = if link.style == Style::Markdown { link.label.len() + 1 } else { 0 };
        (link.span.start + label..link.span.end).contains(&span.start)
    })
}

/// "Never leave it until tomorrow" and "If it is due today" name no day.
fn speaks_of_any_day(line: &str) -> bool {
    let phrases = words::prose(bare(line));
    phrases.starts_with(&["never", "always", "if", "when", "whenever", "how to apply"])
}

/// Follows quotation marks through a paragraph.
#[derive(Default)]
struct Quotes {
    closer: Option<char>,
}

impl Quotes {
    fn is_open(&self) -> bool {
        self.closer.is_some()
    }

    fn read(&mut self, note: &Note, bytes: Range<usize>) {
        for (offset, c) in note.text[bytes.clone()].char_indices() {
            let at = bytes.start + offset;
            let closer = match c {
                '"' | '\'' => Some(c),
                '“' => Some('”'),
                '„' => Some('“'),
                '‘' => Some('’'),
                '«' => Some('»'),
                '「' => Some('」'),
                _ if self.closer == Some(c) => None,
                _ => continue,
            };
            let follows_word =
                note.text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '`');
            let precedes_word = note.text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
            let is_apostrophe = matches!(c, '\'' | '’') && follows_word && precedes_word;
            match self.closer {
                _ if is_apostrophe || note.outline.is_code(at) => {}
                Some(open) if open == c => self.closer = None,
                None if !(follows_word && c.is_ascii()) => self.closer = closer,
                _ => {}
            }
        }
    }
}

/// When each line of a note was written, as far as can be told.
struct Anchors {
    whole: Anchor,
    by_line: HashMap<usize, Anchor>,
}

impl Anchors {
    fn of(note: &Note, resolver: &Resolver, context: &Context) -> Self {
        let modified = Anchor {
            date: context.day_of(note.modified),
            sure: false,
            source: "the file's modification time",
        };
        let whole = calendar::own_date(note, context).unwrap_or(modified);
        let dated = |date, source| Anchor { date, sure: !note.assembled, source };
        let mut by_line = HashMap::new();
        let mut headings: Vec<(usize, Anchor)> = Vec::new();
        let title = note.title_line();
        for line in note.body..note.line_count() {
            if let Role::Heading(level) = note.outline.roles[line] {
                headings.retain(|(outer, _)| *outer < level);
                let is_title = level == 1 && Some(line) == title;
                let date = calendar::dateline(note.line(line), context).filter(|_| !is_title);
                headings.extend(date.map(|date| (level, dated(date, "the date in its heading"))));
            }
            by_line.extend(headings.last().map(|(_, anchor)| (line, *anchor)));
        }
        for statement in &note.outline.statements {
            let start = bare(note.line(statement.lines.start)).trim_start_matches(['*', '[', '(']);
            if let Some(date) = start.get(..10).and_then(|start| calendar::dateline(start, context))
            {
                let anchor = dated(date, "the date that starts its line");
                by_line.extend(statement.lines.clone().map(|line| (line, anchor)));
            }
        }
        if note.name == INDEX {
            // An entry was written together with its note.
            for entry in Index::parse(note, resolver).entries {
                let anchor = entry.note.and_then(|note| calendar::own_date(note, context));
                by_line.extend(entry.lines.map(|line| (line, anchor.unwrap_or(modified))));
            }
        }
        Self { whole, by_line }
    }

    fn at(&self, line: usize) -> Anchor {
        self.by_line.get(&line).copied().unwrap_or(self.whole)
    }
}
