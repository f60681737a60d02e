//! Fits a row of segments into a width.
//!
//! Each segment has a list of ever shorter forms, and each form has a [`Rank`]. While the row is too
//! wide, the form with the lowest rank gives way to the segment's next one, or the segment goes.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::options::{ColouredPart, StatuslineTable};
use crate::ui::term::{printable, shorten};

/// How long a form holds out as the row narrows. The first rank gives way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The bar, and all names of a list but the first.
    Ornament,
    /// Long labels, and names that nobody needs to act on.
    Detail,
    /// Counts that seldom call for anything, such as those of MCP servers and hooks.
    Background,
    /// The files' cost, and the full wording of a count.
    Secondary,
    /// Names that the user would act on.
    Names,
    /// The name of a file that has left the context.
    LostName,
    /// The last wording of a minor segment, such as the model's short name.
    Minor,
    /// The last wording of a major segment, such as the tokens or the session's cost.
    Major,
    /// The spaces around the separator.
    Spacing,
    /// Counts that only a very narrow row does without.
    Key,
    /// What stays to the last.
    Vital,
}

/// One way to word a segment.
#[derive(Clone, Debug, PartialEq)]
struct Form {
    rank: Rank,
    text: String,
}

/// One thing to say, in ever shorter forms. After the last form it is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    forms: Vec<Form>,
    /// The index of the form in use.
    shown: usize,
    /// The part whose colour the segment takes.
    pub part: Option<ColouredPart>,
}

impl Segment {
    /// A segment with its longest form.
    pub fn new(rank: Rank, text: impl AsRef<str>) -> Self {
        Self::default().or(rank, text)
    }

    /// Adds a shorter form. All text passes through here, so none can act on the terminal.
    pub fn or(mut self, rank: Rank, text: impl AsRef<str>) -> Self {
        self.forms.push(Form { rank, text: printable(text.as_ref()).into_owned() });
        self
    }

    /// Gives the segment the colour of this part, in place of its own.
    pub fn colored_as(self, part: ColouredPart) -> Self {
        Self { part: Some(part), ..self }
    }

    fn form(&self) -> &Form {
        &self.forms[self.shown]
    }

    fn longer_form(&self) -> Option<&Form> {
        self.forms.get(self.shown.checked_sub(1)?)
    }

    fn has_shorter_form(&self) -> bool {
        self.shown + 1 < self.forms.len()
    }
}

/// How rows are to be drawn.
pub struct RowFormat<'a> {
    /// The width in terminal cells. Where it is unknown, a row is drawn whole.
    pub width: Option<usize>,
    pub line: &'a StatuslineTable,
    pub color: bool,
}

impl RowFormat<'_> {
    /// The row for a terminal, with escapes for its colours.
    pub fn row(&self, segments: Vec<Segment>) -> String {
        let mut row = String::new();
        for (style, text) in self.spans(segments) {
            let _ = write!(row, "{style}{text}{style:#}");
        }
        row
    }

    /// The row as runs of text that each have one style.
    pub fn spans(&self, segments: Vec<Segment>) -> Vec<(Style, String)> {
        let separator = printable(&self.line.separator);
        let mut row = SegmentRow { segments, separator: &separator };
        if let Some(width) = self.width {
            row.fit(width, self.line.glyphs().ellipsis);
        }
        let mut spans = Vec::new();
        for segment in &row.segments {
            if !spans.is_empty() {
                spans.push((self.style(Some(ColouredPart::Separator)), row.separator.to_owned()));
            }
            spans.push((self.style(segment.part), segment.form().text.clone()));
        }
        spans
    }

    fn style(&self, part: Option<ColouredPart>) -> Style {
        match part {
            Some(part) if self.color => self.line.style(part),
            _ => Style::new(),
        }
    }
}

/// A row while it is being fitted.
struct SegmentRow<'a> {
    segments: Vec<Segment>,
    separator: &'a str,
}

impl SegmentRow<'_> {
    fn fit(&mut self, width: usize, ellipsis: &str) {
        let spaced = self.separator;
        let tight = if spaced.trim().is_empty() { spaced } else { spaced.trim() };
        let mut highest_removed = None;
        while self.width() > width {
            let Some(index) = self.next_to_give_way() else { break };
            let is_alone = self.segments.len() == 1;
            let segment = &mut self.segments[index];
            let rank = segment.form().rank;
            if rank > Rank::Spacing && self.separator != tight {
                self.separator = tight;
            } else if segment.has_shorter_form() {
                segment.shown += 1;
            } else if is_alone {
                let text = shorten(&segment.form().text, width, ellipsis);
                *segment = Segment { part: segment.part, ..Segment::new(rank, text) };
            } else {
                self.segments.remove(index);
                highest_removed = highest_removed.max(Some(rank));
            }
        }
        // The last step can free more room than was needed, and then smaller things fit again.
        if self.width_with(spaced) <= width {
            self.separator = spaced;
            while let Some(index) = self.next_to_lengthen(width, highest_removed) {
                self.segments[index].shown -= 1;
            }
        }
    }

    /// The segment whose form has the lowest rank. Among equals it is the rightmost.
    fn next_to_give_way(&self) -> Option<usize> {
        (0..self.segments.len()).rev().min_by_key(|&index| self.segments[index].form().rank)
    }

    /// The segment whose longer form fits and has the highest rank. That rank must be above those of
    /// the segments that were removed, so that no ornament stays where a count has gone.
    fn next_to_lengthen(&self, width: usize, highest_removed: Option<Rank>) -> Option<usize> {
        let spare = width.saturating_sub(self.width());
        let mut rank_to_beat = highest_removed;
        let mut best = None;
        for (index, segment) in self.segments.iter().enumerate() {
            let Some(longer) = segment.longer_form() else { continue };
            let fits = longer.text.width() <= segment.form().text.width() + spare;
            if fits && Some(longer.rank) > rank_to_beat {
                rank_to_beat = Some(longer.rank);
                best = Some(index);
            }
        }
        best
    }

    fn width(&self) -> usize {
        self.width_with(self.separator)
    }

    fn width_with(&self, separator: &str) -> usize {
        let texts: usize = self.segments.iter().map(|segment| segment.form().text.width()).sum();
        texts + separator.width() * self.segments.len().saturating_sub(1)
    }
}
