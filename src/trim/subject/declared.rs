//! The files that a rule's own frontmatter names, under a key that the client does not know.

use super::area::Area;
use super::mentions::Names;
use crate::instructions::frontmatter::analyse;
use crate::text::frontmatter;

/// Other tools have these keys, and people guess them.
const KEYS: &[&str] = &["globs", "glob", "applyTo", "appliesTo", "applies_to", "scope", "path"];

/// What a rule says that it is for.
pub fn description(text: &str) -> Option<&str> {
    let yaml = &text[frontmatter::as_written(text)?.yaml];
    let mut fields = yaml.lines().filter_map(frontmatter::key_and_value);
    fields.find(|(key, _)| *key == "description").map(|(_, value)| value)
}

/// The key and the area that it gives.
pub fn area(names: &Names, text: &str) -> Option<(&'static str, Area)> {
    let yaml = &text[frontmatter::as_written(text)?.yaml];
    KEYS.iter().find_map(|key| {
        let renamed = format!("---\n{yaml}---\n").replace(&format!("\n{key}:"), "\npaths:");
        let mut globs: Vec<_> =
            analyse(&renamed).globs.into_iter().map(|glob| glob.pattern).collect();
        // A list of plain words holds tags.
        if !globs
            .iter()
            .all(|glob| glob.contains(['*', '/', '.']) && !glob.contains(['"', '\\', '!']))
        {
            return None;
        }
        globs.retain(|glob| names.matches_any(glob));
        if globs.is_empty() {
            return None;
        }
        Some((*key, Area::Kind { name: String::new(), globs }))
    })
}
