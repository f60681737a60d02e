//! Files inside a hook's additional context, as the guard writes them and as the client does.

use std::path::Path;

use crate::sys::paths;

/// The client cuts one hook's context at this many UTF-16 units.
pub const MAX_UNITS: usize = 10_000;

const HEADING: &str = "Contents of ";
const GUARD_NOTE: &str = " (project instructions, sent by inctx, bytes: ";
const HEADING_END: &str = "):\n\n";

/// One file for the guard to send. The length tells the reader where the text ends, whatever it holds.
pub fn guard_file(path: &str, text: &str) -> String {
    let text = text.trim();
    format!("{HEADING}{path}{GUARD_NOTE}{}{HEADING_END}{text}", text.len())
}

/// The paths and texts of the [`guard_file`]s in a context.
pub fn guard_files(mut context: &str) -> Vec<(&str, &str)> {
    let next = || {
        let (before, rest) = context.split_once(GUARD_NOTE)?;
        let path = before.rsplit('\n').next()?.strip_prefix(HEADING)?;
        let (length, rest) = rest.split_once(HEADING_END)?;
        let (text, rest) = rest.split_at_checked(length.parse().ok()?)?;
        context = rest;
        Some((path, text))
    };
    std::iter::from_fn(next).collect()
}

/// The nested `AGENTS.md` files and their imports, which the client sends through a hook of its own.
pub fn client_files(context: &str) -> Vec<(&str, &str)> {
    if heading_at(context).is_some() { headed_files(context) } else { Vec::new() }
}

/// The path and the text of each file that stands in a text under the client's usual heading.
pub fn headed_files(text: &str) -> Vec<(&str, &str)> {
    let text = text.trim_end().strip_suffix("</system-reminder>").unwrap_or(text);
    let mut files: Vec<(&str, &str)> = Vec::new();
    let mut body_start = 0;
    for (start, _) in text.match_indices(HEADING) {
        let before = &text[..start];
        let begins_block = before.is_empty()
            || ["\n\n", "<system-reminder>\n"].iter().any(|end| before.ends_with(end));
        if !begins_block {
            continue;
        }
        let Some((path, body)) = heading_at(&text[start..]) else { continue };
        if let Some((_, last_body)) = files.last_mut() {
            *last_body = &text[body_start..start];
        }
        body_start = text.len() - body.len();
        files.push((path, body));
    }
    files
}

/// The path in the heading with which a text begins, and all that follows the heading.
fn heading_at(text: &str) -> Option<(&str, &str)> {
    let (line, rest) = text.strip_prefix(HEADING)?.split_once('\n')?;
    let mut path = line.strip_suffix(':')?;
    // A launch file's heading ends in a remark on whose it is.
    if path.ends_with(')') {
        path = path.rsplit_once(" (")?.0;
    }
    let is_absolute = Path::new(path).is_absolute() || paths::is_of_another_system(path);
    if is_absolute { Some((path, rest.strip_prefix('\n')?)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guards_files_are_read_back_even_when_one_quotes_another() {
        let quoting = guard_file("/c", "inner");
        let context =
            format!("Note.\n\n{}\n\n{}", guard_file("/a b", &quoting), guard_file("/é", "é\n"));
        assert_eq!(guard_files(&context), [("/a b", quoting.as_str()), ("/é", "é")]);
    }

    #[cfg(unix)]
    #[test]
    fn another_hooks_text_is_no_file() {
        assert_eq!(client_files("Contents of /a/AGENTS.md:\n\nx\n"), [("/a/AGENTS.md", "x\n")]);
        assert_eq!(client_files("Contents of the cart:\n\nx"), []);
        assert_eq!(client_files("See\n\nContents of /a:\n\nx"), []);
    }
}
