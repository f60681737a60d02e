//! The files and folders of a repository, indexed by name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::repo_path::{ancestors, ends_with_segments, from_native, is_under, name_of, parent_of};
use crate::git::ignore::Ignores;
use crate::git::{self, Checkout};
use crate::sys::{paths, read};

/// Without git the walk stops after so many files, so that starting in a home folder is harmless.
const MOST_WALKED: usize = 500_000;
/// This file is meant to be ignored by git, and is listed all the same.
const LOCAL_FILE: &str = "CLAUDE.local.md";
#[rustfmt::skip]
const UNWALKED_FOLDERS: &[&str] = &[
    ".git", "node_modules", "venv", ".venv", "target", "dist", "__pycache__",
];

/// The files that git does not ignore.
pub struct FileTree {
    root: PathBuf,
    listing: Listing,
    /// Sorted, so that the files of a folder are next to one another.
    files: Vec<String>,
    folders: Vec<String>,
    by_name: HashMap<String, Vec<Entry>>,
    /// The answers of [`Self::is_left_out`], each of which costs a git process.
    left_out: Mutex<HashMap<String, bool>>,
}

/// Where the list of files came from.
enum Listing {
    Git,
    Walk,
}

/// An index into the files or into the folders.
#[derive(Clone, Copy)]
enum Entry {
    File(usize),
    Folder(usize),
}

impl FileTree {
    /// Indexes the checkout that holds `folder`, or without one the folder itself.
    pub fn open(folder: &Path) -> Self {
        let folder = paths::real(folder);
        match list_checkout(&folder) {
            Some((root, files)) => Self::index(root, Listing::Git, files),
            None => Self::index(folder.clone(), Listing::Walk, walk(&folder)),
        }
    }

    fn index(root: PathBuf, listing: Listing, mut files: Vec<String>) -> Self {
        files.sort_unstable();
        files.dedup();
        let mut folders = Vec::new();
        let mut by_name: HashMap<String, Vec<Entry>> = HashMap::new();
        let mut previous = "";
        for (at, file) in files.iter().enumerate() {
            for folder in ancestors(parent_of(file)).take_while(|up| !is_under(previous, up)) {
                let entry = Entry::Folder(folders.len());
                by_name.entry(name_of(folder).to_owned()).or_default().push(entry);
                folders.push(folder.to_owned());
            }
            by_name.entry(name_of(file).to_owned()).or_default().push(Entry::File(at));
            previous = file;
        }
        Self { root, listing, files, folders, by_name, left_out: Mutex::default() }
    }

    /// The folder that every path of the tree starts from.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether git listed the files, and so can be asked about their history.
    pub fn is_in_git(&self) -> bool {
        !matches!(self.listing, Listing::Walk)
    }

    /// Whether every file is listed. If not, nothing is known to be absent.
    pub fn is_complete(&self) -> bool {
        self.is_in_git() || self.files.len() < MOST_WALKED
    }

    /// The tree's name for a real path inside the root.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(from_native)
    }

    /// Every listed file, in order.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Whether this very path is among the listed files.
    pub fn lists(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// The files at any depth under a folder.
    pub fn files_under(&self, folder: &str) -> &[String] {
        if folder.is_empty() {
            return &self.files;
        }
        // In sorted order `0` is the character after `/`.
        let [start, end] = [format!("{folder}/"), format!("{folder}0")]
            .map(|bound| self.files.partition_point(|file| *file < bound));
        &self.files[start..end]
    }

    /// The files and folders whose path ends with these whole segments.
    pub fn ending_with(&self, suffix: &str) -> impl Iterator<Item = &str> {
        let named = self.by_name.get(name_of(suffix)).into_iter().flatten();
        let paths = named.map(|entry| match *entry {
            Entry::File(at) => self.files[at].as_str(),
            Entry::Folder(at) => self.folders[at].as_str(),
        });
        paths.filter(move |path| ends_with_segments(path, suffix))
    }

    /// Whether any file or folder ends with these whole segments.
    pub fn has_ending(&self, suffix: &str) -> bool {
        self.ending_with(suffix).next().is_some()
    }

    /// Whether the path is there, ignored or not.
    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// Whether the path is a folder, or a link to one.
    pub fn is_folder(&self, path: &str) -> bool {
        self.root.join(path).is_dir()
    }

    /// Whether the path lies in a submodule or a nested repository, which git lists as one file.
    pub fn is_in_submodule(&self, path: &str) -> bool {
        ancestors(path).any(|above| {
            self.lists(above)
                && self.root.join(above).symlink_metadata().is_ok_and(|entry| entry.is_dir())
        })
    }

    /// Whether git tracks a path that a sparse or partial checkout has not put on disk.
    pub fn is_left_out(&self, path: &str) -> bool {
        let file = match self.files_under(path).first() {
            Some(inside) => inside,
            None if self.lists(path) => path,
            None => return false,
        };
        if !self.is_in_git() || self.exists(file) {
            return false;
        }
        let mut known = self.left_out.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(file.to_owned()).or_insert_with(|| {
            let blob = git::output(&self.root, &["cat-file", "-e", &format!(":0:{file}")], "");
            let status = git::output(&self.root, &["ls-files", "-t", "--", file], "");
            // `S` marks a file that the checkout is told to skip.
            blob.is_none() || status.is_some_and(|status| status.starts_with('S'))
        })
    }

    /// The text of a file of at most 1 MiB, unless a link leads it out of the repository.
    pub fn read(&self, path: &str) -> Option<String> {
        let real = paths::real(&self.root.join(path));
        if !real.starts_with(&self.root) || real.starts_with(self.root.join(".git")) {
            return None;
        }
        read::text(&real, read::MIB).ok().map(|text| text.content)
    }
}

/// The root and the files of the checkout that holds `folder`. A folder that its checkout ignores
/// is a project of its own, and has none.
fn list_checkout(folder: &Path) -> Option<(PathBuf, Vec<String>)> {
    let root = Checkout::find(folder)?.root;
    let args = ["ls-files", "-zco", "--exclude-standard", &format!("--exclude=!{LOCAL_FILE}")];
    let output = git::output(&root, &args, "")?;
    let files: Vec<String> =
        output.split_terminator('\0').map(|file| file.trim_end_matches('/').into()).collect();
    let inside = from_native(folder.strip_prefix(&root).ok()?);
    files.iter().any(|file| is_under(file, &inside)).then_some((root, files))
}

fn walk(root: &Path) -> Vec<String> {
    let ignores = Ignores::below(root);
    let mut walk = Ignores::unfiltered_walk(root);
    walk.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !UNWALKED_FOLDERS.iter().any(|name| entry.file_name() == *name)
            && !ignores.ignore(entry.path(), is_folder)
    });
    let files = walk.build().flatten().filter_map(|entry| {
        if entry.file_type()?.is_dir() {
            Some(entry.path().join(LOCAL_FILE)).filter(|local| local.exists())
        } else {
            Some(entry.into_path())
        }
    });
    let relative = files.filter_map(|file| file.strip_prefix(root).ok().map(from_native));
    relative.take(MOST_WALKED).collect()
}
