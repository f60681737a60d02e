//! The words of a text, for telling what it is about and what it says of itself.

use std::collections::BTreeSet;

use crate::text::prose::Words;

const FILLER: &str = "a about after all also an and any are as at be been before but by can do \
    does for from has have how i if in into is it its of on or our should so than that the their \
    them then there these they this to up us was we were what when which will with you your";
const NEGATIONS: &[&str] = &["never", "not", "no", "don", "dont", "avoid", "without"];
const CORRECTIONS: &[&str] = &[
    "correction",
    "corrects",
    "corrected",
    "supersedes",
    "replaces",
    "no longer",
    "instead",
    "actually",
    "overrides",
];

/// Scripts that are written without spaces.
pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The words that carry meaning, in lower case and the singular; ideographs count in pairs.
pub fn significant(text: &str) -> BTreeSet<String> {
    static SKIPPED: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| FILLER.split(' ').collect());
    let lower = text.to_lowercase();
    let mut words = BTreeSet::new();
    for word in lower.split(|c: char| !c.is_alphanumeric() || is_ideograph(c)) {
        if !word.is_empty() && !SKIPPED.contains(word) {
            let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
            words.insert(singular.unwrap_or(word).to_owned());
        }
    }
    let pairs = lower.chars().zip(lower.chars().skip(1));
    let pairs = pairs.filter(|(a, b)| is_ideograph(*a) && is_ideograph(*b));
    words.extend(pairs.map(|(a, b)| String::from_iter([a, b])));
    words
}

pub fn is_negated(words: &BTreeSet<String>) -> bool {
    NEGATIONS.iter().copied().any(|word| words.contains(word))
}

/// A text's words without its inline code, in which phrases can be looked up.
pub fn prose(text: &str) -> Words {
    Words::new(&text.split('`').step_by(2).collect::<Vec<_>>().join(" _ "))
}

/// An order that holds at all times: "Never …", "… MUST …".
pub fn is_hard_rule(text: &str) -> bool {
    const OPENERS: &[&str] = &[
        "never",
        "always",
        "do not",
        "dont",
        "must",
        "hard rule",
        "nunca",
        "siempre",
        "niemals",
        "никогда",
    ];
    let opens = |clause: &str| prose(clause).starts_with(OPENERS);
    ["NEVER", "ALWAYS", "MUST", "must ", "必须", "禁止", "不要"]
        .iter()
        .any(|word| text.contains(word))
        || text.split(['.', ':', ';', '—']).any(opens)
}

pub fn is_correction(text: &str) -> bool {
    text.contains(", not ") || prose(text).has(CORRECTIONS)
}

/// What a dedup leaves in place of a statement.
pub fn is_pointer(text: &str) -> bool {
    text.starts_with("See ")
}

pub fn is_open_task(text: &str) -> bool {
    text.starts_with("[ ]") || text.contains("TODO")
}

/// At most `limit` characters on one line, cut after a word and never inside inline code.
pub fn clip(text: &str, limit: usize) -> String {
    let text = text.replace('\n', " ");
    if text.chars().count() <= limit {
        return text;
    }
    let mut kept: String = text.chars().take(limit.saturating_sub(3)).collect();
    if let Some(space) = kept.rfind(' ').filter(|space| *space > kept.len() / 2) {
        kept.truncate(space);
    }
    for mark in ["`", "**"] {
        if kept.matches(mark).count() % 2 == 1 {
            let at = kept.rfind(mark).unwrap_or_default();
            let end = if mark == "`" { kept.len() } else { at + mark.len() };
            kept.replace_range(at..end, "");
        }
    }
    format!("{}...", kept.trim_end_matches([' ', ',', ';', ':', '.', '(', '—', '-']))
}
