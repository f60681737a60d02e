//! Converts between byte offsets and line numbers.

use std::ops::Range;

/// The lines of a text. A line ends in LF, CRLF or CR alone, and lines are numbered from 1.
#[derive(Clone, Debug)]
pub struct LineIndex {
    /// The bytes of each line without its line end. The last is empty if the text ends a line.
    spans: Vec<Range<usize>>,
}

impl LineIndex {
    /// Finds the lines of a text.
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut spans = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            // This is the LF of a CRLF, whose CR has ended the line already.
            if end < start {
                continue;
            }
            spans.push(start..end);
            start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        spans.push(start..text.len());
        Self { spans }
    }

    /// The number of lines. A line end at the end of the text starts no further line.
    pub fn count(&self) -> usize {
        self.spans.len() - usize::from(self.spans.last().is_some_and(Range::is_empty))
    }

    /// The number of the line that holds a byte. A line end belongs to the line that it ends.
    pub fn line_of(&self, offset: usize) -> usize {
        self.spans.partition_point(|span| span.start <= offset)
    }

    /// The bytes of a line without its line end. A line past the last is empty.
    pub fn span(&self, line: usize) -> Range<usize> {
        let text_end = self.spans.last().map_or(0, |span| span.end);
        self.spans.get(line.saturating_sub(1)).cloned().unwrap_or(text_end..text_end)
    }

    /// The bytes of a line with its line end.
    pub fn span_with_end(&self, line: usize) -> Range<usize> {
        self.span(line).start..self.span(line + 1).start
    }

    /// The numbers of the lines that some bytes lie on.
    pub fn lines_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.line_of(bytes.start);
        if bytes.is_empty() { first..first } else { first..self.line_of(bytes.end - 1) + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_ends_one_line() {
        let text = "a\nb\r\nc\rd\n";
        let index = LineIndex::new(text);
        assert_eq!(index.count(), 4);
        assert_eq!([1, 2, 3, 4, 5].map(|line| &text[index.span(line)]), ["a", "b", "c", "d", ""]);
        assert_eq!(&text[index.span_with_end(2)], "b\r\n");
        assert_eq!([0, 1, 2, 4, 5, 7].map(|offset| index.line_of(offset)), [1, 1, 2, 2, 3, 4]);
        assert_eq!(index.lines_of(&(2..7)), 2..4);
    }
}
