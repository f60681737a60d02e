//! A rule's `paths`: gitignore patterns with braces, matched without regard to case.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::git::ignore::is_tame;

/// Braces that would take a rule past this many patterns, or stand in a longer one, stay as written.
const MAX_EXPANSIONS: usize = 1000;
const MAX_EXPANDED_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    /// One pattern, with its braces expanded.
    pub pattern: String,
    /// The pattern that it was expanded from.
    pub written: String,
    /// Counted from 1.
    pub line: usize,
}

impl Glob {
    /// A pattern that comes from no file.
    pub fn new(pattern: &str) -> Self {
        Self { pattern: pattern.to_owned(), written: pattern.to_owned(), line: 1 }
    }

    /// The client drops a final `/**`, so `api/**` matches a folder `api` at any depth.
    pub fn effective(&self) -> &str {
        self.pattern.strip_suffix("/**").unwrap_or(&self.pattern)
    }
}

/// The likely reason why a pattern matches less than its writer expects.
pub fn pitfall(pattern: &str) -> Option<&'static str> {
    let is_route = |part: &str| part.starts_with('[') && part.ends_with(']');
    Some(match pattern {
        _ if pattern.starts_with("./") => "a pattern that begins with `./` never matches",
        _ if pattern.starts_with("../") || pattern.starts_with("~/") => {
            "a pattern cannot leave the folder that it is matched from"
        }
        _ if pattern.trim().contains('\n') => "lines do not separate patterns; write a list",
        _ if pattern.contains(" #") => "the comment became part of it; quote the pattern",
        _ if is_route(pattern) => "the brackets became part of it; quote each pattern in the list",
        _ if pattern.split('/').any(is_route) => "`[…]` matches one character; write `\\[…\\]`",
        _ if pattern.contains("\\*") => "separate folders with `/`",
        _ => return None,
    })
}

/// The patterns in some strings, each with its line. Commas outside braces separate patterns.
pub(super) fn split(values: impl IntoIterator<Item = (String, usize)>) -> Vec<Glob> {
    let mut globs = Vec::new();
    for (value, line) in values {
        for written in split_commas(&value).filter(|part| !part.is_empty()) {
            let room = MAX_EXPANSIONS.saturating_sub(globs.len());
            let patterns = expand(written, room).unwrap_or_else(|| vec![written.to_owned()]);
            let glob = |pattern| Glob { pattern, written: written.to_owned(), line };
            globs.extend(patterns.into_iter().map(glob));
        }
    }
    globs
}

fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim)
}

fn expand(pattern: &str, room: usize) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let Some((before, choices, after)) = first_group(&pattern) else {
            done.push(pattern);
            continue;
        };
        let choices: Vec<_> = split_commas(choices).collect();
        if done.len() + pending.len() + choices.len() > room || pattern.len() > MAX_EXPANDED_BYTES {
            return None;
        }
        pending.extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
    }
    Some(done)
}

fn first_group(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let mut depth = 1;
    let (choices, after) = rest.split_once(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((before, choices, after))
}

/// A test that is far cheaper than building a [`Matcher`]: a path that lacks one of a pattern's
/// plain runs cannot match it.
pub(super) fn could_match<'a>(mut patterns: impl Iterator<Item = &'a str>, file: &Path) -> bool {
    let file = file.to_string_lossy().to_lowercase();
    patterns.any(|pattern| {
        pattern.contains(['[', '\\'])
            || pattern
                .trim_end()
                .to_lowercase()
                .split(['*', '?', '/'])
                .all(|run| file.contains(run))
    })
}

/// The globs of one rule, or any one of them, ready to match.
#[derive(Debug)]
pub struct Matcher(Gitignore);

impl Matcher {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> Self {
        let mut builder = GitignoreBuilder::new(".");
        for glob in globs.into_iter().filter(|glob| is_tame(&glob.pattern)).take(MAX_EXPANSIONS) {
            // A pattern that does not parse matches nothing, and the others still count.
            let _ = builder.add_line(None, &translate(glob.effective()));
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    /// `file` is relative to the rule's base. As in git, `!` cannot undo a matched folder.
    pub fn matches(&self, file: &Path) -> bool {
        let file = file.to_string_lossy().to_lowercase();
        let mut levels = Path::new(&file).ancestors().filter(|path| *path != "").enumerate();
        levels.any(|(height, path)| self.0.matched(path, height > 0).is_ignore())
    }
}

/// The client's matcher knows neither braces nor negated classes, and the `ignore` crate both.
fn translate(pattern: &str) -> String {
    let mut out = String::new();
    let lower = pattern.to_lowercase();
    let mut chars = lower.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => out.extend([c].into_iter().chain(chars.next())),
            '{' | '}' => out.extend(['\\', c]),
            // No file name holds a NUL, so it only keeps the `!` from standing first.
            '[' if matches!(chars.peek(), Some('!' | '^')) => out.push_str("[\0"),
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(value: &str, file: &str) -> bool {
        let (globs, file) = (split([(value.to_owned(), 1)]), Path::new(file));
        let matches = Matcher::new(&globs).matches(file);
        assert!(!matches || could_match(globs.iter().map(Glob::effective), file), "{value}");
        matches
    }

    #[test]
    fn these_match_as_they_do_in_the_client() {
        for value in [
            "*.ts",
            "**.ts",
            "*",
            "api/",
            "api/**",
            "/src/**",
            "src/*",
            "src/**/",
            "SRC/**/*.TS",
            "src/**/*.{js,{ts,x}}",
            "{src,lib}/**/*.{ts}",
            "src/api/[ab].ts",
            "src/api/?.ts",
            "src/**, !src/api/**",
        ] {
            assert!(matches(value, "src/api/a.ts"), "{value}");
        }
        assert!(matches("app/(g)/\\[id\\]/**", "app/(g)/[id]/page.tsx"));
    }

    #[test]
    fn these_do_not() {
        for value in [
            "./src/**",
            "src/**.ts",
            "src/api/[!b].ts",
            "src/api/[^b].ts",
            "src/[api/**",
            "src/**/*.@(ts|js)",
            "src\\api\\**",
            "src/api/a.ts/",
            "lib/** src/**",
            "!lib/**",
            "src/**/*.ts, !src/api/*.ts",
        ] {
            assert!(!matches(value, "src/api/a.ts"), "{value}");
        }
        assert!(!matches("app/(g)/[id]/**", "app/(g)/[id]/page.tsx"));
    }

    #[test]
    fn braces_cannot_be_made_to_explode() {
        assert_eq!(split([("{a,b}".repeat(40), 1)]).len(), 1);
        assert_eq!(split(vec![("{a,b}".repeat(9), 1); 3]).len(), 512 + 2);
    }
}
