//! A parsed text, and the questions that its readers ask of it.

use std::ops::Range;

use super::parse::{self, ParsedMarkdown};
use super::parts::{Block, BlockKind, Link, Passage, PieceKind, Section};
use crate::text::frontmatter;
use crate::text::line_index::LineIndex;
use crate::text::prose::{HIDDEN, Words, sentence_ends};

/// How far a sentence is followed on each side of a span, in bytes.
const SENTENCE_REACH: usize = 400;

/// A Markdown text with its parts, each in the order of the text.
#[derive(Clone, Debug)]
pub struct Document {
    pub text: String,
    pub lines: LineIndex,
    /// The offset of the text after the frontmatter, which itself holds no blocks or passages.
    pub body_start: usize,
    /// A block comes before the blocks that are nested in it.
    pub blocks: Vec<Block>,
    /// HTML comments hold no passages.
    pub passages: Vec<Passage>,
    /// Each piece of inline code, with its backticks.
    pub code_spans: Vec<Range<usize>>,
    pub links: Vec<Link>,
    /// The text, byte for byte, with inline code and link targets overwritten.
    prose: String,
}

/// The words of a sentence on the two sides of a span.
pub struct Surroundings {
    pub before: Words,
    pub after: Words,
}

impl Document {
    /// Parses the whole text of a file, which may begin with frontmatter or a byte order mark.
    pub fn parse(text: &str) -> Self {
        let lines = LineIndex::new(text);
        let body_start = match frontmatter::as_written(text) {
            Some(frontmatter) => frontmatter.body_start,
            None => text.len() - text.trim_start_matches('\u{feff}').len(),
        };
        let ParsedMarkdown { blocks, passages, code_spans, links } =
            parse::parse(text, body_start, &lines);
        let prose = without_code(text, &passages);
        Self {
            text: text.to_owned(),
            lines,
            body_start,
            blocks,
            passages,
            code_spans,
            links,
            prose,
        }
    }

    /// A section for each heading that is not inside a list or a quote.
    pub fn sections(&self) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for block in self.blocks.iter().filter(|block| block.parent.is_none()) {
            let BlockKind::Heading(level) = block.kind else { continue };
            let start = self.lines.span(self.line_of(block.span.start)).start.max(self.body_start);
            while let Some(ended) = open.pop_if(|at| sections[*at].level >= level) {
                sections[ended].span.end = start;
            }
            open.push(sections.len());
            let heading = block.span.clone();
            sections.push(Section { level, heading, span: start..self.text.len() });
        }
        sections
    }

    /// The text of some bytes.
    pub fn slice(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    /// Where a slice of [`Self::text`] stands in it. The slice must be borrowed from that text.
    pub fn span_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }

    /// The number of the line that holds a byte, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.lines.line_of(offset)
    }

    /// The part of each line that lies in a passage, without its line end.
    pub fn lines_in<'a>(&'a self, passage: &Passage) -> impl Iterator<Item = &'a str> + use<'a> {
        let Range { start, end } = passage.span;
        self.lines.lines_of(&passage.span).map(move |number| {
            let line = self.lines.span(number);
            &self.text[line.start.clamp(start, end)..line.end.clamp(start, end)]
        })
    }

    /// Every passage that is not a code block.
    pub fn prose_passages(&self) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(|passage| !passage.is_code())
    }

    /// The passage that introduces this one and the heading above it, the nearer first.
    pub fn introductions(&self, passage: &Passage) -> impl Iterator<Item = &Passage> {
        [passage.lead, passage.heading].into_iter().flatten().map(|at| &self.passages[at])
    }

    /// The words of some bytes, with code hidden.
    pub fn words(&self, span: Range<usize>) -> Words {
        Words::new(&self.prose[span])
    }

    /// The words of the sentence before and after `span`. In code, a line is a sentence.
    pub fn around(&self, passage: &Passage, span: &Range<usize>) -> Surroundings {
        let limits = if passage.is_code() {
            self.lines.span(self.line_of(span.start))
        } else {
            passage.span.clone()
        };
        let start = self.prose.ceil_char_boundary(span.start.saturating_sub(SENTENCE_REACH));
        let end = self.prose.floor_char_boundary(span.end + SENTENCE_REACH);
        let before = &self.prose[start.max(limits.start).min(span.start)..span.start];
        let after = &self.prose[span.end..end.min(limits.end).max(span.end)];
        Surroundings {
            before: Words::new(&before[sentence_ends(before).last().unwrap_or(0)..]),
            after: Words::new(&after[..sentence_ends(after).next().unwrap_or(after.len())]),
        }
    }

    /// The bytes of each sentence of a passage, without the white space around it.
    pub fn sentences(&self, passage: &Passage) -> Vec<Range<usize>> {
        let Range { start, end } = passage.span;
        let mut sentences = Vec::new();
        let mut from = start;
        for to in sentence_ends(&self.prose[start..end]).map(|at| start + at).chain([end]) {
            let sentence = self.text[from..to].trim();
            if !sentence.is_empty() {
                sentences.push(self.span_of(sentence));
            }
            from = to;
        }
        sentences
    }

    /// The last sentence of the passage that introduces this one.
    pub fn lead_words(&self, passage: &Passage) -> Words {
        let Some(lead) = passage.lead.map(|at| &self.passages[at]) else { return Words::new("") };
        let end = lead.span.start + self.slice(&lead.span).trim_end_matches('.').len();
        self.around(lead, &(end..end)).before
    }

    /// The words of the heading above a passage.
    pub fn heading_words(&self, passage: &Passage) -> Words {
        self.words(passage.heading.map_or(0..0, |at| self.passages[at].span.clone()))
    }
}

fn without_code(text: &str, passages: &[Passage]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for piece in passages.iter().flat_map(|passage| &passage.pieces) {
        if piece.kind != PieceKind::Text {
            bytes[piece.span.clone()].fill(HIDDEN);
        }
    }
    String::from_utf8(bytes).expect("whole characters were overwritten")
}
