//! Finds the numbers in a text that may be versions, and what each would be the version of.

use std::ops::Range;

use super::manifest_formats::OWN_VERSION;
use super::manifests::package_key;

/// Before "version", these mean the project's own.
const OWN_MARKS: &[&str] = &["current", "project", "package", "app"];
const OR_LATER: [&str; 6] = ["+", ".x+", " or later", " or newer", " or higher", " and up"];
/// After these, "v8" is the JavaScript engine, or the coverage provider that is named after it.
const RUN_ON_V8: &[&str] = &["vitest", "jest", "node", "coverage", "c8"];
/// How far back a number's name is looked for, in bytes.
const NAME_REACH: usize = 100;

/// A version in the text.
pub struct StatedVersion<'a> {
    /// The package, as the text names it.
    pub name: &'a str,
    /// The digits and dots alone, as a slice of the text.
    pub number: &'a str,
    /// Whether it is a lower bound: `3.11+` or `>=3.11`.
    pub at_least: bool,
    /// Whether it has a `^` or `~`, and so quotes the manifest.
    pub quotes_manifest: bool,
}

/// Each run of digits and dots that stands as a word of its own.
pub fn numbers(text: &str, within: &Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = within.start;
    while let Some(gap) = text[at..within.end].find(|c: char| c.is_ascii_digit()) {
        let start = at + gap;
        let rest = &text[start..within.end];
        let run = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(rest);
        let number = run.trim_end_matches('.');
        let mut after = rest[number.len()..].chars();
        let ends_word = match after.next() {
            Some('-' | '–' | '/' | ',' | ':') => !after.next().is_some_and(char::is_alphanumeric),
            Some(next) => !next.is_ascii_alphabetic() && !"%_".contains(next),
            None => true,
        };
        if ends_word {
            found.push(start..start + number.len());
        }
        at = start + run.len();
    }
    found
}

/// The readings of the number at `span`: as the version of the two words before it, and of the one.
pub fn readings<'a>(
    text: &'a str,
    passage: &Range<usize>,
    span: &Range<usize>,
) -> Vec<StatedVersion<'a>> {
    let reach = text.ceil_char_boundary(span.start.saturating_sub(NAME_REACH)).max(passage.start);
    let before = &text[reach..span.start];
    let number = &text[span.clone()];
    let after = &text[span.end..passage.end];

    // In "**React**: ^v18", the gap is "**: ^" and the operator is "^".
    let before_v = before.strip_suffix(['v', 'V']).unwrap_or(before);
    let has_v = before_v.len() < before.len();
    let before_operator = before_v.trim_end_matches(|c| "^~>=≥ ".contains(c));
    let operator = before_v[before_operator.len()..].trim();
    let up_to_name = before_operator.trim_end_matches(|c| " *`:|(@\"".contains(c));
    let gap = &before_v[up_to_name.len()..];

    let may_be_count = !number.contains('.') && !has_v && !after.starts_with(".x");
    let starts_phrase =
        after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let is_count = may_be_count
        && (number == "0" || gap.contains('(') || (gap.contains(['|', ':']) && starts_phrase));
    if gap.is_empty() || is_count {
        return Vec::new();
    }
    let Some(up_to_name) = without_the_word_version(up_to_name, gap, number) else {
        return Vec::new();
    };
    let name = last_word(up_to_name);
    if number == "8" && has_v && RUN_ON_V8.contains(&package_key(name).as_str()) {
        return Vec::new();
    }
    let earlier =
        up_to_name[..up_to_name.len() - name.len()].strip_suffix(' ').map_or("", last_word);

    let mut names = vec![name];
    if name.eq_ignore_ascii_case("rust") && number.len() == 4 && may_be_count {
        names = vec!["edition"];
    } else if !earlier.is_empty() {
        names.insert(0, &up_to_name[up_to_name.len() - name.len() - 1 - earlier.len()..]);
    }
    names.retain(|name| !name.is_empty() && !name.ends_with('.'));
    // "The next 3 steps" and "open 2 files" name packages too.
    let is_used = matches!(earlier, "use" | "uses" | "using" | "with");
    if may_be_count && gap == " " && (starts_phrase || !is_used) {
        names.retain(|name| *name == "edition" || !name.chars().all(|c| c.is_ascii_lowercase()));
    }
    let at_least =
        operator.contains(['>', '≥']) || OR_LATER.iter().any(|end| after.starts_with(end));
    let quotes_manifest = operator.contains(['^', '~']);
    names
        .into_iter()
        .map(|name| StatedVersion { name, number, at_least, quotes_manifest })
        .collect()
}

/// Drops "version" from "Node version", and keeps it where the project's own version is meant.
/// That one must have three parts, or else the number is no claim at all.
fn without_the_word_version<'a>(text: &'a str, gap: &str, number: &str) -> Option<&'a str> {
    if !last_word(text).eq_ignore_ascii_case(OWN_VERSION) {
        return Some(text);
    }
    let rest = text[..text.len() - OWN_VERSION.len()].trim_end_matches([' ', '*']);
    let is_own = OWN_MARKS.contains(&last_word(rest).to_lowercase().as_str())
        || (rest.is_empty() && gap.contains([':', '|']));
    if !is_own {
        return Some(rest);
    }
    (number.matches('.').count() >= 2).then_some(text)
}

fn last_word(text: &str) -> &str {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "@/._-".contains(c));
    &text[rest.len()..]
}
