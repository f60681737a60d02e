//! Markdown as the client parses it: CommonMark, with no tables or strikethrough.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

pub use crate::text::frontmatter::is_javascript_space as is_space;

/// Removes the HTML comments that begin a top-level block. Others stay, as the client leaves them.
pub fn strip_comments(text: &str) -> Cow<'_, str> {
    if !text.contains("<!--") {
        return text.into();
    }
    // The client rebuilds such a file from its parser's tokens, whose line ends are all `\n`.
    let unix = text.replace("\r\n", "\n").replace('\r', "\n");
    let blocks = comment_blocks(&unix);
    if blocks.is_empty() {
        return text.into();
    }
    let mut kept = String::new();
    let mut copied_through = 0;
    for block in blocks {
        kept += &unix[copied_through..block.start];
        copied_through = block.end;
        let rest: String =
            outside_comments(&unix, block).into_iter().map(|span| &unix[span]).collect();
        if !rest.chars().all(is_space) {
            kept += &rest;
        }
    }
    kept += &unix[copied_through..];
    kept.into()
}

/// The top-level blocks that begin with a comment, each with its indent and the empty lines after it.
fn comment_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut depth = 0;
    let mut paragraph_end = None;
    for (event, span) in Parser::new(text).into_offset_iter() {
        if depth == 0 && event == Event::Start(Tag::HtmlBlock) && is_comment(&text[span.clone()]) {
            let start = text[..span.start].trim_end_matches(' ').len();
            let end = text.len() - text[span.end..].trim_start_matches('\n').len();
            // Unlike CommonMark, the client's parser lets an indented comment continue a paragraph.
            let continues_paragraph =
                paragraph_end == Some(start) && text[start..].starts_with(' ');
            if !continues_paragraph {
                blocks.push(start..end);
            }
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(tag) => {
                depth -= 1;
                if tag == TagEnd::Paragraph {
                    paragraph_end = Some(span.end);
                }
            }
            _ => {}
        }
    }
    blocks
}

fn is_comment(html: &str) -> bool {
    html.trim_start().starts_with("<!--") && html.contains("-->")
}

/// The parts of a block before, between and after its closed comments.
fn outside_comments(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut from = block.start;
    while let Some((before, comment)) = text[from..block.end].split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        parts.push(from..from + before.len());
        from = block.end - after.len();
    }
    parts.push(from..block.end);
    parts
}

/// The stretches of a text in which the client looks for imports.
#[derive(Debug, Default)]
pub struct SearchedStretches {
    /// Plain text between pieces of inline markup, within one line.
    pub plain: Vec<Range<usize>>,
    /// These are searched as they are written, code spans and all: the text of list items, and
    /// whatever shares a block with a comment.
    pub unparsed: Vec<Range<usize>>,
}

/// Finds the stretches of a text without frontmatter that the client searches.
pub fn searched_stretches(text: &str) -> SearchedStretches {
    let mut stretches = SearchedStretches::default();
    let mut open_tags: Vec<TagEnd> = Vec::new();
    // The inline text of the current list item, as far as it has come.
    let mut item_text: Option<Range<usize>> = None;
    for (event, span) in Parser::new(text).into_offset_iter() {
        if let Event::End(_) = event {
            open_tags.pop();
        }
        let is_in_item =
            matches!(open_tags[..], [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph]);
        if !is_inline(&event) {
            stretches.unparsed.extend(item_text.take());
        } else if is_in_item {
            let start = item_text.map_or(span.start, |so_far| so_far.start);
            item_text = Some(start..span.end);
        }
        match event {
            Event::Start(tag) => {
                if tag == Tag::HtmlBlock && is_comment(&text[span.clone()]) {
                    stretches.unparsed.extend(outside_comments(text, span));
                }
                open_tags.push(tag.to_end());
            }
            Event::Text(_)
                if matches!(open_tags.last(), Some(TagEnd::CodeBlock | TagEnd::Image)) => {}
            // The parser gives one stretch of text in several pieces, which are joined again.
            Event::Text(_) => match stretches.plain.last_mut() {
                Some(last) if last.end == span.start => last.end = span.end,
                _ => stretches.plain.push(span),
            },
            _ => {}
        }
    }
    stretches
}

/// Whether an event lies within a line of text, and does not begin or end a block.
fn is_inline(event: &Event) -> bool {
    let tag = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        Event::Rule => return false,
        _ => return true,
    };
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_that_begins_a_block_goes_with_the_blank_lines_after_it() {
        for (written, sent) in [
            ("a\n<!-- c -->\nb", "a\nb"),
            ("<!-- c --> rest\nnext", " rest\nnext"),
            ("a\r\n\r\n<!-- c -->\r\n\r\nb\r\n", "a\n\nb\n"),
            ("a\n\n  <!-- c\n\nd -->  \n\n\n\nb", "a\n\nb"),
            ("<!-- a --> x <!-- b\nc -->\nd", " x <!-- b\nc -->\nd"),
            ("- a\n<!-- c -->\n- b", "- a\n- b"),
            ("<!-- c -->\n  \n \nb", "  \n \nb"),
        ] {
            assert_eq!(strip_comments(written), sent, "{written:?}");
        }
    }

    #[test]
    fn every_other_comment_is_sent() {
        for text in [
            "a <!-- c -->\r\nb",
            "- a\n  <!-- c -->\n- b",
            "a\n  <!-- c -->\nb",
            "> <!-- c -->\n> q",
            "a\n\n<!-- open\n\nb",
            "<div>\n<!-- c -->\n</div>",
            "\u{feff}<!-- c -->\nb",
            "```\n<!-- c -->\n```\n\n    <!-- d -->\n",
        ] {
            assert_eq!(strip_comments(text), text);
        }
    }
}
