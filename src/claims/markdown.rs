//! A Markdown text as passages, with the bytes that each came from.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::words::{HIDDEN, Words};

/// How far a sentence is followed on each side of a claim, in bytes.
const REACH: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Heading,
    Paragraph,
    Item,
    Row,
    /// A fenced or indented block, with its language in lower case.
    Code(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// Inside backticks.
    Code,
    /// The target of a link or an image.
    Link,
}

/// A heading, paragraph, list item, table row or code block.
#[derive(Clone, Debug)]
pub struct Passage {
    pub block: Block,
    pub span: Range<usize>,
    pub pieces: Vec<(Form, Range<usize>)>,
    /// The passage that heads this one's section.
    pub heading: Option<usize>,
    /// The passage that introduces this one's list, table or code block.
    pub lead: Option<usize>,
    /// The same number for all the items of one list, or rows of one table.
    pub group: Option<usize>,
}

/// Frontmatter and HTML comments hold no passages.
pub struct Document<'a> {
    pub text: &'a str,
    pub passages: Vec<Passage>,
    line_starts: Vec<usize>,
    /// The text, byte for byte, with inline code and link targets hidden.
    prose: String,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut builder = Builder::default();
        let source = without_tag_lines(text);
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, span) in Parser::new_ext(&source, options).into_offset_iter() {
            builder.take(text, event, span);
        }
        let mut prose = text.as_bytes().to_vec();
        for (form, span) in builder.passages.iter().flat_map(|passage| &passage.pieces) {
            if *form != Form::Text {
                prose[span.clone()].fill(HIDDEN);
            }
        }
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self {
            text,
            passages: builder.passages,
            line_starts: std::iter::once(0).chain(breaks).collect(),
            prose: String::from_utf8(prose).expect("whole characters were hidden"),
        }
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// The bytes of a line, without its line end.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let start = self.line_starts.get(line.saturating_sub(1)).map_or(self.text.len(), |at| *at);
        let end = self.line_starts.get(line).map_or(self.text.len(), |at| *at);
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// Each line of a passage, with the offset at which it starts.
    pub fn lines(&self, passage: &Passage) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let text = self.text;
        text[passage.span.clone()].lines().map(move |line| (offset_in(text, line), line))
    }

    /// Where a slice of the text stands in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = offset_in(self.text, part);
        start..start + part.len()
    }

    /// The words of some bytes, with code hidden.
    pub fn words(&self, span: Range<usize>) -> Words {
        Words::new(&self.prose[span])
    }

    /// The words of the sentence before and after `span`. In code, a line is a sentence.
    pub fn around(&self, passage: &Passage, span: &Range<usize>) -> (Words, Words) {
        let whole = match passage.block {
            Block::Code(_) => self.line_span(self.line_of(span.start)),
            _ => passage.span.clone(),
        };
        let start = self.prose.ceil_char_boundary(span.start.saturating_sub(REACH));
        let end = self.prose.floor_char_boundary(span.end + REACH);
        let before = &self.prose[start.max(whole.start).min(span.start)..span.start];
        let after = &self.prose[span.end..end.min(whole.end).max(span.end)];
        let before = &before[sentence_ends(before).last().unwrap_or(0)..];
        let after = &after[..sentence_ends(after).next().unwrap_or(after.len())];
        (Words::new(before), Words::new(after))
    }

    /// The bytes of each sentence of a passage.
    pub fn sentences(&self, passage: &Passage) -> impl Iterator<Item = Range<usize>> {
        let Range { start, end } = passage.span;
        let ends = sentence_ends(&self.prose[start..end]).map(move |at| start + at).chain([end]);
        let spans = ends.scan(start, |from, to| Some(std::mem::replace(from, to)..to));
        spans.map(|span| self.span_of(self.text[span].trim())).filter(|span| !span.is_empty())
    }

    /// The last sentence of the passage that introduces this one.
    pub fn lead_words(&self, passage: &Passage) -> Words {
        let Some(lead) = passage.lead.map(|lead| &self.passages[lead]) else {
            return Words::new("");
        };
        let end = lead.span.start + self.text[lead.span.clone()].trim_end_matches('.').len();
        self.around(lead, &(end..end)).0
    }

    pub fn heading_words(&self, passage: &Passage) -> Words {
        self.words(passage.heading.map_or(0..0, |heading| self.passages[heading].span.clone()))
    }
}

fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr() as usize - whole.as_ptr() as usize
}

/// The offsets just past each full stop that ends a sentence.
fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', '。']).filter_map(move |(at, stop)| {
        let end = at + stop.len();
        let spaced = text[end..].trim_start_matches('*').starts_with(char::is_whitespace);
        let short = ["e.g", "E.g", "i.e", "eg", "vs", "cf", "z.B", " ex", "(ex", "etc", ".."];
        let abbreviation = short.iter().any(|word| text[..at].ends_with(word));
        (stop == "。" || spaced && !abbreviation).then_some(end)
    })
}

/// Blanks lines such as `<important>`, which would hide the Markdown below them from the parser.
fn without_tag_lines(text: &str) -> String {
    let mut source = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let inner = line.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        if inner.is_some_and(|tag| !tag.starts_with('!') && !tag.ends_with("--")) {
            let content = line.trim_end_matches(['\r', '\n']);
            source.extend(std::iter::repeat_n(' ', content.len()));
            source.push_str(&line[content.len()..]);
        } else {
            source.push_str(line);
        }
    }
    source
}

#[derive(Default)]
struct Builder {
    passages: Vec<Passage>,
    /// What the next text starts, when no passage is open.
    pending: Option<Block>,
    open: bool,
    in_metadata: bool,
    heading: Option<usize>,
    /// The lists and tables around the text: where each starts, and what introduces it.
    groups: Vec<(usize, Option<usize>)>,
}

impl Builder {
    fn take(&mut self, text: &str, event: Event, span: Range<usize>) {
        match event {
            Event::Start(Tag::MetadataBlock(_)) => self.in_metadata = true,
            Event::End(TagEnd::MetadataBlock(_)) => self.in_metadata = false,
            Event::Start(Tag::Heading { .. }) => self.expect(Block::Heading),
            Event::Start(Tag::Item) => self.expect(Block::Item),
            Event::Start(Tag::TableRow | Tag::TableHead) => self.expect(Block::Row),
            Event::Start(Tag::Paragraph) if self.pending != Some(Block::Item) => {
                self.expect(Block::Paragraph);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let language = info.split([' ', ',', ':', '{']).next().unwrap_or("");
                self.expect(Block::Code(language.to_lowercase()));
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.groups.push((span.start, self.last_prose()));
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => drop(self.groups.pop()),
            Event::End(TagEnd::CodeBlock | TagEnd::Heading(_)) => self.expect(Block::Paragraph),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let written = text[span.clone()].rfind(&*dest_url).filter(|at| *at > 1);
                if let Some(at) = written.filter(|_| !dest_url.is_empty()) {
                    self.cover(span.clone());
                    self.add(Form::Link, span.start + at..span.start + at + dest_url.len());
                }
            }
            Event::Text(_) if !self.in_metadata => self.add(Form::Text, span),
            Event::Code(_) => {
                let inner = text[span.clone()].trim_matches('`').trim();
                self.cover(span);
                self.add(Form::Code, offset_in(text, inner)..offset_in(text, inner) + inner.len());
            }
            _ => {}
        }
    }

    fn expect(&mut self, block: Block) {
        (self.pending, self.open) = (Some(block), false);
    }

    fn last_prose(&self) -> Option<usize> {
        let last = self.passages.len().checked_sub(1)?;
        (!matches!(self.passages[last].block, Block::Code(_) | Block::Row)).then_some(last)
    }

    /// Makes the open passage reach over `span`, opening one if need be.
    fn cover(&mut self, span: Range<usize>) -> &mut Passage {
        if !std::mem::replace(&mut self.open, true) {
            let block = self.pending.take().unwrap_or(Block::Paragraph);
            let (group, lead) = match (&block, self.groups.last()) {
                (Block::Code(_), _) => (None, self.last_prose()),
                (Block::Item | Block::Row, Some((group, lead))) => (Some(*group), *lead),
                _ => (None, None),
            };
            if block == Block::Heading {
                self.heading = Some(self.passages.len());
            }
            let (span, pieces, heading) = (span.clone(), Vec::new(), self.heading);
            self.passages.push(Passage { block, span, pieces, heading, lead, group });
        }
        let passage = self.passages.last_mut().expect("a passage is open");
        passage.span.end = passage.span.end.max(span.end);
        passage
    }

    fn add(&mut self, form: Form, span: Range<usize>) {
        let passage = self.cover(span.clone());
        match passage.pieces.last_mut() {
            // The parser cuts text at every character that might have been markup.
            Some((Form::Text, last)) if form == Form::Text && last.end == span.start => {
                last.end = span.end;
            }
            _ => passage.pieces.push((form, span)),
        }
    }
}
