//! Reads and parses each file and each rules folder once, however often the loader asks.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::frontmatter::{self, Frontmatter};
use super::globs::Matcher;
use super::imports::{self, Import};
use super::markdown::is_space;
use super::near_miss::{self, NearMiss};
use super::sent;
use super::skipped::SkipCause;
use super::tree::Tree;
use crate::sys::read;

/// A link can lead to a whole disk, so a walk below one folder stops after this many entries.
pub const MAX_ENTRIES: usize = 20_000;
/// A small clone can unpack into thousands of huge files. Past this weight no more are read.
const MAX_TOTAL_WEIGHT: usize = 32 << 20;
/// A glob or an import weighs as much as this many bytes of text.
const REFERENCE_WEIGHT: usize = 512;
/// Each import is looked up, and a missing one is searched for and reported.
const MAX_IMPORTS_OF_ONE_FILE: usize = 2000;

/// How much has been read so far, in bytes of text.
#[derive(Default)]
pub struct Weight(Cell<usize>);

impl Weight {
    /// The bytes of a file, unless it is too large, by itself or with those before it.
    pub fn read(&self, tree: &Tree, path: &Path) -> io::Result<Vec<u8>> {
        if let Err(error) = self.add(0)
            && tree.is_file(path)
        {
            return Err(error);
        }
        let bytes = tree.read(path, sent::MAX_FILE_BYTES)?;
        self.add(bytes.len())?;
        Ok(bytes)
    }

    fn add(&self, weight: usize) -> io::Result<()> {
        self.0.set(self.0.get() + weight);
        if self.0.get() > MAX_TOTAL_WEIGHT {
            return Err(io::Error::other("the instruction files are past 32 MiB in all"));
        }
        Ok(())
    }
}

/// An instruction file that has something to send.
pub struct ParsedFile {
    /// Its path, with symlinks resolved.
    pub real: PathBuf,
    /// Its text without frontmatter and comments.
    pub body: String,
    pub frontmatter: Frontmatter,
    pub imports: Vec<Import>,
    /// The misspelled imports whose target exists.
    pub near_misses: Vec<NearMiss>,
    pub is_utf16: bool,
    matcher: OnceCell<Matcher>,
}

impl ParsedFile {
    fn read(tree: &Tree, weight: &Weight, path: &Path) -> Result<Self, SkipCause> {
        let bytes = weight.read(tree, path).map_err(|error| match error.kind() {
            ErrorKind::NotFound if tree.is_symlink(path) => SkipCause::DanglingLink,
            ErrorKind::NotFound | ErrorKind::NotADirectory => SkipCause::Missing,
            _ if tree.is_dir(path) => SkipCause::Folder,
            _ => SkipCause::Unreadable(error.to_string()),
        })?;
        // The client reads every file as UTF-8 and keeps a byte order mark, unlike `read::decode`.
        let text = String::from_utf8_lossy(&bytes);
        let body = sent::body(&text);
        if body.chars().all(is_space) {
            return Err(SkipCause::Empty);
        }
        let real = tree.real(path);
        let mut near_misses = near_miss::scan(&text);
        near_misses.retain(|miss| tree.is_file(&miss.target(&real)));
        let frontmatter = frontmatter::analyse(&text);
        let imports = imports::scan(&text);
        if imports.len() > MAX_IMPORTS_OF_ONE_FILE {
            return Err(SkipCause::Unreadable("it has more than 2,000 imports".to_owned()));
        }
        weight
            .add((frontmatter.globs.len() + imports.len()) * REFERENCE_WEIGHT)
            .map_err(|error| SkipCause::Unreadable(error.to_string()))?;
        Ok(Self {
            real,
            body,
            frontmatter,
            imports,
            near_misses,
            is_utf16: read::sniff_utf16(&bytes).is_some(),
            matcher: OnceCell::new(),
        })
    }

    /// Instructions that are written into the settings file at the path `real`.
    pub fn inline(real: PathBuf, text: &str) -> Self {
        Self {
            real,
            body: text.to_owned(),
            frontmatter: Frontmatter::default(),
            imports: Vec::new(),
            near_misses: Vec::new(),
            is_utf16: false,
            matcher: OnceCell::new(),
        }
    }

    /// Whether it has `paths` that the client understands.
    pub fn is_scoped(&self) -> bool {
        !self.frontmatter.globs.is_empty()
    }

    /// The patterns of its `paths`, with braces expanded.
    pub fn patterns(&self) -> Vec<String> {
        self.frontmatter.globs.iter().map(|glob| glob.pattern.clone()).collect()
    }

    /// Whether its `paths` match a file, which is given from the folder that they start from.
    pub fn matches(&self, relative: &Path) -> bool {
        let globs = &self.frontmatter.globs;
        self.matcher.get_or_init(|| Matcher::new(globs)).matches(relative)
    }
}

/// A file at any depth below a folder.
pub struct FileBelow {
    pub path: PathBuf,
    /// The targets of the symlinks on the way to it, from the folder itself on.
    pub link_targets: Vec<PathBuf>,
}

/// What has been read from one tree so far.
pub struct FileCache {
    tree: Tree,
    weight: Weight,
    files: RefCell<HashMap<PathBuf, Result<Rc<ParsedFile>, SkipCause>>>,
    folders: RefCell<HashMap<PathBuf, Rc<[FileBelow]>>>,
}

impl FileCache {
    /// A cache that has read nothing of the tree yet.
    pub fn new(tree: Tree) -> Self {
        Self {
            tree,
            weight: Weight::default(),
            files: RefCell::default(),
            folders: RefCell::default(),
        }
    }

    /// The file at `path`, or why it has nothing to send.
    pub fn parse(&self, path: &Path) -> Result<Rc<ParsedFile>, SkipCause> {
        let mut files = self.files.borrow_mut();
        let entry = files.entry(path.to_owned());
        entry
            .or_insert_with(|| ParsedFile::read(&self.tree, &self.weight, path).map(Rc::new))
            .clone()
    }

    /// Every file below a folder, through links too, sorted by name. The client takes them in the
    /// order of the file system.
    pub fn below(&self, folder: &Path) -> Rc<[FileBelow]> {
        if let Some(files) = self.folders.borrow().get(folder) {
            return files.clone();
        }
        let mut walk = FolderWalk { tree: &self.tree, files: Vec::new(), entered: HashSet::new() };
        if self.tree.is_dir(folder) {
            walk.visit(folder.to_owned(), Vec::new());
        }
        let files: Rc<[FileBelow]> = walk.files.into();
        self.folders.borrow_mut().insert(folder.to_owned(), files.clone());
        files
    }
}

struct FolderWalk<'a> {
    tree: &'a Tree,
    files: Vec<FileBelow>,
    /// The real paths of the folders so far, so that a loop of links ends.
    entered: HashSet<PathBuf>,
}

impl FolderWalk<'_> {
    fn visit(&mut self, path: PathBuf, mut link_targets: Vec<PathBuf>) {
        if self.files.len() + self.entered.len() >= MAX_ENTRIES {
            return;
        }
        if self.tree.is_symlink(&path) {
            link_targets.push(self.tree.real(&path));
        }
        if !self.tree.is_dir(&path) {
            self.files.push(FileBelow { path, link_targets });
            return;
        }
        let is_new = self.entered.insert(self.tree.real(&path));
        if is_new {
            for child in self.tree.children(&path) {
                self.visit(child, link_targets.clone());
            }
        }
    }
}
