//! Finds the memory that a project left behind when it was moved or renamed.
//!
//! The client names a project's memory folder after the project's path, so a move strands it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::client::folders;

/// The memory folders of projects that have the same name as `root`, then of projects that are gone.
pub fn memory_folders(root: &Path) -> Vec<PathBuf> {
    let Some(projects) = folders::projects_dir().and_then(|dir| fs::read_dir(dir).ok()) else {
        return Vec::new();
    };
    let name_ending =
        format!("-{}", folders::slug(Path::new(root.file_name().unwrap_or_default())));
    let top = root.ancestors().last().unwrap_or(root);
    let mut namesakes = Vec::new();
    let mut gone = Vec::new();
    for project in projects.flatten() {
        let Ok(slug) = project.file_name().into_string() else { continue };
        let memory = project.path().join("memory");
        if !fs::read_dir(&memory).is_ok_and(|mut entries| entries.next().is_some()) {
            continue;
        }
        if slug.ends_with(&name_ending) {
            namesakes.push(memory);
        } else if slug
            .strip_prefix(&folders::slug(top))
            .is_some_and(|rest| !leads_to_folder(top, rest))
        {
            gone.push(memory);
        }
    }
    namesakes.sort();
    gone.sort();
    [namesakes, gone].concat()
}

/// Whether a path below `folder` has this slug. A slug loses information, so the disk is asked.
fn leads_to_folder(folder: &Path, slug: &str) -> bool {
    let Ok(entries) = fs::read_dir(folder) else { return false };
    entries.flatten().any(|entry| {
        let Some(rest) = slug.strip_prefix(&folders::slug(Path::new(&entry.file_name()))) else {
            return false;
        };
        rest.is_empty()
            || rest.strip_prefix('-').is_some_and(|rest| leads_to_folder(&entry.path(), rest))
    })
}
