//! The settings that keep a file from loading: `claudeMdExcludes` and denied reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::globs::{Glob, Matcher};
use crate::client::loading::DeniedRead;
use crate::git::ignore::is_tame;

/// Each pattern is compiled by itself, and a cloned repository can list any number.
const MAX_PATTERNS: usize = 500;

/// Globs that are matched against a file's absolute path.
pub struct Excludes(Vec<Exclude>);

struct Exclude {
    written: String,
    readings: Vec<GlobMatcher>,
}

impl Excludes {
    /// A pattern that does not parse excludes nothing.
    pub fn new(patterns: &[String]) -> Self {
        let compile = |glob: &String| {
            if !is_tame(glob) {
                return None;
            }
            Some(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher())
        };
        let exclude = |written: &String| Exclude {
            written: written.clone(),
            readings: readings(written).iter().filter_map(compile).collect(),
        };
        Self(patterns.iter().take(MAX_PATTERNS).map(exclude).collect())
    }

    /// The first pattern that excludes `path`. One with `!` undoes nothing: it excludes all else.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        let excludes = |exclude: &&Exclude| {
            let matches = exclude.readings.iter().any(|glob| glob.is_match(path));
            matches != exclude.written.starts_with('!') || *path == *exclude.written
        };
        self.0.iter().find(excludes).map(|exclude| exclude.written.as_str())
    }
}

/// The client's matcher also takes `[id]` to the letter, and lets a final `/**` match nothing.
fn readings(written: &str) -> Vec<String> {
    let glob = with_braces(written.trim_start_matches('!').trim_start_matches("./"));
    let literal = glob.contains('[').then(|| glob.replace('[', "\\[").replace(']', "\\]"));
    let bare = glob.strip_suffix("/**").map(str::to_owned);
    [Some(glob), literal, bare].into_iter().flatten().collect()
}

/// Rewrites the groups `(a|b)` and `@(a|b)` as `{a,b}`.
fn with_braces(pattern: &str) -> String {
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some((before, group)) = rest.split_once('(')
        && let Some((choices, after)) = group.split_once(')')
        && !before.ends_with('\\')
    {
        out += &format!("{}{{{}}}", before.trim_end_matches('@'), choices.replace('|', ","));
        rest = after;
    }
    out + rest
}

/// The `Read` rules of `permissions.deny`, by the folder that they start from.
pub struct Denials(Vec<(PathBuf, Matcher)>);

impl Denials {
    pub fn new(rules: &[DeniedRead]) -> Self {
        let mut by_base: BTreeMap<&Path, Vec<Glob>> = BTreeMap::new();
        for DeniedRead { base, pattern } in rules {
            by_base.entry(base).or_default().push(Glob::new(pattern));
        }
        Self(by_base.iter().map(|(&base, globs)| (base.to_owned(), Matcher::new(globs))).collect())
    }

    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|(base, rules)| path.strip_prefix(base).is_ok_and(|p| rules.matches(p)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_must_match_the_whole_absolute_path() {
        let excludes = |pattern: &str| {
            Excludes::new(&[pattern.to_owned()]).matching(Path::new("/r/.a/CLAUDE.md")).is_some()
        };
        for pattern in [
            "/r/.a/CLAUDE.md",
            "**/.a/**",
            "**/*a/*.md",
            "**/{.a,b}/**.md",
            "**/@(.a|b)/*",
            "**/(.a|b)/*",
            "**/CLAUDE.md/**",
            "!**/b/CLAUDE.md",
        ] {
            assert!(excludes(pattern), "{pattern}");
        }
        for pattern in
            ["CLAUDE.md", ".a/CLAUDE.md", "*/.a/*", "**/.a", "**/.a/", "**/.A/**", "!**/.a/*", "["]
        {
            assert!(!excludes(pattern), "{pattern}");
        }
    }
}
