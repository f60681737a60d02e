//! A rule's `paths`: gitignore patterns with braces, matched without regard to case.
//!
//! A project's rule is matched from the folder that holds its `.claude`. The user's rules and the
//! managed ones are matched from the working directory.

use std::path::Path;

use crate::git::patterns::Patterns;

/// Braces that would take a rule past this many patterns, or stand in a longer one, stay as written.
const MAX_EXPANSIONS: usize = 1000;
const MAX_EXPANDED_BYTES: usize = 1024;

/// One pattern of a rule's `paths`, and where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    /// One pattern, with its braces expanded.
    pub pattern: String,
    /// The pattern that it was expanded from.
    pub written: String,
    /// Its line in the file, counted from 1.
    pub line: usize,
}

impl Glob {
    /// A pattern that comes from no file.
    pub fn new(pattern: &str) -> Self {
        Self { pattern: pattern.to_owned(), written: pattern.to_owned(), line: 1 }
    }

    /// The pattern as the client matches it.
    /// The client drops a final `/**`, so `api/**` matches a folder `api` at any depth.
    pub fn effective(&self) -> &str {
        self.pattern.strip_suffix("/**").unwrap_or(&self.pattern)
    }
}

/// The likely reason why a pattern matches less than its writer expects.
pub fn pitfall(pattern: &str) -> Option<&'static str> {
    if pattern.starts_with("./") {
        Some("a pattern that begins with `./` never matches")
    } else if pattern.starts_with("../") || pattern.starts_with("~/") {
        Some("a pattern cannot leave the folder that it is matched from")
    } else if pattern.trim().contains('\n') {
        Some("lines do not separate patterns; write a list")
    } else if pattern.contains(" #") {
        Some("the comment became part of it; quote the pattern")
    } else if is_in_brackets(pattern) {
        Some("the brackets became part of it; quote each pattern in the list")
    } else if pattern.split('/').any(is_in_brackets) {
        Some("`[…]` matches one character; write `\\[…\\]`")
    } else if pattern.contains("\\*") {
        Some("separate folders with `/`")
    } else {
        None
    }
}

fn is_in_brackets(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']')
}

/// The patterns in some strings, each with its line. Commas outside braces separate patterns.
pub(super) fn split(values: impl IntoIterator<Item = (String, usize)>) -> Vec<Glob> {
    let mut globs = Vec::new();
    for (value, line) in values {
        for written in split_at_commas(&value).into_iter().filter(|part| !part.is_empty()) {
            let room = MAX_EXPANSIONS.saturating_sub(globs.len());
            let patterns = expand_braces(written, room).unwrap_or_else(|| vec![written.to_owned()]);
            for pattern in patterns {
                globs.push(Glob { pattern, written: written.to_owned(), line });
            }
        }
    }
    globs
}

/// The parts between the commas that stand outside braces, trimmed.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            ',' if depth == 0 => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// The patterns that braces stand for, in order, or `None` if they are more than `room`.
pub fn expand_braces(pattern: &str, room: usize) -> Option<Vec<String>> {
    let mut expanded = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        let Some((before, choices, after)) = first_group(&pattern) else {
            expanded.push(pattern);
            continue;
        };
        let choices = split_at_commas(choices);
        let count = expanded.len() + pending.len() + choices.len();
        if count > room || pattern.len() > MAX_EXPANDED_BYTES {
            return None;
        }
        // The last pattern that is pushed is taken first.
        pending.extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
    }
    Some(expanded)
}

/// The text before the first pair of braces, between them, and after them.
fn first_group(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let mut depth = 1;
    for (at, c) in rest.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some((before, &rest[..at], &rest[at + 1..]));
        }
    }
    None
}

/// The globs of one rule, or any one of them, ready to match.
#[derive(Debug)]
pub struct Matcher(Patterns);

impl Matcher {
    /// Matches what any of these globs does, less what a later one with `!` takes back.
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> Self {
        let globs = globs.into_iter().take(MAX_EXPANSIONS);
        Self(Patterns::of(globs.map(|glob| translate(glob.effective()))))
    }

    /// A matcher for patterns that come from no file, and whose braces are expanded already.
    pub fn of_patterns(patterns: &[String]) -> Self {
        Self::new(&patterns.iter().map(|pattern| Glob::new(pattern)).collect::<Vec<_>>())
    }

    /// Whether the globs match a file, which is given from the rule's base, or a folder above it.
    /// As in git, `!` cannot undo a matched folder.
    pub fn matches(&self, file: &Path) -> bool {
        let file = file.to_string_lossy().to_lowercase();
        let file = Path::new(&file);
        file.ancestors().filter(|path| *path != "").any(|path| {
            let is_folder = path != file;
            self.0.select(path, is_folder)
        })
    }
}

/// Spells a pattern for [`Patterns`]. That knows negated classes, while the client's matcher takes
/// their `!` to the letter.
fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let lower_case = pattern.to_lowercase();
    let mut chars = lower_case.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                translated.push(c);
                translated.extend(chars.next());
            }
            // No file name holds a NUL, so it only keeps the `!` from standing first.
            '[' if matches!(chars.peek(), Some('!' | '^')) => translated.push_str("[\0"),
            _ => translated.push(c),
        }
    }
    translated
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(value: &str, file: &str) -> bool {
        Matcher::new(&split([(value.to_owned(), 1)])).matches(Path::new(file))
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
