//! Whether a file that is already known governs a path, with no look at the disk.

use std::collections::HashMap;
use std::path::Path;

use super::globs::Matcher;

/// Keeps each rule's matcher, since a replay asks about thousands of paths.
#[derive(Default)]
pub struct Coverage {
    matchers: HashMap<Vec<String>, Matcher>,
}

impl Coverage {
    /// Whether touching `path` would load a file that governs `folder` with these `globs`, as in
    /// [`super::Governs`]. With no globs it governs the whole folder.
    pub fn covers(&mut self, folder: &str, globs: &[String], path: &str) -> bool {
        // Most paths fail this test, which is much cheaper than comparing their components.
        if !path.starts_with(folder) {
            return false;
        }
        let Ok(relative) = Path::new(path).strip_prefix(folder) else { return false };
        if globs.is_empty() {
            return true;
        }
        if !self.matchers.contains_key(globs) {
            self.matchers.insert(globs.to_vec(), Matcher::of_patterns(globs));
        }
        self.matchers[globs].matches(relative)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_covers_what_is_below_it_and_a_rule_what_it_matches() {
        let mut coverage = Coverage::default();
        assert!(coverage.covers("/r/api", &[], "/r/api/x/a.ts"));
        assert!(!coverage.covers("/r/api", &[], "/r/api2/a.ts"));
        let globs = ["SRC/**/*.ts".to_owned(), "!src/gen/*.ts".to_owned()];
        assert!(coverage.covers("/r", &globs, "/r/src/x/A.ts"));
        assert!(!coverage.covers("/r", &globs, "/r/src/gen/a.ts"));
        assert!(!coverage.covers("/r", &globs, "/r/lib/a.ts"));
    }
}
