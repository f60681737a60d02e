//! The `claudeMdExcludes` setting: globs that are matched against a file's absolute path.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

pub struct Excludes(Vec<(String, GlobMatcher)>);

impl Excludes {
    /// A pattern that does not parse excludes nothing.
    pub fn new(patterns: &[String]) -> Self {
        let compile = |pattern: &String| {
            let glob =
                GlobBuilder::new(&with_braces(pattern)).literal_separator(true).build().ok()?;
            Some((pattern.clone(), glob.compile_matcher()))
        };
        Self(patterns.iter().filter_map(compile).collect())
    }

    /// The first pattern that excludes `path`.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        self.0.iter().find(|(_, glob)| glob.is_match(path)).map(|(pattern, _)| pattern.as_str())
    }
}

/// Rewrites `@(a|b)`, which the client's matcher knows, as `{a,b}`.
fn with_braces(pattern: &str) -> String {
    let group =
        pattern.split_once("@(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    group.map_or_else(
        || pattern.to_owned(),
        |(before, (choices, after))| {
            format!("{before}{{{}}}{}", choices.replace('|', ","), with_braces(after))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_must_match_the_whole_absolute_path() {
        let excludes = |pattern: &str| {
            Excludes::new(&[pattern.to_owned()]).matching(Path::new("/r/.a/CLAUDE.md")).is_some()
        };
        for pattern in
            ["/r/.a/CLAUDE.md", "**/.a/**", "**/*a/*.md", "**/{.a,b}/**.md", "**/@(.a|b)/*"]
        {
            assert!(excludes(pattern), "{pattern}");
        }
        for pattern in ["CLAUDE.md", ".a/CLAUDE.md", "*/.a/*", "**/.a", "**/.a/", "**/.A/**", "["] {
            assert!(!excludes(pattern), "{pattern}");
        }
    }
}
