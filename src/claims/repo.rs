//! An index of a repository. Its paths are relative to the root, with `/`; the root is `""`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::history::History;
use super::manifests::Versions;
use super::targets::Targets;
use super::words::listed;
use crate::git;
use crate::git::Checkout;
use crate::git::ignore::{Ignores, text_of};
use crate::sys::{paths, read};

/// Without git the walk stops here, so that starting in a home folder is harmless.
const MOST_WALKED: usize = 500_000;
/// It is meant to be ignored, and is listed all the same.
const FEW_FILES: usize = 100;
const LOCAL_FILE: &str = "CLAUDE.local.md";
const UNWALKED: &str = ".git|node_modules|venv|.venv|target|dist|__pycache__";
const SOURCE: &str = "rs|go|py|pyi|ts|tsx|mts|cts|js|jsx|mjs|cjs|vue|svelte|astro|java|kt|kts|\
    scala|groovy|swift|m|mm|c|h|cc|cpp|cxx|hpp|cs|fs|rb|php|ex|exs|erl|hs|ml|clj|cljs|dart|lua|\
    zig|nim|r|jl|pl|sh|bash|ps1|sql|tf|sol|proto|gd|nix|elm|cu";

/// Everything but the list of files is read when first asked for. Threads can share it.
pub struct Repo {
    root: PathBuf,
    in_git: bool,
    complete: bool,
    files: Vec<String>,
    folders: Vec<String>,
    /// The files and folders that have each name.
    by_name: HashMap<String, Vec<Entry>>,
    watched: Vec<String>,
    history: OnceLock<History>,
    ignores: Mutex<HashMap<String, Arc<Gitignore>>>,
    left_out: Mutex<HashMap<String, bool>>,
    ignore_texts: OnceLock<Vec<String>>,
    pub(super) targets: Targets,
    pub(super) versions: OnceLock<Versions>,
    pub(super) sources: OnceLock<Option<String>>,
}

#[derive(Clone, Copy)]
enum Entry {
    File(usize),
    Folder(usize),
}

impl Repo {
    /// Indexes the checkout that holds `folder`, or without one the folder itself.
    pub fn open(folder: &Path) -> Self {
        let folder = paths::real(folder);
        let listed = Checkout::find(&folder).and_then(|checkout| {
            let files = list(&checkout.root)?;
            let inside = slashed(folder.strip_prefix(&checkout.root).ok()?);
            // A folder that the checkout ignores is a project of its own.
            files.iter().any(|file| is_under(file, &inside)).then_some((checkout.root, files))
        });
        let in_git = listed.is_some();
        let (root, mut files) = listed.unwrap_or_else(|| (folder.clone(), walk(&folder)));
        let complete = in_git || files.len() < MOST_WALKED;
        files.sort_unstable();
        files.dedup();
        let (mut folders, mut by_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut previous = "";
        for (at, file) in files.iter().enumerate() {
            let mut folder = parent_of(file);
            while !is_under(previous, folder) {
                let named = by_name.entry(name_of(folder).to_owned()).or_default();
                named.push(Entry::Folder(folders.len()));
                folders.push(folder.to_owned());
                folder = parent_of(folder);
            }
            by_name.entry(name_of(file).to_owned()).or_default().push(Entry::File(at));
            previous = file;
        }
        Self {
            root,
            in_git,
            complete,
            files,
            folders,
            by_name,
            watched: Vec::new(),
            history: OnceLock::new(),
            ignores: Mutex::default(),
            left_out: Mutex::default(),
            ignore_texts: OnceLock::new(),
            targets: Targets::default(),
            versions: OnceLock::new(),
            sources: OnceLock::new(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether every file is listed. If not, nothing is known to be absent.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The index's name for a real path inside the root.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(slashed)
    }

    /// The files that git does not ignore, in order.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Whether the project is so small and young that a text about it names little but its files.
    pub(super) fn is_new(&self) -> bool {
        self.files.len() < FEW_FILES && self.history().is_young()
    }

    /// The files at any depth under a folder.
    pub fn files_under(&self, folder: &str) -> &[String] {
        if folder.is_empty() {
            return &self.files;
        }
        // `0` follows `/`.
        let bound = |next: char| {
            let bound = format!("{folder}{next}");
            self.files.partition_point(|file| *file < bound)
        };
        &self.files[bound('/')..bound('0')]
    }

    /// The files and folders whose path ends with these whole segments.
    pub fn ending_with(&self, suffix: &str) -> impl Iterator<Item = &str> {
        let named = self.by_name.get(name_of(suffix)).into_iter().flatten();
        let paths = named.map(|entry| match *entry {
            Entry::File(at) => self.files[at].as_str(),
            Entry::Folder(at) => self.folders[at].as_str(),
        });
        paths.filter(move |path| ends_with(path, suffix))
    }

    /// Whether the path is on disk, ignored or not.
    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.root.join(path).is_dir()
    }

    /// Whether the path lies in a submodule or a nested repository, which git lists as one file.
    pub fn is_in_submodule(&self, path: &str) -> bool {
        let is_listed =
            |up: &str| self.files.binary_search_by(|file| file.as_str().cmp(up)).is_ok();
        let is_real_folder = |up| self.root.join(up).symlink_metadata().is_ok_and(|m| m.is_dir());
        ancestors(path).any(|up| is_listed(up) && is_real_folder(up))
    }

    /// Whether git tracks a path that a sparse or partial checkout has not put on disk.
    pub fn is_left_out(&self, path: &str) -> bool {
        let own = self.files.binary_search_by(|file| file.as_str().cmp(path)).ok();
        let Some(file) = own.map(|at| &self.files[at]).or(self.files_under(path).first()) else {
            return false;
        };
        if !self.in_git || self.exists(file) {
            return false;
        }
        let ask = |args: &[&str]| git::output(&self.root, args, "");
        let mut known = self.left_out.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        *known.entry(file.clone()).or_insert_with(|| {
            ask(&["cat-file", "-e", &format!(":0:{file}")]).is_none()
                || ask(&["ls-files", "-t", "--", file]).is_some_and(|tag| tag.starts_with('S'))
        })
    }

    /// Where a missing file is now, if git saw it renamed.
    pub fn renamed(&self, path: &str) -> Option<String> {
        self.history().removal(path, &|path| self.exists(path))?.renamed_to
    }

    /// The text of a file of at most 1 MiB, unless a link leads it out of the repository.
    pub fn read(&self, path: &str) -> Option<String> {
        let real = paths::real(&self.root.join(path));
        if !real.starts_with(&self.root) || real.starts_with(self.root.join(".git")) {
            return None;
        }
        read::text(&real, read::MIB).ok().map(|text| text.content)
    }

    /// Whether a `.gitignore` near the top names a path that ends like this one.
    pub fn is_ignored_somewhere(&self, path: &str) -> bool {
        let is_near_top = |file: &&str| file.matches('/').count() <= 3;
        let read = || {
            self.ending_with(".gitignore")
                .filter(is_near_top)
                .filter_map(|file| self.read(file))
                .collect()
        };
        let lines = self.ignore_texts.get_or_init(read).iter().flat_map(|text| text.lines());
        lines
            .filter(|line| !line.starts_with(['#', '!']))
            .any(|line| ends_with(line.trim().trim_end_matches('/'), path))
    }

    /// Whether git would ignore the path, as a file or as a folder. It need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        let verdict = |folder: &str| {
            let rules = self.ignore_rules(folder);
            let rest = path[folder.len()..].trim_start_matches('/');
            let found = rules.matched_path_or_any_parents(rest, true);
            // `logs/*` ignores all that would make git keep the folder.
            let emptied = || rules.matched(format!("{rest}/\u{1}"), false).is_ignore();
            if found.is_none() { emptied().then_some(true) } else { Some(found.is_ignore()) }
        };
        !path.is_empty() && ancestors(parent_of(path)).find_map(verdict).unwrap_or(false)
    }

    fn ignore_rules(&self, folder: &str) -> Arc<Gitignore> {
        let mut known = self.ignores.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let read = || {
            let mut builder = GitignoreBuilder::new(".");
            let exclude = folder.is_empty().then(|| text_of(&self.root.join(".git/info/exclude")));
            let own = text_of(&self.root.join(folder).join(".gitignore"));
            for line in exclude.iter().chain([&own]).flat_map(|text| text.lines()) {
                // Git skips a pattern that it cannot read, too.
                let _ = builder.add_line(None, line);
            }
            Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
        };
        known.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// Names the files whose last change [`History::last_change`] is to know.
    pub fn watch(&mut self, files: Vec<String>) {
        (self.watched, self.history) = (files, OnceLock::new());
    }

    pub fn history(&self) -> &History {
        let read = || History::read(&self.root, &self.watched);
        self.history.get_or_init(|| if self.in_git { read() } else { History::default() })
    }
}

fn list(root: &Path) -> Option<Vec<String>> {
    let args = ["ls-files", "-zco", "--exclude-standard", &format!("--exclude=!{LOCAL_FILE}")];
    let output = git::output(root, &args, "")?;
    Some(output.split_terminator('\0').map(|file| file.trim_end_matches('/').into()).collect())
}

fn walk(root: &Path) -> Vec<String> {
    let (mut walk, ignores) = (Ignores::unfiltered_walk(root), Ignores::below(root));
    walk.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !listed(UNWALKED, &entry.file_name().to_string_lossy())
            && !ignores.ignore(entry.path(), is_folder)
    });
    let file = |entry: ignore::DirEntry| {
        let is_folder = entry.file_type()?.is_dir();
        let path = if is_folder { entry.path().join(LOCAL_FILE) } else { entry.into_path() };
        (!is_folder || path.exists()).then_some(slashed(path.strip_prefix(root).ok()?))
    };
    walk.build().flatten().filter_map(file).take(MOST_WALKED).collect()
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// What follows the last dot of the name, if anything precedes it.
pub fn extension(path: &str) -> &str {
    name_of(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, end)| end)
}

/// Whether the file holds a program, as opposed to prose, data or configuration.
pub fn is_source(path: &str) -> bool {
    listed(SOURCE, extension(path))
}

/// Whether `path` is `folder` or lies inside it.
pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|r| r.is_empty() || r.starts_with('/'))
}

pub(super) fn ends_with(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// A folder and each folder above it, the root last.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent_of(folder)))
}

/// `path` as seen from `folder`, without `.` and `..`. None if it leaves the root.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}
