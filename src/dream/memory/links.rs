//! The ways in which a note names another.
//!
//! The shared Markdown model does not serve here. It knows no wiki links, and it rejects the spaces
//! that people leave in a target, which Claude follows all the same.

use std::ops::Range;

use super::outline::{Outline, Role};

const LONGEST_TARGET: usize = 512;

/// How a link is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkStyle {
    /// `[label](target)`
    Markdown,
    /// `[[name]]`
    Wiki,
    /// `name.md` in running text, or `` `some-name` ``. It is a link only if there is such a note.
    Mention,
}

/// Something in a text that may lead to a note.
#[derive(Debug)]
pub struct NoteLink {
    pub line: usize,
    pub span: Range<usize>,
    pub label: String,
    /// The target without its anchor and its percent escapes.
    pub target: String,
    pub style: LinkStyle,
}

/// Every link outside code blocks, in order.
pub fn scan(text: &str, outline: &Outline) -> Vec<NoteLink> {
    let mut links = Vec::new();
    for line in (0..outline.roles.len()).filter(|line| outline.roles[*line] != Role::Code) {
        let bytes = outline.span(line);
        let mut scanned_to = bytes.start;
        for link in bracketed_links(text, outline, line) {
            links.extend(mentions(text, scanned_to..link.span.start, line));
            scanned_to = link.span.end;
            links.push(link);
        }
        links.extend(mentions(text, scanned_to..bytes.end, line));
    }
    links
}

/// The Markdown links and wiki links of one line.
fn bracketed_links(text: &str, outline: &Outline, line: usize) -> Vec<NoteLink> {
    let Range { start, end } = outline.span(line);
    let mut links: Vec<NoteLink> = Vec::new();
    let mut open_brackets = Vec::new();
    for (offset, bracket) in text[start..end].match_indices(['[', ']']) {
        let at = start + offset;
        if links.last().is_some_and(|last| at < last.span.end) || outline.is_code(at) {
            continue;
        }
        if bracket == "[" {
            open_brackets.push(at);
            continue;
        }
        let Some(open) = open_brackets.pop() else { continue };
        let inner = &text[open + 1..at];
        let rest = &text[at + 1..end];
        if let Some(written) = in_parentheses(rest) {
            let span = open..at + "](".len() + written.len() + ")".len();
            let target = markdown_target(written);
            links.push(NoteLink {
                line,
                span,
                label: inner.into(),
                target,
                style: LinkStyle::Markdown,
            });
            open_brackets.clear();
        } else if rest.starts_with(']')
            && open_brackets.last().is_some_and(|outer| outer + 1 == open)
        {
            let (target, label) = inner.split_once('|').unwrap_or((inner, inner));
            let target = target.split('#').next().unwrap_or_default().trim().to_owned();
            let span = open - 1..at + "]]".len();
            links.push(NoteLink {
                line,
                span,
                label: label.into(),
                target,
                style: LinkStyle::Wiki,
            });
            open_brackets.clear();
        }
    }
    links
}

/// What stands inside the balanced parentheses that `text` starts with.
fn in_parentheses(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 1;
    for (at, byte) in inside.bytes().take(LONGEST_TARGET).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(&inside[..at]),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The path in `<a b.md>`, `a.md "title"`, `a.md#anchor` or `a%20b.md`.
fn markdown_target(written: &str) -> String {
    let written = written.trim();
    let path = match written.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((path, _)) => path,
        None => written.split(" \"").next().unwrap_or_default(),
    };
    let path = path.find(".md#").map_or(path, |at| &path[..at + ".md".len()]);
    percent_decoded(path).unwrap_or_else(|| path.to_owned())
}

fn percent_decoded(path: &str) -> Option<String> {
    let mut pieces = path.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        if let Some(byte) = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            bytes.push(byte);
            bytes.extend(piece[2..].bytes());
        } else {
            bytes.push(b'%');
            bytes.extend(piece.bytes());
        }
    }
    String::from_utf8(bytes).ok()
}

/// The words in some bytes that could be the name of a note.
fn mentions(text: &str, bytes: Range<usize>, line: usize) -> Vec<NoteLink> {
    let mut links = Vec::new();
    let mut start = bytes.start;
    for piece in text[bytes].split_inclusive(ends_a_name) {
        let word = piece.trim_end_matches(ends_a_name).trim_end_matches('.');
        let span = start..start + word.len();
        start += piece.len();
        let is_in_backticks =
            text[..span.start].ends_with('`') && text[span.end..].starts_with('`');
        if word.ends_with(".md") || is_in_backticks && word.contains(['-', '_']) {
            links.push(NoteLink {
                line,
                span,
                label: word.into(),
                target: word.into(),
                style: LinkStyle::Mention,
            });
        }
    }
    links
}

fn ends_a_name(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.' | '/' | '~')
}

/// A Markdown link to the note called `to`, as it has to be written in the note called `from`.
pub fn markdown(label: &str, from: &str, to: &str) -> String {
    let mut target = "../".repeat(from.matches('/').count());
    for c in to.chars() {
        match c {
            '%' | ' ' | '(' | ')' | '<' | '>' | '`' | '#' => target += &format!("%{:02X}", c as u8),
            _ => target.push(c),
        }
    }
    format!("[{label}]({target})")
}
