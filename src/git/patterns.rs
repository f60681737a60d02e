//! A list of patterns in the syntax of a `.gitignore` file.
//!
//! The `ignore` crate does this too, through regular expressions. Their Unicode tables would cost
//! every start of inctx some 30 page faults, and compiling them takes as long as a whole hook. It
//! serves only as the reference of this file's tests.

use std::path::Path;

use fast_glob::{ErrorKind, glob_match, validate};

/// A longer pattern matches nothing, so that no pattern can make a match slow.
pub const MAX_BYTES_OF_ONE_PATTERN: usize = 1024;

/// Patterns in their order. The last one that matches a path decides.
#[derive(Debug, Default)]
pub struct Patterns(Vec<Pattern>);

#[derive(Debug)]
struct Pattern {
    glob: Wildcards,
    /// The pattern begins with `!`, and takes back what an earlier pattern matched.
    is_exception: bool,
    /// The pattern has a `/` before its end, so it is matched against the whole path and not its last name.
    is_anchored: bool,
    is_for_folders_only: bool,
}

impl Patterns {
    /// As in git, a comment, a blank line and a line that cannot be read match nothing.
    pub fn of(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(lines.into_iter().filter_map(|line| Pattern::parse(line.as_ref())).collect())
    }

    /// Whether the patterns select a relative path itself, or `None` if none of them matches it.
    pub fn verdict(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let name = Path::new(path.file_name()?);
        let last_match = self.0.iter().rfind(|pattern| {
            let subject = if pattern.is_anchored { path } else { name };
            (is_folder || !pattern.is_for_folders_only) && pattern.glob.matches(subject)
        });
        last_match.map(|pattern| !pattern.is_exception)
    }

    /// Whether the patterns select a relative path itself.
    pub fn select(&self, path: &Path, is_folder: bool) -> bool {
        self.verdict(path, is_folder) == Some(true)
    }

    /// The verdict on a path that may be a folder, or else on the nearest folder above it that has one.
    pub fn nearest_verdict(&self, path: &Path) -> Option<bool> {
        path.ancestors().find_map(|part| self.verdict(part, true))
    }
}

impl Pattern {
    fn parse(line: &str) -> Option<Self> {
        if line.starts_with('#') {
            return None;
        }
        let line = if line.ends_with("\\ ") { line } else { line.trim_end() };
        let (is_exception, line) = (line.starts_with('!'), line.strip_prefix('!').unwrap_or(line));
        let is_for_folders_only = line.ends_with('/');
        let line = line.strip_suffix('/').unwrap_or(line);
        let is_anchored = line.contains('/');
        let line = line.strip_prefix('/').unwrap_or(line);
        if line.is_empty() {
            return None;
        }
        Some(Self { glob: Wildcards::parse(line)?, is_exception, is_anchored, is_for_folders_only })
    }
}

/// A glob with `*`, `**`, `?`, `[…]` and `\`. Braces and `!` are plain text in it.
#[derive(Debug)]
pub struct Wildcards(String);

impl Wildcards {
    /// `None` if the glob is too long, or ends in the middle of an escape.
    pub fn parse(written: &str) -> Option<Self> {
        if written.len() > MAX_BYTES_OF_ONE_PATTERN {
            return None;
        }
        let mut glob = String::with_capacity(written.len());
        let mut chars = written.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => match chars.next()? {
                    // The library would read `\n` as a line end.
                    letter if letter.is_ascii_alphabetic() => glob.push(letter),
                    other => glob.extend(['\\', other]),
                },
                '{' | '}' => glob.extend(['\\', c]),
                '!' if glob.is_empty() => glob.push_str("\\!"),
                _ => glob.push(c),
            }
        }
        // A bracket that is never closed stands for itself.
        while let Err(error) = validate(&glob) {
            if error.kind != ErrorKind::UnclosedBracket {
                return None;
            }
            glob.insert(error.index, '\\');
        }
        Some(Self(glob))
    }

    /// Whether the glob matches the whole of a path.
    pub fn matches(&self, path: &Path) -> bool {
        glob_match(&self.0, path.as_os_str().as_encoded_bytes())
    }
}

#[cfg(test)]
mod tests {
    use ignore::gitignore::GitignoreBuilder;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn select(line: &str, path: &str) -> bool {
        Patterns::of([line]).select(Path::new(path), false)
    }

    #[test]
    fn what_is_no_wildcard_in_git_is_plain_text() {
        assert!(select("*.{a,b}", "x.{a,b}") && !select("*.{a,b}", "x.a"));
        assert!(select("\\!a", "!a") && select("/!a", "!a") && !select("/!a", "b"));
        assert!(select("\\#a", "#a") && !select("#a", "#a"));
        assert!(select("a[b", "a[b") && select("\\new", "new") && select("a\\ ", "a "));
        assert!(!select("a\\", "a"));
    }

    #[test]
    fn a_pattern_with_many_stars_does_not_try_every_split() {
        assert!(!select(&("*a".repeat(400) + "b"), &"a".repeat(900)));
        assert!(!select(&("**/a/".repeat(150) + "b"), &["a"; 400].join("/")));
    }

    fn line() -> impl Strategy<Value = String> {
        let name = "a|b|ab|\\*|\\*\\*|a\\*|\\*b|\\*a\\*|\\?|\\?b|\\[ab\\]|\\[a-b\\]b|\\*\\.a|é";
        proptest::string::string_regex(&format!("!?/?(({name})/){{0,3}}({name})/? ?")).unwrap()
    }

    proptest! {
        #![proptest_config(Config {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn the_verdict_is_that_of_the_ignore_crate(
            lines in prop::collection::vec(line(), 1..4),
            paths in prop::collection::vec("((a|b|ab|bb|b\\.a|é)/){0,4}(a|b|ab|bb|b\\.a|é)", 20),
            is_folder: bool,
        ) {
            let mut builder = GitignoreBuilder::new(".");
            for line in &lines {
                builder.add_line(None, line).unwrap();
            }
            let (reference, ours) = (builder.build().unwrap(), Patterns::of(&lines));
            for path in paths {
                let theirs = reference.matched(&path, is_folder);
                let expected = if theirs.is_none() { None } else { Some(theirs.is_ignore()) };
                prop_assert_eq!(ours.verdict(Path::new(&path), is_folder), expected, "{}", path);
            }
        }
    }
}
