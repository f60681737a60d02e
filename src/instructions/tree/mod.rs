//! The files that the loader reads: those on the disk, or those of a git revision, with or without
//! planned changes on top.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use anyhow::Result;

use crate::git::Revision;
use crate::sys::{paths, read};

/// What is at a path, if the last link in it is not followed.
enum PathKind {
    File,
    Folder,
    Link(PathBuf),
}

/// A file system to read from. The default is the disk as it is. Every path must be absolute.
#[derive(Clone, Default)]
pub struct Tree {
    revision: Option<Arc<Revision>>,
    /// The planned content of each file by its real path, or `None` for one that is to go.
    planned: BTreeMap<PathBuf, Option<Arc<[u8]>>>,
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree").field("planned", &self.planned.keys()).finish_non_exhaustive()
    }
}

impl Tree {
    /// The checkout around `folder` as it was at a commit. What no commit holds comes from the
    /// disk: ignored files such as `CLAUDE.local.md`, submodules, and all outside the checkout.
    pub fn at_revision(folder: &Path, name: &str) -> Result<Self> {
        Self::at_revision_for(folder, name, &HashSet::new())
    }

    /// [`Self::at_revision`] for a caller that knows which files it is `likely` to read, by their
    /// paths from the checkout's root. Fetching them at once saves a run of git for each.
    pub fn at_revision_for(folder: &Path, name: &str, likely: &HashSet<String>) -> Result<Self> {
        let revision = Revision::open(&paths::real(folder), name, |path| {
            let has_instructions = path.contains(".claude/")
                || path.ends_with("CLAUDE.md")
                || path.ends_with("AGENTS.md");
            (has_instructions && path.ends_with(".md")) || likely.contains(path)
        })?;
        Ok(Self { revision: Some(Arc::new(revision)), ..Self::default() })
    }

    /// The commit that is read in place of the disk, if there is one.
    pub fn revision(&self) -> Option<&Revision> {
        self.revision.as_deref()
    }

    /// Reads a file as if it had this content. A link is written through, and folders are implied.
    pub fn plan_write(&mut self, path: &Path, content: &[u8]) {
        self.planned.insert(self.real(path), Some(content.into()));
    }

    /// Reads as if a file or a link had been removed.
    pub fn plan_removal(&mut self, path: &Path) {
        self.planned.insert(self.with_real_folder(path), None);
    }

    /// The bytes of a regular file of at most `limit` bytes.
    pub fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if self.is_plain_disk() {
            return read::bytes(path, limit);
        }
        let real = self.real(path);
        match self.node(&real) {
            None => return Err(ErrorKind::NotFound.into()),
            Some(PathKind::Folder) => return Err(ErrorKind::IsADirectory.into()),
            Some(PathKind::Link(_)) => {
                return Err(io::Error::other("it is a loop of symbolic links"));
            }
            Some(PathKind::File) => {}
        }
        if let Some(Some(content)) = self.planned.get(&real) {
            if content.len() as u64 > limit {
                return Err(read::too_large(limit));
            }
            return Ok(content.to_vec());
        }
        if let Some(revision) = &self.revision
            && let Some(blob) = revision.blob(&real)
        {
            return revision.read(blob, limit);
        }
        read::bytes(&real, limit)
    }

    /// The path with its symlinks resolved, as far as it exists.
    pub fn real(&self, path: &Path) -> PathBuf {
        if self.is_plain_disk() {
            return paths::real(path);
        }
        let mut links_left = paths::MAX_LINKS;
        self.resolve(PathBuf::new(), path, &mut links_left)
    }

    /// Whether the path leads to a regular file.
    pub fn is_file(&self, path: &Path) -> bool {
        if self.is_plain_disk() {
            return path.is_file();
        }
        matches!(self.node(&self.real(path)), Some(PathKind::File))
    }

    /// Whether the path leads to a folder.
    pub fn is_dir(&self, path: &Path) -> bool {
        if self.is_plain_disk() {
            return path.is_dir();
        }
        matches!(self.node(&self.real(path)), Some(PathKind::Folder))
    }

    /// Whether the path leads to a file or a folder.
    pub fn exists(&self, path: &Path) -> bool {
        if self.is_plain_disk() {
            return path.exists();
        }
        matches!(self.node(&self.real(path)), Some(PathKind::File | PathKind::Folder))
    }

    /// Whether the path itself is a symlink, wherever that leads.
    pub fn is_symlink(&self, path: &Path) -> bool {
        if self.is_plain_disk() {
            return path.is_symlink();
        }
        matches!(self.node(&self.with_real_folder(path)), Some(PathKind::Link(_)))
    }

    /// What is directly in a folder, sorted by name. A folder that cannot be read is empty.
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let real = if self.is_plain_disk() { folder.to_owned() } else { self.real(folder) };
        let on_disk = fs::read_dir(&real).into_iter().flatten().flatten();
        let mut names: BTreeSet<_> = on_disk.map(|child| child.file_name()).collect();
        if !self.is_plain_disk() {
            let depth = real.iter().count();
            let mut last_child = Vec::new();
            for path in self.virtual_paths_below(&real) {
                // The paths come in order, and comparing bytes is far quicker than splitting a path.
                if !last_child.is_empty()
                    && path.as_os_str().as_encoded_bytes().starts_with(&last_child)
                {
                    continue;
                }
                let Some(name) = path.iter().nth(depth) else { continue };
                last_child = [real.join(name).as_os_str().as_encoded_bytes(), b"/"].concat();
                names.insert(name.to_owned());
            }
            names.retain(|name| self.node(&real.join(name)).is_some());
        }
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    /// The files below a real folder that the revision or the plan has, whatever is on the disk.
    pub(super) fn virtual_paths_below<'a>(
        &'a self,
        folder: &'a Path,
    ) -> impl Iterator<Item = &'a Path> {
        let committed = self.revision.iter().flat_map(|revision| revision.paths_below(folder));
        committed.chain(self.planned_paths_below(folder))
    }

    fn planned_paths_below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let written = self.planned.iter().filter(|(_, content)| content.is_some());
        written.map(|(path, _)| path.as_path()).filter(move |path| path.starts_with(folder))
    }

    fn is_plain_disk(&self) -> bool {
        self.revision.is_none() && self.planned.is_empty()
    }

    fn with_real_folder(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.real(folder).join(name),
            _ => path.to_owned(),
        }
    }

    /// Walks `rest` from the real folder `start`, following links as the system would.
    fn resolve(&self, start: PathBuf, rest: &Path, links_left: &mut usize) -> PathBuf {
        let mut reached = start;
        for part in rest.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(reached.pop()),
                Component::Prefix(_) | Component::RootDir => reached.push(part),
                Component::Normal(name) => {
                    reached.push(name);
                    if *links_left > 0
                        && let Some(PathKind::Link(target)) = self.node(&reached)
                    {
                        *links_left -= 1;
                        reached.pop();
                        reached = self.resolve(reached, &target, links_left);
                    }
                }
            }
        }
        reached
    }

    /// The folder of `path` must be real. The plan is asked first, then the revision, then the disk.
    fn node(&self, path: &Path) -> Option<PathKind> {
        if let Some(content) = self.planned.get(path) {
            return content.as_ref().map(|_| PathKind::File);
        }
        if self.planned_paths_below(path).next().is_some() {
            return Some(PathKind::Folder);
        }
        if let Some(revision) = &self.revision {
            match revision.blob(path) {
                Some(blob) if blob.is_link => {
                    let target = revision.read(blob, read::MIB).ok()?;
                    return Some(PathKind::Link(
                        String::from_utf8_lossy(&target).into_owned().into(),
                    ));
                }
                Some(_) => return Some(PathKind::File),
                None if !path.starts_with(&revision.root) => {}
                None if revision.paths_below(path).next().is_some() => {
                    return Some(PathKind::Folder);
                }
                None => {}
            }
        }
        let kind = path.symlink_metadata().ok()?.file_type();
        if self.revision.as_ref().is_some_and(|revision| !revision.is_unversioned(path)) {
            return None;
        }
        if kind.is_symlink() {
            return fs::read_link(path).ok().map(PathKind::Link);
        }
        Some(if kind.is_dir() { PathKind::Folder } else { PathKind::File })
    }
}

#[cfg(all(test, unix))]
mod tests;
