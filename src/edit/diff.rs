//! Unified diffs. The same input always gives the same diff, because an action's id covers it.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::splice::{Splice, spliced_part};
use crate::text::line_index::LineIndex;
use crate::ui::term::printable_lines;

/// Comparing can take the product of the two lengths, so past this many pairs of lines the part
/// that differs is shown as replaced.
const MOST_PAIRS: usize = 4_000_000;

/// The diff of one file. `old` is `None` for a new file, and `new` for a deleted one.
pub fn of_file(name: &str, old: Option<&str>, new: Option<&str>) -> String {
    let mut diff = header(old.and(Some(name)), new.and(Some(name)));
    let old_lines: Vec<_> = old.unwrap_or_default().lines().collect();
    let new_lines: Vec<_> = new.unwrap_or_default().lines().collect();

    let same_start = old_lines.iter().zip(&new_lines).take_while(|(old, new)| old == new).count();
    let (old_rest, new_rest) = (&old_lines[same_start..], &new_lines[same_start..]);
    let from_the_end = old_rest.iter().rev().zip(new_rest.iter().rev());
    let same_end = from_the_end.take_while(|(old, new)| old == new).count();
    let removed = &old_rest[..old_rest.len() - same_end];
    let added = &new_rest[..new_rest.len() - same_end];
    if removed.len().saturating_mul(added.len()) > MOST_PAIRS {
        push_hunk(&mut diff, same_start + 1, removed, same_start + 1, added);
        return diff;
    }
    let (old_text, new_text) = (with_line_ends(&old_lines), with_line_ends(&new_lines));
    let compared = similar::TextDiff::from_lines(&old_text, &new_text);
    diff + &compared.unified_diff().context_radius(2).to_string()
}

/// The diff of splices that are in order, replace at least a byte each and do not overlap.
///
/// It shows no context, and its time grows with the splices and not with the text.
pub fn of_splices(name: &str, text: &str, lines: &LineIndex, splices: &[Splice]) -> String {
    let mut diff = header(Some(name), Some(name));
    let mut growth = 0;
    let hunks = splices.chunk_by(|first, second| {
        lines.line_of(second.bytes.start) <= lines.line_of(first.bytes.end - 1) + 1
    });
    for hunk in hunks {
        let first = lines.line_of(hunk[0].bytes.start);
        let last = lines.line_of(hunk[hunk.len() - 1].bytes.end - 1);
        let bytes = lines.span(first).start..lines.span_with_end(last).end;
        let new_text = spliced_part(text, bytes.clone(), hunk);
        let removed: Vec<_> = text[bytes].lines().collect();
        let added: Vec<_> = new_text.lines().collect();
        // A hunk that adds nothing is numbered by the line before it.
        let new_first = (first - usize::from(added.is_empty())).saturating_add_signed(growth);
        push_hunk(&mut diff, first, &removed, new_first, &added);
        growth += added.len() as isize - removed.len() as isize;
    }
    diff
}

/// Prints a diff in colour, with whatever a terminal would act on made harmless.
pub fn show(out: &mut dyn Write, diff: &str) -> io::Result<()> {
    for line in printable_lines(diff).lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}

fn header(old: Option<&str>, new: Option<&str>) -> String {
    format!("--- {}\n+++ {}\n", old.unwrap_or("/dev/null"), new.unwrap_or("/dev/null"))
}

fn push_hunk(
    diff: &mut String,
    old_first: usize,
    removed: &[&str],
    new_first: usize,
    added: &[&str],
) {
    *diff += &format!("@@ -{old_first},{} +{new_first},{} @@\n", removed.len(), added.len());
    diff.extend(removed.iter().map(|line| format!("-{line}\n")));
    diff.extend(added.iter().map(|line| format!("+{line}\n")));
}

/// Ends every line alike, so that a missing last line end or a CR does not count as a change.
fn with_line_ends(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [*line, "\n"]).collect()
}
