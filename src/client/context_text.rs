//! Files inside a hook's additional context, as the guard writes them and as the client does.

use std::path::Path;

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
    let mut headings = Vec::new();
    for (start, _) in context.match_indices(HEADING) {
        let begins_block = start == 0 || context[..start].ends_with("\n\n");
        if begins_block
            && let Some((path, _)) = context[start + HEADING.len()..].split_once(":\n\n")
            && !path.contains('\n')
            && Path::new(path).is_absolute()
        {
            headings.push((start, path));
        }
    }
    // The client's own context begins with a file. Any other is the text of somebody's hook.
    if !matches!(headings.first(), Some((0, _))) {
        return Vec::new();
    }
    let mut files = Vec::new();
    for (at, &(start, path)) in headings.iter().enumerate() {
        let end = headings.get(at + 1).map_or(context.len(), |(next, _)| *next);
        let text = context[start..end].split_once(":\n\n").map_or("", |(_, text)| text);
        files.push((path, text));
    }
    files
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
