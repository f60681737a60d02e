//! A file's frontmatter, and the `paths` that scope a rule.

use std::fmt;

use super::globs::{self, Glob};
use super::markdown::is_space;
use super::yaml::{self, Entry};
use crate::text::frontmatter::{FrontmatterSpan, as_the_client_reads_it};
use crate::text::line_index::LineIndex;

const FENCE: &str = "---";

/// Keys by which other tools scope a rule, and slips of the pen.
const MISTAKEN_KEYS: [&str; 6] = ["globs", "glob", "path", "paths", "applyto", "files"];

/// How far down a `paths:` line still looks like an attempt at frontmatter.
const ATTEMPT_LINES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontmatter {
    /// Empty for a rule that loads always.
    pub globs: Vec<Glob>,
    /// The line and the cause, when a rule looks scoped and loads always.
    pub unscoped: Option<(usize, Unscoped)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unscoped {
    /// Something stands before the first `---`, or it is not three dashes on a line of their own.
    NotAtStart,
    Unclosed,
    /// Its lines end in a carriage return alone.
    LineEnds,
    /// With the parser's message.
    InvalidYaml(String),
    /// Such as Cursor's `globs`.
    WrongKey(String),
    /// `paths` is empty, or holds no string.
    NoPatterns,
    MatchesEverything,
}

impl fmt::Display for Unscoped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAtStart => write!(f, "the very first line must be `---`"),
            Self::Unclosed => write!(f, "the closing `---` is missing, or `---` comes too early"),
            Self::LineEnds => write!(f, "its lines end in CR alone; save it with LF or CRLF"),
            Self::InvalidYaml(error) => write!(f, "invalid YAML ({error}); quote each value"),
            Self::WrongKey(key) => write!(f, "the client reads `paths`, not `{key}`"),
            Self::NoPatterns => write!(f, "`paths` holds no pattern; write a list of quoted globs"),
            Self::MatchesEverything => write!(f, "`**` is the same as no `paths`"),
        }
    }
}

/// The offset of the text after the frontmatter; 0 when there is none.
pub fn body_start(text: &str) -> usize {
    as_the_client_reads_it(text).map_or(0, |frontmatter| frontmatter.body_start)
}

/// Reads the whole text of a file as the client would. Lines count from 1.
pub fn analyse(text: &str) -> Frontmatter {
    let unscoped = |found| Frontmatter { globs: Vec::new(), unscoped: found };
    let Some(FrontmatterSpan { yaml: range, body_start: body }) = as_the_client_reads_it(text)
    else {
        if text.starts_with("---\r") && text.contains("\rpaths:") {
            return unscoped(Some((1, Unscoped::LineEnds)));
        }
        let opens = text.trim_start_matches('\u{feff}').lines().next().map(str::trim_end);
        let cause = if opens == Some(FENCE) { Unscoped::Unclosed } else { Unscoped::NotAtStart };
        return unscoped(attempt(text).map(|line| (line, cause)));
    };
    let above = LineIndex::new(&text[..range.start]).line_of(range.start) - 1;
    let yaml = &text[range.clone()];
    let entries = match yaml::entries(yaml) {
        Ok(entries) => entries,
        Err(error) => {
            let line = above + error.line.min(yaml.lines().count());
            let cause = Unscoped::InvalidYaml(error.message);
            return unscoped(yaml.contains("paths").then_some((line, cause)));
        }
    };
    let Some(paths) = entries.iter().rfind(|entry| entry.key.0 == "paths") else {
        let wrong_key =
            mistaken_key(&entries).map(|(key, line)| (above + line, Unscoped::WrongKey(key)));
        let no_space = || {
            let line = yaml.lines().position(|line| line.starts_with("paths:"))?;
            Some((above + line + 1, Unscoped::InvalidYaml("no space after `paths:`".to_owned())))
        };
        let closed_early = || {
            attempt(&text[body..]).filter(|_| !yaml.is_empty() && !yaml.ends_with('\n'))?;
            Some((above + yaml.lines().count(), Unscoped::Unclosed))
        };
        return unscoped(wrong_key.or_else(no_space).or_else(closed_early));
    };
    let mut globs =
        globs::split(paths.strings.iter().map(|(value, line)| (value.clone(), above + line)));
    globs.retain(|glob| !glob.effective().is_empty());
    if globs.iter().any(|glob| glob.effective() != "**") {
        return Frontmatter { globs, unscoped: None };
    }
    let cause = if globs.is_empty() { Unscoped::NoPatterns } else { Unscoped::MatchesEverything };
    unscoped(Some((above + paths.key.1, cause)))
}

fn mistaken_key(entries: &[Entry]) -> Option<yaml::Located> {
    let is_mistaken = |entry: &&Entry| {
        MISTAKEN_KEYS.contains(&entry.key.0.to_lowercase().as_str()) && !entry.strings.is_empty()
    };
    entries.iter().find(is_mistaken).map(|entry| entry.key.clone())
}

/// The line of a `paths:` near the top that has dashes beside it and is not an example in code.
fn attempt(text: &str) -> Option<usize> {
    let top = text.lines().take(ATTEMPT_LINES).map(|line| line.trim_matches(is_space));
    let top: Vec<_> = top.take_while(|line| !line.starts_with("```")).collect();
    let at = top.iter().position(|line| line.starts_with("paths:"))?;
    top.iter().any(|line| line.starts_with("--")).then_some(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(yaml: &str) -> Frontmatter {
        analyse(&format!("---\n{yaml}\n---\nx"))
    }

    #[test]
    fn these_forms_scope_a_rule() {
        for (yaml, expected) in [
            ("paths: lib/**, src/**", "lib/** src/**"),
            ("paths:\n- src/**", "src/**"),
            ("paths:\n\t- \"src/**\"", "src/**"),
            ("paths: [\n  \"lib/**\",\n  \"src/**\",\n]", "lib/** src/**"),
            ("paths: >\n  lib/**,\n  src/**", "lib/** src/**"),
            ("paths: **/*.ts\r", "**/*.ts"),
            ("paths: *.ts", "*.ts"),
            ("paths: \"src/**\" # note\ndescription: a: b", "src/**"),
            ("paths: {src,lib}/**", "src/** lib/**"),
            ("paths: src/** # note", "src/**"),
            ("paths: **/*.ts # note", "**/*.ts # note"),
            ("paths: [**/*.ts]", "[**/*.ts]"),
            ("paths: [12, [src/**]]", "src/**"),
            ("paths: [\"**\", \"lib/**\"]", "** lib/**"),
            ("paths: lib/**\npaths: src/**", "src/**"),
            ("x: &a src/**\npaths: *a", "src/**"),
            ("  \"paths\": src/**", "src/**"),
            ("description: Use when: x\npaths: [src/**, lib/**]", "src/** lib/**"),
            ("author: @me\nglobs: **/*.ts\npaths:\n  - src/**", "src/**"),
            ("paths: src/**\ndescription: a --- b", "src/**"),
        ] {
            let patterns: Vec<_> = of(yaml).globs.into_iter().map(|glob| glob.pattern).collect();
            assert_eq!(patterns.join(" "), expected, "{yaml:?}");
        }
    }

    #[test]
    fn these_load_always_and_say_why() {
        let cause = |front: Frontmatter| front.unscoped.expect("a cause").1;
        for yaml in [
            "paths:\n  - **/*.ts",
            "paths:\n  - {src,lib}/**",
            "paths: \"lib/**\", \"src/**\"",
            "paths:src/**",
            "description: \"a\" b\npaths:\n  - src/**",
            "just text\npaths: src/**",
        ] {
            assert!(matches!(cause(of(yaml)), Unscoped::InvalidYaml(_)), "{yaml:?}");
        }
        for yaml in ["paths:", "paths: []", "paths: 12", "paths: {src,lib}", "paths: !lib/**"] {
            assert_eq!(cause(of(yaml)), Unscoped::NoPatterns, "{yaml:?}");
        }
        assert_eq!(cause(of("paths: \"**/**\"")), Unscoped::MatchesEverything);
        assert_eq!(cause(of("globs: src/**")), Unscoped::WrongKey("globs".into()));
        assert_eq!(cause(of("description: a --- b\npaths: src/**")), Unscoped::Unclosed);
        assert_eq!(cause(analyse("---\npaths: src/**\nx")), Unscoped::Unclosed);
        assert_eq!(cause(analyse("---\rpaths: src/**\r---\rx")), Unscoped::LineEnds);
        assert_eq!(cause(analyse("\n---\npaths: src/**\n---\nx")), Unscoped::NotAtStart);
    }

    #[test]
    fn a_rule_that_never_meant_to_be_scoped_has_no_cause() {
        for text in ["x", "---\nname: a\n---\nx", "Use:\n```\n---\npaths: a\n---\n```"] {
            assert_eq!(analyse(text), Frontmatter::default(), "{text:?}");
        }
    }

    #[test]
    fn aliases_and_length_cannot_be_made_to_explode() {
        let laughs = format!("a: &a {}\npaths: [{}]", "x".repeat(9000), "*a, ".repeat(900));
        let bytes: usize = of(&laughs).globs.iter().map(|glob| glob.pattern.len()).sum();
        assert!(bytes < laughs.len());
        let long = of(&format!("paths: {}", "a,".repeat(40_000)));
        assert!(matches!(long.unscoped, Some((_, Unscoped::InvalidYaml(_)))));
    }

    #[test]
    fn globs_know_their_lines() {
        let front = analyse("\u{feff}---\r\n\r\npaths:\r\n  - a\r\n  - b\r\n---\r\nx");
        assert_eq!(front.globs.iter().map(|glob| glob.line).collect::<Vec<_>>(), [4, 5]);
    }
}
