//! The text of one file as the client sends it.

use std::io;
use std::path::Path;

use super::frontmatter;
use super::kind::Kind;
use super::markdown::{self, is_space};
use crate::sys::read;

/// The client passes over a larger file.
pub const MAX_FILE_BYTES: u64 = 4 * read::MIB;

pub const MEMORY_MAX_LINES: usize = 200;
/// In UTF-16 units, like every length of the client's.
pub const MEMORY_MAX_UNITS: usize = 25_000;

/// How the notes begin that the client puts after a file that it has cut.
const CUT_NOTES: [&str; 2] = ["\n\n> WARNING: MEMORY.md is ", "\n\n> Only the start of this file"];

/// The model's context window, on which the cut of an on-demand file depends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Window {
    #[default]
    Million,
    Standard,
}

impl Window {
    pub(super) fn tokens(self) -> u32 {
        match self {
            Self::Million => 1_000_000,
            Self::Standard => 200_000,
        }
    }

    fn max_units(self) -> usize {
        match self {
            Self::Million => 150_000,
            Self::Standard => 40_000,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Never cut, but for `MEMORY.md`.
    Launch,
    OnDemand(Window),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    /// Without frontmatter and comments, and cut where the client cuts. The note that the client
    /// adds to a cut file is left out; [`without_cut_note`] takes it off a transcript's copy.
    pub text: String,
    pub cut: bool,
}

/// What the client would send of one file now. An empty text is not sent at all.
pub fn read(path: &Path, kind: Kind, when: When) -> io::Result<Sent> {
    let bytes = read::bytes(path, MAX_FILE_BYTES)?;
    Ok(shape(&body(&String::from_utf8_lossy(&bytes)), kind, when))
}

/// A file's whole text without its frontmatter and comments.
pub fn body(text: &str) -> String {
    markdown::strip_comments(&text[frontmatter::body_start(text)..]).into_owned()
}

pub(super) fn shape(body: &str, kind: Kind, when: When) -> Sent {
    let trimmed = body.trim_matches(is_space);
    let (whole, kept) = match when {
        _ if kind == Kind::Memory => (trimmed, memory_start(trimmed)),
        When::OnDemand(window) if !trimmed.is_empty() => (body, start(body, window.max_units())),
        _ => (trimmed, trimmed),
    };
    Sent { text: kept.to_owned(), cut: kept.len() < whole.len() }
}

/// A transcript's copy of a file without the client's closing note, and whether it had one.
pub fn without_cut_note(content: &str) -> (&str, bool) {
    let last_paragraph = content.rfind("\n\n").unwrap_or(content.len());
    let (text, rest) = content.split_at(last_paragraph);
    if CUT_NOTES.iter().any(|note| rest.starts_with(note)) {
        (text, true)
    } else {
        (content, false)
    }
}

/// How much of a `MEMORY.md` loads. Frontmatter, comments and blank ends do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryFit {
    pub lines: usize,
    pub units: usize,
    /// The lines that load whole.
    pub loaded_lines: usize,
    /// The first line of the file itself that does not load whole, counted from 1.
    pub first_lost_line: Option<usize>,
}

/// Applies the caps to the whole text of a `MEMORY.md`.
pub fn memory_fit(text: &str) -> MemoryFit {
    let body = body(text);
    let whole = body.trim_matches(is_space);
    let kept = memory_start(whole);
    let mid_line = kept.len() < whole.len() && !whole[kept.len()..].starts_with('\n');
    let loaded_lines = if mid_line || kept.is_empty() { 0 } else { kept.split('\n').count() };
    let first_lost_line = (kept.len() < whole.len()).then(|| {
        // What is sent is the file less some lines, so each line is the next one like it.
        let offset = frontmatter::body_start(text);
        let mut own = text[offset..].lines().zip(text[..offset].matches('\n').count() + 1..);
        let places = whole.lines().take(loaded_lines + 1).filter_map(|sent| {
            let sent = sent.trim_matches(is_space);
            own.find(|(line, _)| line.contains(sent)).map(|(_, number)| number)
        });
        places.last().unwrap_or(1)
    });
    let (lines, units) = (whole.lines().count(), whole.encode_utf16().count());
    MemoryFit { lines, units, loaded_lines, first_lost_line }
}

fn memory_start(text: &str) -> &str {
    let end = text.match_indices('\n').nth(MEMORY_MAX_LINES - 1).map_or(text.len(), |(at, _)| at);
    start(&text[..end], MEMORY_MAX_UNITS)
}

/// At most `max_units` of a text, up to a line end if there is one.
fn start(text: &str, max_units: usize) -> &str {
    if text.len() <= max_units {
        return text;
    }
    let mut units = 0;
    let overflows = |c: char| {
        units += c.len_utf16();
        units > max_units
    };
    let Some(limit) = text.find(overflows) else { return text };
    let line_end = memchr::memrchr(b'\n', &text.as_bytes()[..=limit]).filter(|&at| at > 0);
    &text[..line_end.unwrap_or(limit)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memory_cap_counts_utf16_units_and_cuts_at_a_line_end() {
        let fit = |c: &str| memory_fit(&(c.repeat(100) + "\n").repeat(150));
        assert_eq!((fit("中").loaded_lines, fit("中").first_lost_line), (150, None));
        assert_eq!((fit("😀").loaded_lines, fit("😀").first_lost_line), (124, Some(125)));
        assert_eq!(memory_fit(&"x".repeat(30_000)).first_lost_line, Some(1));
    }

    #[test]
    fn frontmatter_and_comments_use_none_of_the_200_lines() {
        let entries = |count| (0..count).map(|n| format!("- entry {n}\r\n")).collect::<String>();
        let fit = |count| memory_fit(&format!("---\na: b\n---\n<!-- c -->\n\n{}", entries(count)));
        assert_eq!(fit(200).first_lost_line, None);
        assert_eq!((fit(201).loaded_lines, fit(201).first_lost_line), (200, Some(206)));
    }

    #[test]
    fn only_a_file_loaded_on_demand_is_cut() {
        let body = "0123456789 abcdefghi xxxxxxx\n".repeat(6000);
        let lines = |when| shape(&body, Kind::ClaudeMd, when).text.lines().count();
        assert_eq!(lines(When::Launch), 6000);
        assert_eq!(lines(When::OnDemand(Window::Million)), 5172);
        assert_eq!(lines(When::OnDemand(Window::Standard)), 1379);
    }

    #[test]
    fn the_note_after_a_cut_comes_off() {
        assert_eq!(without_cut_note(&format!("a\n\nb{}…", CUT_NOTES[0])), ("a\n\nb", true));
        assert_eq!(without_cut_note("a\n\n> b"), ("a\n\n> b", false));
    }
}
