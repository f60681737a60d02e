//! Draws the part of the timeline that is in sight: a ruler, and a strip of marks for each file.

use std::ops::Range;

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::timeline::{FileMark, Stretch, Timeline};
use crate::view::FileView;

/// A turn takes up to this many cells when there are few turns.
const WIDEST_TURN: usize = 3;
/// Where turns are narrower than that, the ruler numbers only one in this many.
const NUMBERED_EVERY: u32 = 5;

/// The columns of a timeline that are in sight.
pub struct VisibleTimeline<'a> {
    timeline: &'a Timeline,
    shown: Range<usize>,
    turn_width: usize,
}

impl<'a> VisibleTimeline<'a> {
    /// The columns that fit in `width` and end `columns_back` before the latest. If that is further
    /// back than the timeline goes, `columns_back` is corrected.
    pub fn new(timeline: &'a Timeline, width: usize, columns_back: &mut usize) -> Self {
        let count = timeline.columns.len();
        *columns_back = count.saturating_sub(width).min(*columns_back);
        let end = count - *columns_back;
        let turn_width = (width / count).clamp(1, WIDEST_TURN);
        Self { timeline, shown: end.saturating_sub(width)..end, turn_width }
    }

    fn width_of(&self, column: Stretch) -> usize {
        match column {
            Stretch::Turn(_) | Stretch::RestOfTurn => self.turn_width,
            Stretch::Compaction | Stretch::Rewind => 1,
        }
    }

    /// The numbers of as many turns as there is room for.
    pub fn ruler(&self) -> String {
        let columns = &self.timeline.columns[self.shown.clone()];
        // The first cell of each strip is kept for the sign that earlier turns are out of sight.
        let mut position = 1;
        let end = position + columns.iter().map(|column| self.width_of(*column)).sum::<usize>();
        let mut ruler = String::new();
        for column in columns {
            if let Stretch::Turn(number) = *column {
                let is_numbered =
                    self.turn_width == WIDEST_TURN || number == 1 || number % NUMBERED_EVERY == 0;
                let has_room = position > ruler.len() && position + number.to_string().len() <= end;
                if is_numbered && has_room {
                    ruler = format!("{ruler:position$}{number}");
                }
            }
            position += self.width_of(*column);
        }
        ruler
    }

    /// The strip of a file's row. A folder's row has no file, and gets only the lines that run
    /// through all rows.
    pub fn strip(&self, file: Option<&FileView>) -> Line<'static> {
        let mut line = Line::from(if self.shown.start > 0 { "…".dim() } else { " ".into() });
        for index in self.shown.clone() {
            match (self.timeline.columns[index], file) {
                (Stretch::Compaction, _) => line.push_span(compaction()),
                (Stretch::Rewind, _) => line.push_span(rewind()),
                (_, None) => line.push_span(" ".repeat(self.turn_width)),
                (_, Some(file)) => {
                    line.push_span(glyph(self.timeline.mark(&file.path, index)));
                    let filler = glyph(self.timeline.state_after(&file.path, index));
                    line.extend(std::iter::repeat_n(filler, self.turn_width - 1));
                }
            }
        }
        line
    }
}

fn glyph(mark: FileMark) -> Span<'static> {
    match mark {
        FileMark::Unused => " ".into(),
        FileMark::InContext => "━".green(),
        FileMark::Dropped => "·".yellow(),
        FileMark::Loaded => "●".green(),
        FileMark::BlindEdit => "✗".red().bold(),
    }
}

fn compaction() -> Span<'static> {
    "│".cyan()
}

fn rewind() -> Span<'static> {
    "«".cyan()
}

/// What the timeline's marks mean, the least obvious first.
pub fn legend(timeline: &Timeline) -> Vec<Line<'static>> {
    let mut marks = vec![
        (glyph(FileMark::Loaded), "load"),
        (compaction(), "compaction"),
        (glyph(FileMark::BlindEdit), "edit without it"),
    ];
    if timeline.columns.contains(&Stretch::Rewind) {
        marks.push((rewind(), "rewind"));
    }
    marks.extend([
        (glyph(FileMark::Dropped), "dropped"),
        (glyph(FileMark::InContext), "in context"),
    ]);
    marks
        .into_iter()
        .map(|(mark, meaning)| Line::from_iter([mark, format!(" {meaning}").dim()]))
        .collect()
}
