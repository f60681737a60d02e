//! Reads the `key: value` lines of a note's frontmatter.
//!
//! Real descriptions are often invalid YAML, so no YAML parser is asked.

use std::collections::BTreeMap;
use std::ops::Range;

use super::outline::indent;
use crate::text::frontmatter::key_and_value;

/// One value of the frontmatter.
#[derive(Debug)]
pub struct NoteField {
    /// The value on one line, without its quotes.
    pub value: String,
    pub lines: Range<usize>,
}

/// The fields at any depth, by their keys in lower case. `lines` are numbered from `first_line`.
pub fn read(lines: &[&str], first_line: usize) -> BTreeMap<String, NoteField> {
    let mut fields = BTreeMap::new();
    let mut next = 0;
    while let Some(line) = lines.get(next) {
        let start = next;
        next += 1;
        // A key without a value, such as `metadata:`, only holds further fields.
        let Some((key, value)) = key_and_value(line).filter(|(_, value)| !value.is_empty()) else {
            continue;
        };
        let opens_a_block = matches!(value.trim_end_matches(['-', '+']), ">" | "|");
        let mut parts = if opens_a_block { vec![] } else { vec![value] };
        while let Some(more) = lines.get(next).filter(|more| indent(more) > indent(line)) {
            parts.push(more.trim());
            next += 1;
        }
        let field = NoteField {
            value: unquote(&parts.join(" ")),
            lines: first_line + start..first_line + next,
        };
        fields.entry(key.to_ascii_lowercase()).or_insert(field);
    }
    fields
}

fn unquote(value: &str) -> String {
    if let Some(inner) = between(value, '"') {
        inner.replace("\\\"", "\"").replace("\\\\", "\\")
    } else if let Some(inner) = between(value, '\'') {
        inner.replace("''", "'")
    } else {
        value.to_owned()
    }
}

fn between(value: &str, quote: char) -> Option<&str> {
    value.strip_prefix(quote)?.strip_suffix(quote)
}
