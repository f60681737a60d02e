//! Turns the events of the CommonMark parser into blocks and passages.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::parts::{Block, BlockKind, Link, Passage, PassageKind, PieceKind, PlainRun};
use crate::text::line_index::LineIndex;

/// Everything that the parser found, in the order of the text.
#[derive(Default)]
pub struct ParsedMarkdown {
    pub blocks: Vec<Block>,
    pub passages: Vec<Passage>,
    pub code_spans: Vec<Range<usize>>,
    pub links: Vec<Link>,
}

/// Parses the text from `body_start` on.
pub fn parse(text: &str, body_start: usize, lines: &LineIndex) -> ParsedMarkdown {
    let tag_lines = tag_lines(text, body_start, lines);
    let source = parser_input(text, &tag_lines);
    let mut builder = Builder { text, source: &source, ..Builder::default() };
    let mut tag_lines = tag_lines.into_iter().peekable();
    let events = Parser::new_ext(&source[body_start..], Options::ENABLE_TABLES).into_offset_iter();
    for (event, span) in events {
        // The parser can cut a blanked line anywhere, which in the real text may be inside a
        // character.
        let start = text.floor_char_boundary(body_start + span.start);
        let end = text.ceil_char_boundary(body_start + span.end);
        while let Some(line) = tag_lines.next_if(|line| line.end <= start) {
            builder.add_tag_line(line);
        }
        builder.track_blocks(&event, start..end);
        builder.track_passages(event, start..end);
    }
    for line in tag_lines {
        builder.add_tag_line(line);
    }
    builder.parsed
}

/// The lines that hold only a tag, such as `<important>`.
fn tag_lines(text: &str, body_start: usize, lines: &LineIndex) -> Vec<Range<usize>> {
    let spans = (1..=lines.count()).map(|line| lines.span(line));
    spans.filter(|span| span.start >= body_start && is_tag(text[span.clone()].trim())).collect()
}

fn is_tag(line: &str) -> bool {
    let inner = line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    inner.is_some_and(|tag| !tag.starts_with('!') && !tag.ends_with("--"))
}

/// The text as the parser should see it, with every offset unchanged. Tag lines are blank, since
/// they would hide the Markdown below them, and a CR alone is an LF, which the parser knows better.
fn parser_input(text: &str, tag_lines: &[Range<usize>]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if bytes.get(at + 1) != Some(&b'\n') {
            bytes[at] = b'\n';
        }
    }
    for line in tag_lines {
        bytes[line.clone()].fill(b' ');
    }
    String::from_utf8(bytes).expect("whole characters were replaced")
}

/// A list or a table that the parser is inside.
struct Container {
    start: usize,
    lead: Option<usize>,
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    /// The text as the parser sees it.
    source: &'a str,
    parsed: ParsedMarkdown,
    /// The indexes of the blocks that have started and not ended, the outermost first.
    open_blocks: Vec<usize>,
    /// The end of the last code block, inside which a tag line is code.
    code_end: usize,
    /// The kind of passage that the next words start.
    next_kind: Option<PassageKind>,
    /// Whether further words belong to the last passage.
    is_passage_open: bool,
    last_heading: Option<usize>,
    groups: Vec<Container>,
}

impl Builder<'_> {
    fn track_blocks(&mut self, event: &Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => {
                let Some(kind) = block_kind(tag.to_end()) else { return };
                if kind == BlockKind::Code {
                    self.code_end = span.end;
                }
                let span = self.without_blank_end(span);
                self.add_block(kind, span);
                self.open_blocks.push(self.parsed.blocks.len() - 1);
            }
            Event::End(tag) if block_kind(*tag).is_some() => {
                self.open_blocks.pop();
            }
            Event::Rule => self.add_block(BlockKind::Ruler, self.without_blank_end(span)),
            _ => {}
        }
    }

    /// The parser lets a list item run on over the blank lines and tag lines after it.
    fn without_blank_end(&self, span: Range<usize>) -> Range<usize> {
        let length = self.source[span.clone()].trim_ascii_end().len();
        span.start..span.start + length
    }

    fn add_block(&mut self, kind: BlockKind, span: Range<usize>) {
        let mut holders = self.open_blocks.iter().rev().copied();
        let parent = holders.find(|at| self.parsed.blocks[*at].span.end >= span.end);
        self.parsed.blocks.push(Block { kind, span, parent });
    }

    fn add_tag_line(&mut self, line: Range<usize>) {
        if line.start >= self.code_end {
            self.add_block(BlockKind::Html, line.clone());
            self.add_words_between_tags(line);
        }
    }

    /// Makes a passage of the instruction in a line such as `<rule>Keep it short.</rule>`.
    fn add_words_between_tags(&mut self, line: Range<usize>) {
        let text = self.text;
        let Some((_, rest)) = text[line.clone()].split_once('>') else { return };
        let rest = rest.trim_start();
        let Some((words, _)) = rest.rsplit_once("</") else { return };
        let start = line.end - rest.len();
        self.expect(PassageKind::Paragraph);
        for (event, span) in Parser::new(words).into_offset_iter() {
            if matches!(event, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Link { .. })) {
                self.track_passages(event, start + span.start..start + span.end);
            }
        }
        self.expect(PassageKind::Paragraph);
    }

    fn track_passages(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.expect(PassageKind::Heading),
            Event::Start(Tag::Item) => self.expect(PassageKind::Item),
            Event::Start(Tag::TableRow | Tag::TableHead) => self.expect(PassageKind::Row),
            // The first paragraph of an item is the item's own passage.
            Event::Start(Tag::Paragraph) if self.next_kind != Some(PassageKind::Item) => {
                self.expect(PassageKind::Paragraph);
            }
            Event::Start(Tag::CodeBlock(kind)) => self.expect(PassageKind::Code(language(&kind))),
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.groups.push(Container { start: span.start, lead: self.last_prose() });
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => {
                self.groups.pop();
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Heading(_)) => {
                self.expect(PassageKind::Paragraph);
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.add_link(span, &dest_url);
            }
            Event::Text(_) => self.add_piece(PieceKind::Text, span),
            Event::Code(_) => self.add_code_span(span),
            _ => {}
        }
    }

    fn add_link(&mut self, span: Range<usize>, target: &str) {
        let Some(at) = self.text[span.clone()].rfind(target) else { return };
        // At the very start it is the label of a reference or an autolink, and no written target.
        if at <= 1 || target.is_empty() {
            return;
        }
        let target = span.start + at..span.start + at + target.len();
        self.extend_passage(span.clone());
        self.add_piece(PieceKind::LinkTarget, target.clone());
        self.parsed.links.push(Link { span, target });
    }

    fn add_code_span(&mut self, span: Range<usize>) {
        let opened = self.text[span.clone()].trim_start_matches('`').trim_start();
        let start = span.end - opened.len();
        let length = opened.trim_end_matches('`').trim_end().len();
        self.extend_passage(span.clone());
        self.add_piece(PieceKind::Code, start..start + length);
        self.parsed.code_spans.push(span);
    }

    fn add_piece(&mut self, kind: PieceKind, span: Range<usize>) {
        let passage = self.extend_passage(span.clone());
        // The parser cuts text at every character that might have been markup.
        if kind == PieceKind::Text
            && let Some(last) = passage.pieces.last_mut()
            && last.kind == PieceKind::Text
            && last.span.end == span.start
        {
            last.span.end = span.end;
        } else {
            passage.pieces.push(PlainRun { kind, span });
        }
    }

    fn expect(&mut self, kind: PassageKind) {
        self.next_kind = Some(kind);
        self.is_passage_open = false;
    }

    /// The last passage, if it is one that can introduce a list, a table or code.
    fn last_prose(&self) -> Option<usize> {
        let last = self.parsed.passages.last()?;
        let can_lead = !last.is_code() && last.kind != PassageKind::Row;
        can_lead.then(|| self.parsed.passages.len() - 1)
    }

    /// Makes the open passage reach over `span`, and opens one if there is none.
    fn extend_passage(&mut self, span: Range<usize>) -> &mut Passage {
        if !self.is_passage_open {
            self.open_passage(span.clone());
        }
        let passage = self.parsed.passages.last_mut().expect("a passage is open");
        passage.span.end = passage.span.end.max(span.end);
        passage
    }

    fn open_passage(&mut self, span: Range<usize>) {
        let kind = self.next_kind.take().unwrap_or(PassageKind::Paragraph);
        let (group, lead) = match (&kind, self.groups.last()) {
            (PassageKind::Code(_), _) => (None, self.last_prose()),
            (PassageKind::Item | PassageKind::Row, Some(group)) => (Some(group.start), group.lead),
            _ => (None, None),
        };
        if kind == PassageKind::Heading {
            self.last_heading = Some(self.parsed.passages.len());
        }
        let heading = self.last_heading;
        self.parsed.passages.push(Passage { kind, span, pieces: Vec::new(), heading, lead, group });
        self.is_passage_open = true;
    }
}

fn block_kind(tag: TagEnd) -> Option<BlockKind> {
    match tag {
        TagEnd::Heading(level) => Some(BlockKind::Heading(level as usize)),
        TagEnd::Paragraph => Some(BlockKind::Paragraph),
        TagEnd::List(_) => Some(BlockKind::List),
        TagEnd::Item => Some(BlockKind::Item),
        TagEnd::CodeBlock => Some(BlockKind::Code),
        TagEnd::BlockQuote(_) => Some(BlockKind::Quote),
        TagEnd::Table => Some(BlockKind::Table),
        TagEnd::HtmlBlock => Some(BlockKind::Html),
        _ => None,
    }
}

fn language(kind: &CodeBlockKind) -> String {
    match kind {
        CodeBlockKind::Fenced(info) => {
            info.split([' ', ',', ':', '{']).next().unwrap_or("").to_lowercase()
        }
        CodeBlockKind::Indented => String::new(),
    }
}
