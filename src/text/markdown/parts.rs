//! The parts of a Markdown text. Every span is a range of bytes in the whole text.

use std::ops::Range;

/// A piece of structure with its markup: a list item has its marker and a code block its fences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    /// It ends before the line end of its last line.
    pub span: Range<usize>,
    /// The index of the list, item or quote that holds this block.
    pub parent: Option<usize>,
}

/// What a [`Block`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// A heading of this level, from 1.
    Heading(usize),
    /// The text of an item in a list without blank lines is no paragraph of its own.
    Paragraph,
    List,
    /// A list item, with everything that is nested in it.
    Item,
    /// A fenced or indented block of code.
    Code,
    Quote,
    Table,
    /// A block of HTML such as a comment, or a line that holds only a tag.
    Html,
    /// A thematic break such as `---`.
    Ruler,
}

/// A heading and all that follows it, up to the next heading of the same level or a higher one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub level: usize,
    /// The heading with its markup.
    pub heading: Range<usize>,
    /// The whole section, subsections included.
    pub span: Range<usize>,
}

/// A link or an image whose target is written beside its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub span: Range<usize>,
    pub target: Range<usize>,
}

/// The words of one heading, paragraph, list item, table row or code block.
#[derive(Clone, Debug)]
pub struct Passage {
    pub kind: PassageKind,
    /// From its first word to its last, without a list marker, fences or nested items.
    pub span: Range<usize>,
    pub pieces: Vec<PlainRun>,
    /// The index of the passage that heads this one's section. A heading is its own.
    pub heading: Option<usize>,
    /// The index of the passage that introduces this one's list, table or code block.
    pub lead: Option<usize>,
    /// A number that all the items of one list share, as do the rows of one table.
    pub group: Option<usize>,
}

/// What a [`Passage`] is the text of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Heading,
    Paragraph,
    Item,
    Row,
    /// A code block, with its language in lower case. The language is empty if none is named.
    Code(String),
}

/// A run of a passage that has no markup inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlainRun {
    pub kind: PieceKind,
    pub span: Range<usize>,
}

/// What a [`PlainRun`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Text,
    /// What stands inside backticks.
    Code,
    /// The target of a link or an image.
    LinkTarget,
}

impl Passage {
    /// Whether this is a code block.
    pub fn is_code(&self) -> bool {
        self.language().is_some()
    }

    /// The language, if this is a code block.
    pub fn language(&self) -> Option<&str> {
        match &self.kind {
            PassageKind::Code(language) => Some(language),
            _ => None,
        }
    }

    /// The spans of the pieces of one kind, in order.
    pub fn spans_of(&self, kind: PieceKind) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.pieces.iter().filter(move |piece| piece.kind == kind).map(|piece| piece.span.clone())
    }
}
