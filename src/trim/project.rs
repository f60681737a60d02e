//! The project that is being trimmed, and the names of its files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::git::ignore::Ignores;

/// The walk stops after this many files.
const MAX_FILES: usize = 500_000;

/// A name is a path from the project's root, with `/` on every system.
pub struct ProjectFiles {
    /// The real path of the checkout, or outside git of the folder in which the sessions began.
    pub root: PathBuf,
    files: OnceCell<Vec<String>>,
}

impl ProjectFiles {
    /// The project at this root. Its files are listed when they are first needed.
    pub fn at(root: PathBuf) -> Self {
        Self { root, files: OnceCell::new() }
    }

    /// The sorted names of the files that git does not ignore.
    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let ignores = Ignores::as_git_sees(&self.root);
            let walk = WalkDir::new(&self.root).min_depth(1).into_iter().filter_entry(|entry| {
                let is_folder = entry.file_type().is_dir();
                let is_other_checkout = is_folder && entry.path().join(".git").exists();
                entry.file_name() != ".git"
                    && !is_other_checkout
                    && !ignores.ignore(entry.path(), is_folder)
            });
            let files = walk.flatten().filter(|entry| !entry.file_type().is_dir());
            let mut names: Vec<_> =
                files.filter_map(|entry| self.name_of(entry.path())).take(MAX_FILES).collect();
            names.sort();
            names
        })
    }

    /// The files at any depth in a folder.
    pub fn files_in(&self, folder: &str) -> &[String] {
        let prefix = format!("{folder}/");
        let rest = &self.files()[self.files().partition_point(|name| *name < prefix)..];
        &rest[..rest.partition_point(|name| name.starts_with(&prefix))]
    }

    /// Whether the file is there and git does not ignore it, so that the whole team has it.
    pub fn shares(&self, name: &str) -> bool {
        self.files().binary_search_by(|file| file.as_str().cmp(name)).is_ok()
    }

    /// Whether git would ignore a file of this name.
    pub fn ignores(&self, name: &str) -> bool {
        let ignores = Ignores::as_git_sees(&self.root);
        let path = self.root.join(name);
        let mut below_root = path.ancestors().take_while(|above| *above != self.root);
        below_root.any(|part| ignores.ignore(part, part != path))
    }

    /// The name of a path, if that lies in the project.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts: Option<Vec<_>> =
            path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }
}

/// The folder of a name, which is empty for the root.
pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of a name.
pub fn last_part(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, last)| last)
}

/// Whether `name` is `folder` or lies in it.
pub fn is_within(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
