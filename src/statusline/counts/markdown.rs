//! Counts the CLAUDE.md files and rules of the user and of the project root.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::client::folders;

/// This limit keeps a redraw quick when a link under `rules/` leads into a large tree.
const MAX_ENTRIES: usize = 20_000;

/// The number of CLAUDE.md files, and of rules. A file that two paths reach counts once.
pub fn count(project: &Path) -> (usize, usize) {
    let scopes: Vec<_> =
        folders::config_dir().into_iter().chain([project.join(".claude")]).collect();
    let places = scopes.iter().map(PathBuf::as_path).chain([project]);
    let files = places.flat_map(|place| ["CLAUDE.md", "CLAUDE.local.md"].map(|n| place.join(n)));
    let real: BTreeSet<_> =
        files.filter(|file| file.is_file()).filter_map(|file| file.canonicalize().ok()).collect();
    (real.len(), rules(&scopes))
}

fn rules(scopes: &[PathBuf]) -> usize {
    let mut pending: Vec<_> =
        scopes.iter().filter_map(|scope| scope.join("rules").canonicalize().ok()).collect();
    let (mut visited, mut rules) = (BTreeSet::new(), BTreeSet::new());
    let mut allowance = MAX_ENTRIES;
    while let Some(folder) = pending.pop() {
        if allowance == 0 || !visited.insert(folder.clone()) {
            continue;
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(allowance) {
            allowance -= 1;
            let Some((real, kind)) = resolve(&entry) else { continue };
            if kind.is_dir() {
                pending.push(real);
            } else if kind.is_file() && entry.file_name().as_encoded_bytes().ends_with(b".md") {
                rules.insert(real);
            }
        }
    }
    rules.len()
}

/// The real path and type of an entry of a real folder. Only a link costs a system call.
fn resolve(entry: &fs::DirEntry) -> Option<(PathBuf, fs::FileType)> {
    let kind = entry.file_type().ok()?;
    if !kind.is_symlink() {
        return Some((entry.path(), kind));
    }
    let real = entry.path().canonicalize().ok()?;
    let kind = real.metadata().ok()?.file_type();
    Some((real, kind))
}
