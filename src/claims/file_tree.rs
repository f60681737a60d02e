//! The files and folders of a repository, indexed by name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::file_list::{MOST_WALKED, list_checkout, walk};
use super::repo_path::{ancestors, ends_with_segments, from_native, is_under, name_of, parent_of};
use crate::git::{self, Revision};
use crate::instructions::Tree;
use crate::sys::{paths, read};

/// From so many files on, a comparison of two commits is slow.
const MANY_FILES: usize = 2_000;

/// The files that git does not ignore.
pub struct FileTree {
    root: PathBuf,
    listing: Listing,
    /// Sorted, so that the files of a folder are next to one another.
    files: Vec<String>,
    folders: Vec<String>,
    by_name: HashMap<String, Vec<TreeIndex>>,
    /// The answers of [`Self::is_left_out`], each of which costs a git process.
    left_out: Mutex<HashMap<String, bool>>,
    files_read: Mutex<HashSet<String>>,
}

/// Where the list of files came from.
enum Listing {
    Git,
    Walk,
    /// The files are those of a commit, and are read from this tree.
    Commit(Tree),
}

/// An index into the files or into the folders.
#[derive(Clone, Copy)]
enum TreeIndex {
    File(usize),
    Folder(usize),
}

impl FileTree {
    /// Indexes the checkout that holds `folder`, or without one the folder itself.
    pub(super) fn open(folder: &Path) -> Self {
        let folder = paths::real(folder);
        match list_checkout(&folder) {
            Some((root, files)) => Self::index(root, Listing::Git, files),
            None => Self::index(folder.clone(), Listing::Walk, walk(&folder)),
        }
    }

    /// Indexes the commit that `tree` reads, or else what [`Self::open`] does.
    pub fn of(tree: &Tree, folder: &Path) -> Self {
        let Some(revision) = tree.revision() else { return Self::open(folder) };
        let mut files: Vec<_> = revision.names().map(str::to_owned).collect();
        // A list of the work tree has each submodule as one file, and so must this one.
        files.extend(revision.submodules.iter().cloned());
        Self::index(revision.root.clone(), Listing::Commit(tree.clone()), files)
    }

    fn revision(&self) -> Option<&Revision> {
        match &self.listing {
            Listing::Commit(tree) => tree.revision(),
            Listing::Git | Listing::Walk => None,
        }
    }

    fn index(root: PathBuf, listing: Listing, mut files: Vec<String>) -> Self {
        files.sort_unstable();
        files.dedup();
        let mut folders = Vec::new();
        let mut by_name: HashMap<String, Vec<TreeIndex>> = HashMap::new();
        let mut previous = "";
        for (at, file) in files.iter().enumerate() {
            for folder in ancestors(parent_of(file)).take_while(|up| !is_under(previous, up)) {
                let entry = TreeIndex::Folder(folders.len());
                by_name.entry(name_of(folder).to_owned()).or_default().push(entry);
                folders.push(folder.to_owned());
            }
            by_name.entry(name_of(file).to_owned()).or_default().push(TreeIndex::File(at));
            previous = file;
        }
        Self {
            root,
            listing,
            files,
            folders,
            by_name,
            left_out: Mutex::default(),
            files_read: Mutex::default(),
        }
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

    /// Whether the tree is too large for its commits to be compared one by one.
    pub(super) fn is_large(&self) -> bool {
        self.files.len() >= MANY_FILES
    }

    /// The commit that the tree's history ends in.
    pub(super) fn tip(&self) -> &str {
        self.revision().map_or("HEAD", |revision| &revision.id)
    }

    /// The files that the last commit has and git's index lacks.
    pub(super) fn staged_deletions(&self) -> Vec<String> {
        if !matches!(self.listing, Listing::Git) {
            return Vec::new();
        }
        // With `--cached` git reads no file of the work tree, so it can start no filter.
        let args = ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", "HEAD", "--"];
        let output = git::output(&self.root, &args, "").unwrap_or_default();
        output.split_terminator('\0').map(str::to_owned).collect()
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
            TreeIndex::File(at) => self.files[at].as_str(),
            TreeIndex::Folder(at) => self.folders[at].as_str(),
        });
        paths.filter(move |path| ends_with_segments(path, suffix))
    }

    /// Whether any file or folder ends with these whole segments.
    pub fn has_ending(&self, suffix: &str) -> bool {
        self.ending_with(suffix).next().is_some()
    }

    /// Whether the path is there, ignored or not.
    pub fn exists(&self, path: &str) -> bool {
        match &self.listing {
            Listing::Commit(tree) => self.holds(path) || tree.exists(&self.root.join(path)),
            Listing::Git | Listing::Walk => self.root.join(path).symlink_metadata().is_ok(),
        }
    }

    /// Whether the path is a listed file, or a folder with one.
    pub(super) fn holds(&self, path: &str) -> bool {
        self.lists(path) || !self.files_under(path).is_empty()
    }

    /// Whether the path is a folder, or a link to one.
    pub fn is_folder(&self, path: &str) -> bool {
        match &self.listing {
            Listing::Commit(tree) => tree.is_dir(&self.root.join(path)),
            Listing::Git | Listing::Walk => self.root.join(path).is_dir(),
        }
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
        self.files_read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        let tree = match &self.listing {
            Listing::Commit(tree) => tree,
            Listing::Git | Listing::Walk => &Tree::default(),
        };
        let real = tree.real(&self.root.join(path));
        if !real.starts_with(&self.root) || real.starts_with(self.root.join(".git")) {
            return None;
        }
        Some(read::decode(tree.read(&real, read::MIB).ok()?).content)
    }

    /// The paths that [`Self::read`] has been asked for.
    pub fn files_read(&self) -> HashSet<String> {
        self.files_read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Each of these listed files that can be read, with its text.
    pub(super) fn read_many(&self, paths: &[&str]) -> Vec<(String, String)> {
        let Some(revision) = self.revision() else { return self.read_from_disk(paths) };
        let mut texts = Vec::new();
        for (path, bytes) in
            revision.read_many(paths.iter().map(|path| self.root.join(path)).collect())
        {
            if bytes.len() as u64 <= read::MIB {
                texts.extend(self.relative(&path).zip(Some(read::decode(bytes).content)));
            }
        }
        texts
    }

    /// Resolving a path costs a system call for each of its segments, so each folder is resolved
    /// once, and a file only if a link leads to it.
    fn read_from_disk(&self, files: &[&str]) -> Vec<(String, String)> {
        let mut is_real_by_folder = HashMap::new();
        let mut texts = Vec::new();
        for file in files {
            let is_in_real_folder =
                *is_real_by_folder.entry(parent_of(file)).or_insert_with(|| {
                    let folder = self.root.join(parent_of(file));
                    paths::real(&folder) == folder
                });
            let path = self.root.join(file);
            let text = if is_in_real_folder && !path.is_symlink() {
                read::text(&path, read::MIB).ok().map(|text| text.content)
            } else {
                self.read(file)
            };
            texts.extend(text.map(|text| ((*file).to_owned(), text)));
        }
        texts
    }
}
