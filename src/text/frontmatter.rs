//! Finds the YAML block at the top of a Markdown file.
//!
//! A writer and the client can disagree about where that block ends, so there is a function for
//! each reading. Neither parses the YAML, since real frontmatter is often invalid.

use std::ops::Range;

use super::line_index::LineIndex;

const FENCE: &str = "---";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Where the frontmatter stands in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrontmatterSpan {
    /// The bytes between the two fences.
    pub yaml: Range<usize>,
    /// The offset of the text after the frontmatter.
    pub body_start: usize,
}

/// The frontmatter that the writer meant. Each fence is a line of its own and a `key:` line stands
/// between them, so prose between two rules is no frontmatter.
pub fn as_written(text: &str) -> Option<FrontmatterSpan> {
    after_opening_fence(text)?;
    let index = LineIndex::new(text);
    let line = |number| text[index.span(number)].trim_start_matches(BYTE_ORDER_MARK).trim_end();
    if line(1) != FENCE {
        return None;
    }
    let closing = (2..=index.count()).find(|number| line(*number) == FENCE)?;
    if !(2..closing).any(|number| key_and_value(line(number)).is_some()) {
        return None;
    }
    Some(FrontmatterSpan {
        yaml: index.span(2).start..index.span(closing).start,
        body_start: index.span_with_end(closing).end,
    })
}

/// The frontmatter that the client removes. The next `---` closes it, even in the middle of a
/// line, and the white space after that goes with it. CR alone does not end its first line.
pub fn as_the_client_reads_it(text: &str) -> Option<FrontmatterSpan> {
    let opened = after_opening_fence(text)?;
    let gap = &opened[..opened.len() - opened.trim_start_matches(is_javascript_space).len()];
    let start = text.len() - opened.len() + gap.rfind('\n')? + 1;
    let end = start + text[start..].find(FENCE)?;
    let body = text[end + FENCE.len()..].trim_start_matches(is_javascript_space);
    Some(FrontmatterSpan { yaml: start..end, body_start: text.len() - body.len() })
}

/// The two halves of a `key: value` line, trimmed.
pub fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim().split_once(':')?;
    let is_word = key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    (is_word && !key.is_empty()).then_some((key, value.trim()))
}

/// Whether the client takes a character for white space. JavaScript counts the byte order mark.
pub fn is_javascript_space(c: char) -> bool {
    c == BYTE_ORDER_MARK || (c.is_whitespace() && c != '\u{85}')
}

fn after_opening_fence(text: &str) -> Option<&str> {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).strip_prefix(FENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_closes_it_in_the_middle_of_a_line_and_a_writer_does_not() {
        let text = "---\nname: a --- b\n---\nBody";
        assert_eq!(&text[as_written(text).unwrap().body_start..], "Body");
        assert_eq!(&text[as_the_client_reads_it(text).unwrap().yaml], "name: a ");
    }

    #[test]
    fn prose_between_two_rules_is_not_written_as_frontmatter() {
        assert_eq!(as_written("---\nSome prose\n---\nBody"), None);
        assert_eq!(as_written("Intro\n\n---\nname: a\n---\n"), None);
        assert!(as_written("\u{feff}---\rname: a\r---\rBody").is_some());
    }
}
