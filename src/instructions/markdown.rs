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
    let (mut kept, mut done, mut depth, mut paragraph_end) = (String::new(), 0, 0, None);
    for (event, block) in Parser::new(&unix).into_offset_iter() {
        let start = unix[..block.start].trim_end_matches(' ').len();
        // Unlike CommonMark, the client's parser lets an indented comment continue a paragraph.
        let continues = paragraph_end == Some(start) && unix[start..].starts_with(' ');
        if depth == 0
            && event == Event::Start(Tag::HtmlBlock)
            && is_comment(&unix[block.clone()])
            && !continues
        {
            let end = unix.len() - unix[block.end..].trim_start_matches('\n').len();
            let rest: String = outside_comments(&unix, start..end).map(|r| &unix[r]).collect();
            kept += &unix[done..start];
            if !rest.chars().all(is_space) {
                kept += &rest;
            }
            done = end;
        }
        if event == Event::End(TagEnd::Paragraph) {
            paragraph_end = Some(block.end);
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    if done == 0 { text.into() } else { (kept + &unix[done..]).into() }
}

fn is_comment(html: &str) -> bool {
    html.trim_start().starts_with("<!--") && html.contains("-->")
}

fn outside_comments(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(within.start);
    std::iter::from_fn(move || {
        let from = next?;
        let comment = text[from..within.end].find("<!--").and_then(|at| {
            let inside = from + at + "<!--".len();
            Some(from + at..inside + text[inside..within.end].find("-->")? + "-->".len())
        });
        next = comment.as_ref().map(|comment| comment.end);
        Some(from..comment.map_or(within.end, |comment| comment.start))
    })
}

/// The stretches of a text in which the client looks for imports.
#[derive(Debug, Default)]
pub struct Prose {
    /// Plain text between pieces of inline markup, within one line.
    pub plain: Vec<Range<usize>>,
    /// Searched as it is written, code spans and all: the text of list items, and whatever shares
    /// a block with a comment.
    pub unparsed: Vec<Range<usize>>,
}

pub fn prose(text: &str) -> Prose {
    let mut prose = Prose::default();
    let mut open: Vec<TagEnd> = Vec::new();
    let mut item_text: Option<Range<usize>> = None;
    for (event, range) in Parser::new(text).into_offset_iter() {
        if let Event::End(_) = event {
            open.pop();
        }
        let inline = match &event {
            Event::Start(tag) => is_inline(tag.to_end()),
            Event::End(tag) => is_inline(*tag),
            _ => event != Event::Rule,
        };
        if !inline {
            prose.unparsed.extend(item_text.take());
        } else if let [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph] = open[..] {
            item_text.get_or_insert(range.clone()).end = range.end;
        }
        match event {
            Event::Start(tag) => {
                if tag == Tag::HtmlBlock && is_comment(&text[range.clone()]) {
                    prose.unparsed.extend(outside_comments(text, range));
                }
                open.push(tag.to_end());
            }
            Event::Text(_) if matches!(open.last(), Some(TagEnd::CodeBlock | TagEnd::Image)) => {}
            Event::Text(_) => match prose.plain.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => prose.plain.push(range),
            },
            _ => {}
        }
    }
    prose
}

fn is_inline(tag: TagEnd) -> bool {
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
