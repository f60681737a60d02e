//! Which `@` words of a file are imports.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::frontmatter;
use super::markdown::{self, is_space};
use crate::sys::paths;
use crate::text::line_index::LineIndex;

/// An import of an import of … loads this far from the file that the client found by itself.
pub const MAX_HOPS: usize = 4;

/// Only so many `@` words of one file are looked at.
pub(super) const MAX_WORDS: usize = 10_000;

/// What recent clients take off the end of an import, if a Markdown file's name is left.
const CLOSING_PUNCTUATION: [char; 9] = [',', '.', ';', ':', '!', '?', ')', ']', '}'];

/// Each was seen to load. `mdx`, `mdc`, `markdown`, `jsonc`, `tf` and `prisma` were seen not to.
const EXTENSIONS: &str = "md adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd \
    conf config cpp cs css csv cts cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish \
    for go gql gradle graphql h hbs hpp hrl hs htm html hxx ini jade java js json jsx kt kts \
    latex less lhs lock log lua make makefile mjs ml mli mts org patch php pl pm properties \
    proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text \
    toml ts tsx txt vue xml yaml yml zsh";

/// The place of an `@` word: a file, and a line that is counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Site {
    #[serde(serialize_with = "crate::sys::paths::serialize")]
    pub file: PathBuf,
    pub line: usize,
}

/// An `@` word that the client reads as an import.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// Counted from 1, frontmatter included.
    pub line: usize,
    /// The bytes of the `@` and the path as written, without an anchor or closing punctuation.
    pub span: Range<usize>,
    /// The path as the client reads it: no `@`, and `\ ` as a space.
    pub path: String,
    /// Punctuation follows with no space between, which only recent clients accept.
    pub before_punctuation: bool,
}

impl Import {
    /// The file that it names. `importer` is the real path of the file that holds it.
    pub fn target(&self, importer: &Path) -> PathBuf {
        paths::resolve(importer.parent().unwrap_or(importer), &self.path)
    }

    /// Whether the writer meant a file. The client also tries `@alice` and `@types/node`.
    pub fn looks_like_a_file(&self) -> bool {
        has_text_extension(&self.path)
            || ["./", "../", "~/"].iter().any(|start| self.path.starts_with(start))
    }
}

/// Whether the client would read a file of this name as an import.
pub fn is_importable(path: &Path) -> bool {
    path.extension().is_none() || has_text_extension(path)
}

pub(super) fn has_text_extension(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().and_then(|extension| extension.to_str());
    extension.is_some_and(|own| EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(own)))
}

/// The imports in the whole text of a file, in the order in which the client follows them.
pub fn scan(text: &str) -> Vec<Import> {
    if !text.contains('@') {
        return Vec::new();
    }
    let offset = frontmatter::body_start(text);
    let body = &text[offset..];
    let prose = markdown::prose(body);
    let mut stretches: Vec<_> = prose.unparsed.into_iter().chain(prose.plain).collect();
    stretches.sort_by_key(|stretch| stretch.start);

    let lines = LineIndex::new(text);
    let mut imports: Vec<Import> = Vec::new();
    let mut index_at = HashMap::new();
    let words = stretches.into_iter().flat_map(|stretch| {
        word_starts(body, stretch.clone()).map(move |at| offset + at..offset + stretch.end)
    });
    for import in words.take(MAX_WORDS).filter_map(|rest| read(text, rest, &lines)) {
        // A list item is searched twice, unparsed and parsed, so a word can have two readings.
        let index = *index_at.entry(import.span.start).or_insert(imports.len());
        match imports.get_mut(index) {
            None => imports.push(import),
            Some(first) if has_text_extension(&first.path) => {}
            Some(first) => *first = import,
        }
    }
    imports
}

/// Each `@` that begins the stretch, or follows white space or an escaped character.
fn word_starts(text: &str, stretch: Range<usize>) -> impl Iterator<Item = usize> {
    let signs = text[stretch.clone()].match_indices('@').map(move |(at, _)| stretch.start + at);
    signs.filter(move |&at| match text.as_bytes()[..at] {
        [.., b'\\', escaped] if escaped.is_ascii_punctuation() => true,
        [.., b'\\'] => false,
        _ => at == stretch.start || text[..at].ends_with(is_space),
    })
}

/// Reads the word whose `@` begins `rest`.
fn read(text: &str, rest: Range<usize>, lines: &LineIndex) -> Option<Import> {
    let word = word(&text[rest.start + 1..rest.end]);
    let whole = word.split('#').next()?;
    let written = whole.trim_end_matches(CLOSING_PUNCTUATION);
    let is_markdown =
        Path::new(written).extension().is_some_and(|own| own.eq_ignore_ascii_case("md"));
    let is_closed_well = written == whole || (is_markdown && !written.ends_with('/'));
    (has_valid_start(written) && is_closed_well).then(|| Import {
        line: lines.line_of(rest.start),
        span: rest.start..rest.start + 1 + written.len(),
        path: written.replace("\\ ", " "),
        before_punctuation: written != whole,
    })
}

/// Up to white space or a backslash, unless the two make an escaped space.
fn word(text: &str) -> &str {
    let ends = |&(at, c): &(usize, char)| match c {
        '\\' => !text[at..].starts_with("\\ "),
        ' ' => !text[..at].ends_with('\\'),
        _ => is_space(c),
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

pub(super) fn has_valid_start(path: &str) -> bool {
    path.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c))
        || path.starts_with("~/")
        || (path.starts_with('/') && path != "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<String> {
        scan(text).into_iter().map(|import| import.path).collect()
    }

    #[test]
    fn these_spellings_import() {
        let closing = [",", ".", ";", ":", "!", "?", ")", "]", "}", "...", "),", "#x,"];
        let marked_up = [
            "*@a.md*",
            "__@a.md__",
            "( @a.md )",
            "<b>@a.md</b>",
            "`c`@a.md",
            "[l](u)@a.md",
            "[@a.md](u)",
            "\u{a0}@a.md",
            "\u{feff}@a.md",
            "\\*@a.md",
            "<!-- c -->@a.md",
            "<!-- c --> `x @a.md y`",
            "# @a.md",
            "> x\n>@a.md",
            "| x |\n|---|\n| @a.md |",
            "- [ ] @a.md",
            "- `x @a.md y`",
            "- x\n\n  `x @a.md y`",
            "- x <!-- @a.md -->",
            "- **see @a.md**",
            "- @a.md`c`",
            "@a.md<br>",
            "<example>\n\n@a.md\n\n</example>",
        ];
        let texts = closing.map(|end| format!("see @a.md{end} too"));
        for text in texts.iter().map(String::as_str).chain(marked_up) {
            assert_eq!(paths(text), ["a.md"], "{text:?}");
        }
    }

    #[test]
    fn these_do_not() {
        for text in [
            "(@a.md)",
            "\"@a.md\"",
            "[@a.md]",
            "~~@a.md~~",
            "\\@a.md",
            "me@a.md",
            "@@a.md",
            "&amp;@a.md",
            "![@a.md](u)",
            "`@a.md`",
            "> `x @a.md y`",
            "x <!-- @a.md -->",
            "<details>\n@a.md\n</details>",
            "- x\n  ```\n  @a.md\n  ```",
            "    @a.md",
            "[r]: @a.md",
            "@é.md",
            "@package.json,",
            "@Makefile.",
            "---\nsee: @a.md\n---\n",
        ] {
            assert_eq!(paths(text), [""; 0], "{text:?}");
        }
    }

    #[test]
    fn emphasis_ends_a_path_except_in_a_list() {
        assert_eq!(paths("@d/__t__/a.md"), ["d/"]);
        assert_eq!(paths("- @d/__t__/a.md"), ["d/__t__/a.md"]);
        assert_eq!(paths("@a_b_c.md @a~b~c.md @a[1].md"), ["a_b_c.md", "a~b~c.md", "a[1].md"]);
    }

    #[test]
    fn an_import_knows_its_place_in_the_whole_file() {
        let text = "---\r\na: b\r\n---\r\n\r\né @my\\ docs/a.md, then";
        let [import] = &scan(text)[..] else { panic!("not one import") };
        assert_eq!((import.line, &text[import.span.clone()]), (5, "@my\\ docs/a.md"));
        assert_eq!((import.path.as_str(), import.before_punctuation), ("my docs/a.md", true));
    }
}
