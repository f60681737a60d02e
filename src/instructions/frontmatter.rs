//! A file's frontmatter, and the `paths` that scope a rule.
//!
//! `paths` takes a string or a list. YAML that does not parse is tried again with its top-level
//! values quoted, so `paths: **/*.ts` works. A rule with any of these loads always:
//!
//! - YAML that still fails, such as the list item `- {a,b}/**` or `paths: "a", "b"`;
//! - `globs:` alone, `paths: []` or `paths: "**"`;
//! - a line before the first `---`, a `---` inside an earlier value, or lines that end in CR alone.
//!
//! `paths: [**/*.ts]` and patterns on the lines of a `|` block never match.

use std::fmt;

use super::globs::{self, Glob};
use super::markdown::is_space;
use super::yaml::{self, YamlField};
use crate::text::frontmatter::as_the_client_reads_it;
use crate::text::line_index::LineIndex;

const FENCE: &str = "---";

/// Keys by which other tools scope a rule, and slips of the pen.
const MISTAKEN_KEYS: [&str; 6] = ["globs", "glob", "path", "paths", "applyto", "files"];

/// How far down a `paths:` line still looks like an attempt at frontmatter.
const ATTEMPT_LINES: usize = 12;

/// What a file's frontmatter says about when it loads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frontmatter {
    /// The patterns of `paths`. A rule that loads always has none.
    pub globs: Vec<Glob>,
    /// The line and the cause, when a rule looks scoped and loads always.
    pub unscoped: Option<(usize, Unscoped)>,
}

impl Frontmatter {
    fn unscoped(line_and_cause: Option<(usize, Unscoped)>) -> Self {
        Self { globs: Vec::new(), unscoped: line_and_cause }
    }
}

/// Why a rule that looks scoped loads always.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unscoped {
    /// Something stands before the first `---`, or it is not three dashes on a line of their own.
    NotAtStart,
    Unclosed,
    /// Its lines end in a carriage return alone.
    LineEnds,
    /// The YAML does not parse, and this is the parser's message.
    InvalidYaml(String),
    /// It has this key in place of `paths`, such as Cursor's `globs`.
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
    let Some(span) = as_the_client_reads_it(text) else {
        return Frontmatter::unscoped(why_it_is_not_found(text));
    };
    let lines_above = LineIndex::new(&text[..span.yaml.start]).line_of(span.yaml.start) - 1;
    let mut frontmatter = analyse_yaml(&text[span.yaml], &text[span.body_start..]);
    for glob in &mut frontmatter.globs {
        glob.line += lines_above;
    }
    if let Some((line, _)) = &mut frontmatter.unscoped {
        *line += lines_above;
    }
    frontmatter
}

/// Reads the YAML of a frontmatter. Its lines are counted from the first line of `yaml`.
fn analyse_yaml(yaml: &str, body: &str) -> Frontmatter {
    let fields = match yaml::fields(yaml) {
        Ok(fields) => fields,
        Err(error) if yaml.contains("paths") => {
            let line = error.line.min(yaml.lines().count());
            return Frontmatter::unscoped(Some((line, Unscoped::InvalidYaml(error.message))));
        }
        Err(_) => return Frontmatter::default(),
    };
    let Some(paths) = fields.iter().rfind(|field| field.key.text == "paths") else {
        return Frontmatter::unscoped(why_paths_is_missing(&fields, yaml, body));
    };
    let values = paths.value.strings.iter().map(|value| (value.text.clone(), value.line));
    let mut globs = globs::split(values);
    globs.retain(|glob| !glob.effective().is_empty());
    if globs.iter().any(|glob| glob.effective() != "**") {
        return Frontmatter { globs, unscoped: None };
    }
    let cause = if globs.is_empty() { Unscoped::NoPatterns } else { Unscoped::MatchesEverything };
    Frontmatter::unscoped(Some((paths.key.line, cause)))
}

/// The line and the cause, if a text in which the client finds no frontmatter was meant to have it.
fn why_it_is_not_found(text: &str) -> Option<(usize, Unscoped)> {
    if text.starts_with("---\r") && text.contains("\rpaths:") {
        return Some((1, Unscoped::LineEnds));
    }
    let line = attempted_paths_line(text)?;
    let first_line = text.trim_start_matches('\u{feff}').lines().next().map(str::trim_end);
    let cause = if first_line == Some(FENCE) { Unscoped::Unclosed } else { Unscoped::NotAtStart };
    Some((line, cause))
}

/// The line and the cause, if frontmatter that has no `paths` was meant to scope the rule.
fn why_paths_is_missing(fields: &[YamlField], yaml: &str, body: &str) -> Option<(usize, Unscoped)> {
    for YamlField { key, value } in fields {
        if MISTAKEN_KEYS.contains(&key.text.to_lowercase().as_str()) && !value.strings.is_empty() {
            return Some((key.line, Unscoped::WrongKey(key.text.clone())));
        }
    }
    if let Some(index) = yaml.lines().position(|line| line.starts_with("paths:")) {
        return Some((index + 1, Unscoped::InvalidYaml("no space after `paths:`".to_owned())));
    }
    let is_closed_within_a_line = !yaml.is_empty() && !yaml.ends_with('\n');
    if is_closed_within_a_line && attempted_paths_line(body).is_some() {
        return Some((yaml.lines().count(), Unscoped::Unclosed));
    }
    None
}

/// The line of a `paths:` near the top that has dashes beside it and is not an example in code.
fn attempted_paths_line(text: &str) -> Option<usize> {
    let top = text.lines().take(ATTEMPT_LINES).map(|line| line.trim_matches(is_space));
    let top: Vec<_> = top.take_while(|line| !line.starts_with("```")).collect();
    if !top.iter().any(|line| line.starts_with("--")) {
        return None;
    }
    Some(top.iter().position(|line| line.starts_with("paths:"))? + 1)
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
