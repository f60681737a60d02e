//! Lists the files of a project: by asking git, or else by walking its folders.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::repo_path::{from_native, is_under};
use crate::git::ignore::Ignores;
use crate::git::{self, Checkout};

/// Without git the walk stops after so many files, so that starting in a home folder is harmless.
pub const MOST_WALKED: usize = 500_000;
/// This file is meant to be ignored by git, and is listed all the same.
const LOCAL_FILE: &str = "CLAUDE.local.md";
#[rustfmt::skip]
const UNWALKED_FOLDERS: &[&str] = &[
    ".git", "node_modules", "venv", ".venv", "target", "dist", "__pycache__",
];

/// The root and the files of the checkout that holds `folder`. A folder that its checkout ignores
/// is a project of its own, and has none.
pub fn list_checkout(folder: &Path) -> Option<(PathBuf, Vec<String>)> {
    let root = Checkout::find(folder)?.root;
    let args = ["ls-files", "-zco", "--exclude-standard", &format!("--exclude=!{LOCAL_FILE}")];
    let output = git::output(&root, &args, "")?;
    let files: Vec<String> =
        output.split_terminator('\0').map(|file| file.trim_end_matches('/').into()).collect();
    let inside = from_native(folder.strip_prefix(&root).ok()?);
    files.iter().any(|file| is_under(file, &inside)).then_some((root, files))
}

/// The files below `root` that git would not ignore.
pub fn walk(root: &Path) -> Vec<String> {
    let ignores = Ignores::below(root);
    let walk = WalkDir::new(root).into_iter().filter_entry(|entry| {
        let is_unwalked = UNWALKED_FOLDERS.iter().any(|name| entry.file_name() == *name);
        entry.depth() == 0
            || !(is_unwalked || ignores.ignore(entry.path(), entry.file_type().is_dir()))
    });
    let files = walk.flatten().filter_map(|entry| {
        if entry.file_type().is_dir() {
            Some(entry.path().join(LOCAL_FILE)).filter(|local| local.exists())
        } else {
            Some(entry.into_path())
        }
    });
    let relative = files.filter_map(|file| file.strip_prefix(root).ok().map(from_native));
    relative.take(MOST_WALKED).collect()
}
