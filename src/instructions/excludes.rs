//! The settings that keep a file from loading: `claudeMdExcludes` and denied reads.
//!
//! A pattern of `claudeMdExcludes` is matched with regard to case, and its `~` is not expanded. A
//! linked rule is matched by both of its names, and a linked `CLAUDE.md` by the link's alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::globs::{Glob, Matcher, expand_braces};
use crate::client::loading::DeniedRead;
use crate::git::patterns::Wildcards;

/// A cloned repository can list any number of patterns, with any number of braces.
const MAX_PATTERNS: usize = 500;
const MAX_EXPANSIONS: usize = 5_000;
const MAX_EXPANSIONS_OF_ONE: usize = 256;

/// The globs of `claudeMdExcludes`, which are matched against a file's absolute path.
pub struct Excludes(Vec<Exclude>);

impl Excludes {
    /// A pattern that does not parse excludes nothing.
    pub fn new(patterns: &[String]) -> Self {
        let mut excludes = Vec::new();
        let mut room = MAX_EXPANSIONS;
        for written in patterns.iter().take(MAX_PATTERNS) {
            let exclude = Exclude::new(written, room);
            room = room.saturating_sub(exclude.readings.len());
            excludes.push(exclude);
        }
        Self(excludes)
    }

    /// The first pattern that excludes `path`.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        let exclude = self.0.iter().find(|exclude| exclude.applies_to(path))?;
        Some(&exclude.written)
    }
}

struct Exclude {
    written: String,
    /// It matches if any of these does.
    readings: Vec<Wildcards>,
}

impl Exclude {
    /// Braces that stand for more than `room` globs match nothing.
    fn new(written: &str, room: usize) -> Self {
        let mut globs = Vec::new();
        for reading in readings(written) {
            let expanded =
                expand_braces(&reading, room.min(MAX_EXPANSIONS_OF_ONE)).unwrap_or_default();
            globs.extend(expanded.iter().filter_map(|glob| Wildcards::parse(glob)));
        }
        Self { written: written.to_owned(), readings: globs }
    }

    fn applies_to(&self, path: &Path) -> bool {
        if path == Path::new(&self.written) {
            return true;
        }
        let matches = self.readings.iter().any(|glob| glob.matches(path));
        // A pattern with `!` undoes no other pattern: it excludes all that it does not match.
        if self.written.starts_with('!') { !matches } else { matches }
    }
}

/// The globs that together match what the client's matcher does with one pattern. That also takes
/// `[id]` to the letter, and lets a final `/**` match nothing.
fn readings(written: &str) -> Vec<String> {
    let glob = with_braces(written.trim_start_matches('!').trim_start_matches("./"));
    let mut readings = vec![glob.clone()];
    if glob.contains('[') {
        readings.push(glob.replace('[', "\\[").replace(']', "\\]"));
    }
    if let Some(bare) = glob.strip_suffix("/**") {
        readings.push(bare.to_owned());
    }
    readings
}

/// Rewrites the groups `(a|b)` and `@(a|b)` as `{a,b}`.
fn with_braces(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut rest = pattern;
    while let Some((before, group)) = rest.split_once('(')
        && let Some((choices, after)) = group.split_once(')')
        && !before.ends_with('\\')
    {
        rewritten.extend([before.trim_end_matches('@'), "{", &choices.replace('|', ","), "}"]);
        rest = after;
    }
    rewritten + rest
}

/// The `Read` rules of `permissions.deny`, by the folder that they start from.
pub struct Denials(Vec<(PathBuf, Matcher)>);

impl Denials {
    /// Compiles the rules for matching.
    pub fn new(rules: &[DeniedRead]) -> Self {
        let mut by_base: BTreeMap<&Path, Vec<Glob>> = BTreeMap::new();
        for DeniedRead { base, pattern } in rules {
            by_base.entry(base).or_default().push(Glob::new(pattern));
        }
        Self(by_base.iter().map(|(&base, globs)| (base.to_owned(), Matcher::new(globs))).collect())
    }

    /// Whether any of the rules denies reading `path`.
    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|(base, rules)| {
            path.strip_prefix(base).is_ok_and(|relative| rules.matches(relative))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_cannot_be_made_to_fill_the_memory() {
        let Excludes(all) = Excludes::new(&vec!["{a,b}".repeat(8); MAX_PATTERNS]);
        let globs: usize = all.iter().map(|exclude| exclude.readings.len()).sum();
        assert!((256..=MAX_EXPANSIONS).contains(&globs), "{globs}");
    }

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
