//! The text of one file as the client sends it.

use std::io;
use std::path::Path;

use super::frontmatter;
use super::kind::Kind;
use super::markdown::{self, is_space};
use crate::sys::read;

/// The client passes over a larger file.
pub const MAX_FILE_BYTES: u64 = 4 * read::MIB;

/// The client sends at most this many lines of `MEMORY.md`.
pub const MEMORY_MAX_LINES: usize = 200;
/// It also cuts that file at this length, in UTF-16 units like every length of the client's.
pub const MEMORY_MAX_UNITS: usize = 25_000;

/// How the notes begin that the client puts after a file that it has cut.
const CUT_NOTES: [&str; 2] = ["\n\n> WARNING: MEMORY.md is ", "\n\n> Only the start of this file"];

/// The model's context window, on which the cut of an on-demand file depends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ContextWindow {
    #[default]
    Million,
    Standard,
}

impl ContextWindow {
    /// The size of the window in tokens.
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

/// When a file loads, which decides where it is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// No launch file is cut, except `MEMORY.md`.
    Launch,
    OnDemand(ContextWindow),
}

/// What the client sends of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    /// The text without frontmatter and comments, cut where the client cuts. It lacks the note that
    /// the client adds to a cut file, which [`without_cut_note`] takes off a transcript's copy.
    pub text: String,
    pub cut: bool,
}

impl Sent {
    fn start_of(whole: &str, kept: &str) -> Self {
        Self { text: kept.to_owned(), cut: kept.len() < whole.len() }
    }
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

/// Trims and cuts a file's [`body`] as the client does.
pub fn shape(body: &str, kind: Kind, when: When) -> Sent {
    let trimmed = body.trim_matches(is_space);
    if kind == Kind::Memory {
        return Sent::start_of(trimmed, memory_start(trimmed));
    }
    match when {
        // The client does not trim a file that it loads on demand.
        When::OnDemand(window) if !trimmed.is_empty() => {
            Sent::start_of(body, start_within(body, window.max_units()))
        }
        _ => Sent::start_of(trimmed, trimmed),
    }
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
    let lost = &whole[kept.len()..];
    // A cut falls inside a line only when the very first line is too long.
    let is_cut_inside_a_line = !lost.is_empty() && !lost.starts_with('\n');
    let loaded_lines =
        if is_cut_inside_a_line || kept.is_empty() { 0 } else { kept.split('\n').count() };
    let first_lost_line =
        if lost.is_empty() { None } else { Some(line_in_file(text, whole, loaded_lines)) };
    MemoryFit {
        lines: whole.lines().count(),
        units: whole.encode_utf16().count(),
        loaded_lines,
        first_lost_line,
    }
}

/// The number in `file` of the line that has `index` in its `body`. The body is the file less some
/// lines and comments, so each of its lines is found in the next line of the file that holds it.
fn line_in_file(file: &str, body: &str, index: usize) -> usize {
    let body_start = frontmatter::body_start(file);
    let first_number = file[..body_start].matches('\n').count() + 1;
    let mut numbered = file[body_start..].lines().zip(first_number..);
    let mut found = 1;
    for wanted in body.lines().take(index + 1) {
        let wanted = wanted.trim_matches(is_space);
        if let Some((_, number)) = numbered.find(|(line, _)| line.contains(wanted)) {
            found = number;
        }
    }
    found
}

/// The part of a `MEMORY.md` that is within both of its limits.
fn memory_start(text: &str) -> &str {
    let last_line_end = text.match_indices('\n').nth(MEMORY_MAX_LINES - 1);
    let within_lines = last_line_end.map_or(text, |(at, _)| &text[..at]);
    start_within(within_lines, MEMORY_MAX_UNITS)
}

/// At most `max_units` UTF-16 units of a text, up to a line end if there is one.
fn start_within(text: &str, max_units: usize) -> &str {
    // No text has more units than bytes.
    if text.len() <= max_units {
        return text;
    }
    let mut units = 0;
    for (at, c) in text.char_indices() {
        units += c.len_utf16();
        if units > max_units {
            return match memchr::memrchr(b'\n', &text.as_bytes()[..=at]) {
                Some(line_end) if line_end > 0 => &text[..line_end],
                _ => &text[..at],
            };
        }
    }
    text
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
        assert_eq!(lines(When::OnDemand(ContextWindow::Million)), 5172);
        assert_eq!(lines(When::OnDemand(ContextWindow::Standard)), 1379);
    }

    #[test]
    fn the_note_after_a_cut_comes_off() {
        assert_eq!(without_cut_note(&format!("a\n\nb{}…", CUT_NOTES[0])), ("a\n\nb", true));
        assert_eq!(without_cut_note("a\n\n> b"), ("a\n\n> b", false));
    }
}
