//! `@` words that were meant as imports and that the client does not read as meant.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::frontmatter;
use super::imports::{self, has_text_extension, has_valid_start};
use super::markdown::{self, is_space};
use crate::sys::paths;
use crate::text::line_index::LineIndex;

/// How far past an `@` the end of a file name is looked for.
const MAX_PATH_CHARS: usize = 200;
const MAX_SPACES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Miss {
    /// This character touches the `@`, as in `(@a.md)`.
    Before(char),
    /// This character touches the path, as in `@a.md's`.
    After(char),
    Quoted,
    UnescapedSpace,
    Backslash,
    /// Markdown takes part of the path for emphasis, as in `@src/__init__.py`.
    Emphasis,
    /// The path begins with a character that only `./` can precede, as in `@文档.md`.
    FirstCharacter,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Before(c @ ('(' | '[' | '{' | '<')) => {
                write!(f, "the bracket `{c}` touches the `@`; put a space between them")
            }
            Self::Before(c) => write!(f, "`{c}` touches the `@`; put a space between them"),
            Self::After(c) => write!(f, "`{c}` touches the path; put a space between them"),
            Self::Quoted => write!(f, "the path is in quotes; remove them, and escape any space"),
            Self::UnescapedSpace => write!(f, "a space ends the path; write it as `\\ `"),
            Self::Backslash => write!(f, "a backslash ends the path; use `/`, and no escapes"),
            Self::Emphasis => write!(f, "part of the path is Markdown emphasis; use a list item"),
            Self::FirstCharacter => write!(f, "a path with this first character needs `./`"),
        }
    }
}

/// A guess from the text alone. It is a near miss only if [`Self::target`] exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearMiss {
    pub line: usize,
    /// The bytes of the `@` and the path as written, its quotes included.
    pub span: Range<usize>,
    /// The path that was meant.
    pub path: String,
    pub cause: Miss,
}

impl NearMiss {
    pub fn target(&self, importer: &Path) -> PathBuf {
        paths::resolve(importer.parent().unwrap_or(importer), &self.path)
    }

    /// A spelling that loads, with white space on both sides (and, for emphasis, in a list item).
    pub fn spelling(&self) -> String {
        let start = if has_valid_start(&self.path) { "" } else { "./" };
        format!("@{start}{}", self.path.replace(' ', "\\ "))
    }
}

/// The near misses in the whole text of a file. Code and comments hold none.
pub fn scan(text: &str) -> Vec<NearMiss> {
    if !text.contains('@') {
        return Vec::new();
    }
    let read_as: HashMap<_, _> =
        imports::scan(text).into_iter().map(|import| (import.span.start, import.path)).collect();
    let (offset, lines) = (frontmatter::body_start(text), LineIndex::new(text));
    let plain = markdown::prose(&text[offset..]).plain.into_iter();
    let signs = plain.flat_map(|stretch| {
        let start = offset + stretch.start;
        text[start..offset + stretch.end].match_indices('@').map(move |(at, _)| start + at)
    });
    let near_miss = |at: usize| {
        let read_as = read_as.get(&at);
        if read_as.is_some_and(has_text_extension) {
            return None;
        }
        let (span, path, cause) = diagnose(text, at, read_as.is_some())?;
        Some(NearMiss { line: lines.line_of(at), span, path, cause })
    };
    signs.take(imports::MAX_WORDS).filter_map(near_miss).collect()
}

fn diagnose(text: &str, at: usize, is_import: bool) -> Option<(Range<usize>, String, Miss)> {
    let quote = usize::from(text[at + 1..].starts_with(['"', '\'']));
    let start = at + 1 + quote;
    let written = file_name(&text[start..])?;
    let end = start + written.len();
    let path = written.replace("\\ ", " ").replace("\\_", "_").replace('\\', "/");
    let before = text[..at].chars().next_back().filter(|&c| !is_space(c) && !is_import);
    let cause = match before {
        // An e-mail address, or an `@` that was escaped on purpose.
        Some(c) if c.is_ascii_alphanumeric() || c == '\\' => return None,
        _ if quote == 1 => Miss::Quoted,
        Some(c) if !"*_".contains(c) => Miss::Before(c),
        _ if written.replace("\\ ", "").contains(' ') => Miss::UnescapedSpace,
        _ if written.replace("\\ ", "").contains('\\') => Miss::Backslash,
        _ if !has_valid_start(written) => Miss::FirstCharacter,
        _ if written.contains(['*', '_']) && is_emphasised(written) => Miss::Emphasis,
        Some(c) => Miss::Before(c),
        None => Miss::After(text[end..].chars().next().filter(|&c| !is_space(c))?),
    };
    let closing = usize::from(quote == 1 && text[end..].starts_with(['"', '\'']));
    Some((at..end + closing, path, cause))
}

fn is_emphasised(path: &str) -> bool {
    let word = format!("@{path}");
    imports::scan(&word).first().is_none_or(|import| import.span.end < word.len())
}

/// The shortest start of the line that ends in a known extension.
fn file_name(text: &str) -> Option<&str> {
    let mut spaces = 0;
    let chars = text.char_indices().chain([(text.len(), '\n')]).take(MAX_PATH_CHARS);
    for (at, c) in chars {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric());
        let inside = goes_on(&text[at..]) || ("./-_".contains(c) && goes_on(&text[at + 1..]));
        if !inside && has_text_extension(&text[..at]) {
            return Some(&text[..at]);
        }
        spaces += usize::from(c == ' ');
        if matches!(c, '\n' | '\r' | '@' | '`') || spaces > MAX_SPACES || (at == 0 && c == ' ') {
            break;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_near_miss_has_its_cause_and_a_spelling_that_loads() {
        for (text, cause, spelling) in [
            ("see (@a.md)", Miss::Before('('), "@a.md"),
            ("见：@docs/a.md", Miss::Before('：'), "@docs/a.md"),
            ("@a.md's rules", Miss::After('\''), "@a.md"),
            ("see @package.json, then", Miss::After(','), "@package.json"),
            ("@a.md。", Miss::After('。'), "@a.md"),
            ("@\"my docs/a.md\"", Miss::Quoted, "@my\\ docs/a.md"),
            ("@my docs/a.test.md now", Miss::UnescapedSpace, "@my\\ docs/a.test.md"),
            ("@docs\\a.md", Miss::Backslash, "@docs/a.md"),
            ("@src/__init__.py", Miss::Emphasis, "@src/__init__.py"),
            ("@文档.md", Miss::FirstCharacter, "@./文档.md"),
        ] {
            let [miss] = &scan(text)[..] else { panic!("not one near miss in {text}") };
            assert_eq!((miss.cause, miss.spelling().as_str()), (cause, spelling), "{text}");
            let importer = Path::new("/r/CLAUDE.md");
            let respelled = &imports::scan(&format!("- {spelling}"))[0];
            assert_eq!(respelled.target(importer), miss.target(importer));
        }
    }

    #[test]
    fn imports_addresses_and_code_are_no_near_misses() {
        for text in ["@a.md, **@b.md**", "me@a.md", "\\@a.md", "`(@a.md)`", "Ask @alice or @org/x"]
        {
            assert_eq!(scan(text), [], "{text}");
        }
    }
}
