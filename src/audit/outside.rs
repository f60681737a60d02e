//! Sets aside the instruction files that a link leads out of the project.
//!
//! A clone can link its `CLAUDE.md` to any file of the user's, and a report often ends up in a public
//! log. So such a file is named, and nothing that was read from it reaches a rule.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::client::boundary::Boundary;
use crate::instructions::listing::Definition;
use crate::instructions::{Loads, Site};

/// Takes those files out of `loads` and `definitions`, with all that they import and every remark about them.
/// Gives each one's path in the project, and the real path behind it.
pub fn set_aside(
    loads: &mut Loads,
    definitions: &mut Vec<Definition>,
    dir: &Path,
) -> BTreeMap<PathBuf, PathBuf> {
    let boundary = Boundary::around(dir);
    let mut outside = BTreeMap::new();
    for file in &loads.files {
        if let Some(real) = boundary.foreign_file(&file.found_as) {
            outside.insert(file.found_as.clone(), real);
        }
    }
    // An import in such a file is a part of its text, so only the project's own imports are named.
    let reals: Vec<_> = outside.values().cloned().collect();
    let is_in_outside_file = |site: &Site| reals.contains(&site.file);
    let mut hidden = reals.clone();
    for file in loads.files.iter().filter(|file| file.imported_by.iter().any(is_in_outside_file)) {
        outside.remove(&file.found_as);
        hidden.push(file.path.clone());
    }
    loads.files.retain(|file| !hidden.contains(&file.path));
    loads.skipped.retain(|skipped| {
        let importer = skipped.importer.as_ref();
        if hidden.contains(&skipped.path) || importer.is_some_and(|by| hidden.contains(&by.file)) {
            return false;
        }
        // A linked rule waits for the user's approval, and is named like a file that loads.
        match boundary.foreign_file(&skipped.path) {
            Some(real) if real.is_file() && importer.is_none() => {
                outside.insert(skipped.path.clone(), real);
                false
            }
            _ => true,
        }
    });
    definitions.retain(|definition| {
        let Some(real) = boundary.foreign_file(&definition.found_as) else { return true };
        outside.insert(definition.found_as.clone(), real);
        false
    });
    outside
}
