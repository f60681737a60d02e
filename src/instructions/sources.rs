//! Reads and parses each file and each rules folder once, however often the loader asks.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::frontmatter::{self, Frontmatter};
use super::globs::{Glob, Matcher, could_match};
use super::imports::{self, Import};
use super::markdown::is_space;
use super::near_miss::{self, NearMiss};
use super::{Cause, sent};
use crate::sys::{paths, read};

/// A link from a rules folder can lead to a whole disk.
const MAX_RULE_ENTRIES: usize = 20_000;
/// A small clone can unpack into thousands of huge files. Past this weight no more are read.
const MAX_TOTAL_WEIGHT: usize = 32 << 20;
/// What a glob or an import weighs, as if it were this many bytes of text.
const REFERENCE_WEIGHT: usize = 512;
/// Each import is looked up, and a missing one is searched for and reported.
const MAX_IMPORTS_OF_ONE_FILE: usize = 2000;

pub struct Source {
    pub real: PathBuf,
    /// Without frontmatter and comments.
    pub body: String,
    pub frontmatter: Frontmatter,
    pub imports: Vec<Import>,
    /// Those whose target exists.
    pub near_misses: Vec<NearMiss>,
    pub is_utf16: bool,
    matcher: OnceCell<Matcher>,
}

impl Source {
    fn read(path: &Path) -> Result<Self, Cause> {
        let bytes = read::bytes(path, sent::MAX_FILE_BYTES).map_err(|e| match e.kind() {
            ErrorKind::NotFound if path.is_symlink() => Cause::DanglingLink,
            ErrorKind::NotFound | ErrorKind::NotADirectory => Cause::Missing,
            _ if path.is_dir() => Cause::Folder,
            _ => Cause::Unreadable(e.to_string()),
        })?;
        // Not `read::decode`: the client reads every file as UTF-8, and keeps the mark.
        let text = String::from_utf8_lossy(&bytes);
        let body = sent::body(&text);
        if body.chars().all(is_space) {
            return Err(Cause::Empty);
        }
        let real = paths::real(path);
        let mut near_misses = near_miss::scan(&text);
        near_misses.retain(|miss| miss.target(&real).is_file());
        Ok(Self {
            real,
            body,
            frontmatter: frontmatter::analyse(&text),
            imports: imports::scan(&text),
            near_misses,
            is_utf16: read::sniff_utf16(&bytes).is_some(),
            matcher: OnceCell::new(),
        })
    }

    /// Instructions that are written into a settings file.
    pub fn inline(settings_file: &Path, text: &str) -> Self {
        Self {
            real: paths::real(settings_file),
            body: text.to_owned(),
            frontmatter: Frontmatter::default(),
            imports: Vec::new(),
            near_misses: Vec::new(),
            is_utf16: false,
            matcher: OnceCell::new(),
        }
    }

    pub fn is_scoped(&self) -> bool {
        !self.frontmatter.globs.is_empty()
    }

    pub fn patterns(&self) -> Vec<String> {
        self.frontmatter.globs.iter().map(|glob| glob.pattern.clone()).collect()
    }

    pub fn matches(&self, relative: &Path) -> bool {
        let globs = &self.frontmatter.globs;
        could_match(globs.iter().map(Glob::effective), relative)
            && self.matcher.get_or_init(|| Matcher::new(globs)).matches(relative)
    }
}

/// A file somewhere below a rules folder.
pub struct RuleEntry {
    pub path: PathBuf,
    /// The targets of the symlinks on the way to it, from the rules folder itself on.
    pub link_targets: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Sources {
    files: RefCell<HashMap<PathBuf, Result<Rc<Source>, Cause>>>,
    weight: Cell<usize>,
    rule_folders: RefCell<HashMap<PathBuf, Rc<[RuleEntry]>>>,
}

impl Sources {
    pub fn file(&self, path: &Path) -> Result<Rc<Source>, Cause> {
        let mut files = self.files.borrow_mut();
        files.entry(path.to_owned()).or_insert_with(|| self.read_within_limit(path)).clone()
    }

    fn read_within_limit(&self, path: &Path) -> Result<Rc<Source>, Cause> {
        let too_much = Cause::Unreadable("the instruction files are past 32 MiB in all".to_owned());
        let bytes = path.metadata().map_or(0, |file| file.len());
        if (1..=sent::MAX_FILE_BYTES).contains(&bytes) && path.is_file() {
            self.weight.set(self.weight.get() + bytes as usize);
            if self.weight.get() > MAX_TOTAL_WEIGHT {
                return Err(too_much);
            }
        }
        let source = Source::read(path)?;
        if source.imports.len() > MAX_IMPORTS_OF_ONE_FILE {
            return Err(Cause::Unreadable("it has more than 2,000 imports".to_owned()));
        }
        let references = source.frontmatter.globs.len() + source.imports.len();
        self.weight.set(self.weight.get() + references * REFERENCE_WEIGHT);
        if self.weight.get() > MAX_TOTAL_WEIGHT {
            return Err(too_much);
        }
        Ok(Rc::new(source))
    }

    /// Sorted by name. The client takes them in the order of the file system.
    pub fn rules(&self, folder: &Path) -> Rc<[RuleEntry]> {
        let list = || {
            let mut listing = Listing::default();
            if folder.is_dir() {
                listing.visit(folder.to_owned(), Vec::new());
            }
            listing.entries.into()
        };
        self.rule_folders.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }
}

#[derive(Default)]
struct Listing {
    entries: Vec<RuleEntry>,
    folders: HashSet<PathBuf>,
}

impl Listing {
    fn visit(&mut self, path: PathBuf, mut link_targets: Vec<PathBuf>) {
        if self.entries.len() + self.folders.len() >= MAX_RULE_ENTRIES {
            return;
        }
        if path.is_symlink() {
            link_targets.push(paths::real(&path));
        }
        if !path.is_dir() {
            self.entries.push(RuleEntry { path, link_targets });
        } else if self.folders.insert(paths::real(&path)) {
            let children = fs::read_dir(&path).into_iter().flatten().flatten();
            let mut children: Vec<_> = children.map(|child| child.path()).collect();
            children.sort();
            for child in children {
                self.visit(child, link_targets.clone());
            }
        }
    }
}
