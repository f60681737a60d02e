//! Fits a row of segments into a width, giving up detail before counts.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::options::{Line, Part};
use crate::ui::term::printable;
use crate::ui::term::shorten;

/// How long a form of a segment holds out as the row narrows. The first goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Ornament,
    Detail,
    /// Names that the user would act on.
    Names,
    Minor,
    Major,
    /// The spaces around the separator.
    Spacing,
    Key,
    Vital,
}

/// One thing to say, in ever shorter forms. After the last form it is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    forms: Vec<(Rank, String)>,
    /// The index of the form in use.
    shown: usize,
    /// Whose colour it takes.
    pub part: Option<Part>,
}

impl Segment {
    pub fn new(rank: Rank, text: impl AsRef<str>) -> Self {
        Self::default().or(rank, text)
    }

    /// Adds a shorter form. All text passes through here, so none can act on the terminal.
    pub fn or(mut self, rank: Rank, text: impl AsRef<str>) -> Self {
        self.forms.push((rank, printable(text.as_ref()).into_owned()));
        self
    }

    pub fn colored_as(self, part: Part) -> Self {
        Self { part: Some(part), ..self }
    }

    fn text(&self) -> &str {
        &self.forms[self.shown].1
    }

    fn rank(&self) -> Rank {
        self.forms[self.shown].0
    }
}

pub struct Layout<'a> {
    /// In terminal cells; `None` when unknown.
    pub width: Option<usize>,
    pub line: &'a Line,
    pub color: bool,
}

impl Layout<'_> {
    /// The row for a terminal, with escapes for its colours.
    pub fn row(&self, segments: Vec<Segment>) -> String {
        let mut row = String::new();
        for (style, text) in self.spans(segments) {
            let _ = write!(row, "{style}{text}{style:#}");
        }
        row
    }

    /// The row as runs of text that each have one style.
    pub fn spans(&self, mut segments: Vec<Segment>) -> Vec<(Style, String)> {
        let spaced = printable(&self.line.separator);
        let separator =
            self.width.map_or(&*spaced, |width| self.fit(&mut segments, &spaced, width));
        let mut spans = Vec::new();
        for segment in &segments {
            if !spans.is_empty() {
                spans.push((self.style(Some(Part::Separator)), separator.to_owned()));
            }
            spans.push((self.style(segment.part), segment.text().to_owned()));
        }
        spans
    }

    /// Shortens the segments until they fit, and returns the separator to use.
    fn fit<'s>(&self, segments: &mut Vec<Segment>, spaced: &'s str, width: usize) -> &'s str {
        let (mut separator, count) = (spaced, segments.len());
        let tight = Some(separator.trim()).filter(|tight| !tight.is_empty()).unwrap_or(separator);
        while row_width(segments, separator) > width {
            // Among equals the rightmost gives way.
            let ranks = segments.iter().map(Segment::rank).enumerate();
            let Some((at, rank)) = ranks.rev().min_by_key(|(_, rank)| *rank) else { break };
            if rank > Rank::Spacing && separator != tight {
                separator = tight;
            } else if segments[at].shown + 1 < segments[at].forms.len() {
                segments[at].shown += 1;
            } else if segments.len() > 1 {
                segments.remove(at);
            } else {
                let cut = shorten(segments[at].text(), width, self.line.glyphs().ellipsis);
                segments[at] = Segment { part: segments[at].part, ..Segment::new(rank, cut) };
            }
        }
        if row_width(segments, spaced) <= width {
            separator = spaced;
        }
        if segments.len() == count && separator == spaced {
            restore_detail(segments, separator, width);
        }
        separator
    }

    fn style(&self, part: Option<Part>) -> Style {
        match part {
            Some(part) if self.color => self.line.style(part),
            _ => Style::new(),
        }
    }
}

/// The last step can free more room than was needed, and then smaller details fit again.
fn restore_detail(segments: &mut [Segment], separator: &str, width: usize) {
    loop {
        let spare = width.saturating_sub(row_width(segments, separator));
        let longer = segments.iter_mut().rev().filter_map(|segment| {
            let (rank, text) = &segment.forms[segment.shown.checked_sub(1)?];
            (text.width() <= segment.text().width() + spare).then_some((*rank, segment))
        });
        let Some((_, segment)) = longer.max_by_key(|(rank, _)| *rank) else { return };
        segment.shown -= 1;
    }
}

fn row_width(segments: &[Segment], separator: &str) -> usize {
    let texts: usize = segments.iter().map(|segment| segment.text().width()).sum();
    texts + separator.width() * segments.len().saturating_sub(1)
}
