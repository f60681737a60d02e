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

/// The end of a file name is looked for within this many characters and spaces after an `@`.
const MAX_PATH_CHARS: usize = 200;
const MAX_SPACES: usize = 4;

const QUOTES: [char; 2] = ['"', '\''];
const EMPHASIS_MARKS: [char; 2] = ['*', '_'];

/// What is wrong with the spelling of an import.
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

/// An `@` word that looks like a misspelled import. That is a guess from the text alone, so it
/// counts only if [`Self::target`] exists.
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
    /// The file that was meant. `importer` is the real path of the file that holds the word.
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
    let lines = LineIndex::new(text);
    let mut misses = Vec::new();
    for at in at_signs(text).take(imports::MAX_WORDS) {
        let import = read_as.get(&at);
        let is_read_as_meant = import.is_some_and(has_text_extension);
        if !is_read_as_meant {
            misses.extend(diagnose(text, at, lines.line_of(at), import.is_some()));
        }
    }
    misses
}

/// The offset of each `@` in the plain text of a file.
fn at_signs(text: &str) -> impl Iterator<Item = usize> {
    let body_start = frontmatter::body_start(text);
    let plain = markdown::searched_stretches(&text[body_start..]).plain;
    plain.into_iter().flat_map(move |stretch| {
        let start = body_start + stretch.start;
        let signs = text[start..body_start + stretch.end].match_indices('@');
        signs.map(move |(within, _)| start + within)
    })
}

/// What is wrong with the word whose `@` is at `at`, if a file name follows it. `is_import` says
/// that the client does read an import there, though of another path.
fn diagnose(text: &str, at: usize, line: usize, is_import: bool) -> Option<NearMiss> {
    let is_quoted = text[at + 1..].starts_with(QUOTES);
    let start = if is_quoted { at + 2 } else { at + 1 };
    let written = file_name(&text[start..])?;
    let mut end = start + written.len();
    // The character before the `@` is no obstacle if the client has read an import anyway.
    let before = if is_import { None } else { unless_space(text[..at].chars().next_back()) };
    // This is an e-mail address, or an `@` that was escaped on purpose.
    if before.is_some_and(|c| c.is_ascii_alphanumeric() || c == '\\') {
        return None;
    }
    let cause = if is_quoted {
        Miss::Quoted
    } else {
        unquoted_fault(before, written, unless_space(text[end..].chars().next()))?
    };
    if is_quoted && text[end..].starts_with(QUOTES) {
        end += 1;
    }
    let path = written.replace("\\ ", " ").replace("\\_", "_").replace('\\', "/");
    Some(NearMiss { line, span: at..end, path, cause })
}

/// The first fault of a path as it is written, or of the characters that touch it.
fn unquoted_fault(before: Option<char>, written: &str, after: Option<char>) -> Option<Miss> {
    let without_escaped_spaces = written.replace("\\ ", "");
    // A mark of emphasis before the `@` is often harmless, so any other fault is named first.
    if let Some(c) = before
        && !EMPHASIS_MARKS.contains(&c)
    {
        Some(Miss::Before(c))
    } else if without_escaped_spaces.contains(' ') {
        Some(Miss::UnescapedSpace)
    } else if without_escaped_spaces.contains('\\') {
        Some(Miss::Backslash)
    } else if !has_valid_start(written) {
        Some(Miss::FirstCharacter)
    } else if written.contains(EMPHASIS_MARKS) && is_emphasised(written) {
        Some(Miss::Emphasis)
    } else {
        before.map(Miss::Before).or(after.map(Miss::After))
    }
}

fn unless_space(c: Option<char>) -> Option<char> {
    c.filter(|&c| !is_space(c))
}

/// Whether Markdown would cut this path short even if it stood alone.
fn is_emphasised(path: &str) -> bool {
    let word = format!("@{path}");
    imports::scan(&word).first().is_none_or(|import| import.span.end < word.len())
}

/// The shortest start of the line that ends in a known extension.
fn file_name(text: &str) -> Option<&str> {
    let mut spaces = 0;
    // The end of the text counts as the end of a line.
    let chars = text.char_indices().chain([(text.len(), '\n')]);
    for (at, c) in chars.take(MAX_PATH_CHARS) {
        if !continues_a_name(&text[at..]) && has_text_extension(&text[..at]) {
            return Some(&text[..at]);
        }
        if c == ' ' {
            spaces += 1;
        }
        if matches!(c, '\n' | '\r' | '@' | '`') || spaces > MAX_SPACES || (at == 0 && c == ' ') {
            break;
        }
    }
    None
}

/// Whether `rest` carries a file name on, as `x` and `.md` do after `a.ts`, and a full stop does not.
fn continues_a_name(rest: &str) -> bool {
    let after_separator = rest.strip_prefix(['.', '/', '-', '_']).unwrap_or(rest);
    after_separator.starts_with(|c: char| c.is_ascii_alphanumeric())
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
