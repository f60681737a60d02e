//! Finds the files and folders of the project that a text names.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::area::Area;
use super::kinds::{is_code, is_test};
use crate::instructions::globs::Matcher;
use crate::trim::project::{ProjectFiles, folder_of, is_within, last_part};

/// A shorter name of a class or a module is too likely to be an ordinary word.
const MIN_IDENTIFIER: usize = 8;
/// With no more files of code than this, a share of them says nothing.
const SMALL_PROJECT: usize = 30;

/// The project's files and folders, by the ways in which people write them.
pub struct Names<'a> {
    pub project: &'a ProjectFiles,
    by_last_part: HashMap<&'a str, Vec<&'a str>>,
    /// The files by their names up to the first dot.
    by_stem: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Names<'a> {
    /// Indexes the project's files and their folders.
    pub fn of(project: &'a ProjectFiles) -> Self {
        let mut names = Self { project, by_last_part: HashMap::new(), by_stem: HashMap::new() };
        let mut folders = BTreeSet::new();
        for file in project.files() {
            names.by_last_part.entry(last_part(file)).or_default().push(file);
            if let Some((stem, ending)) = last_part(file).split_once('.')
                && !ending.contains('.')
            {
                names.by_stem.entry(stem).or_default().push(file);
            }
            let mut folder = folder_of(file);
            while !folder.is_empty() && folders.insert(folder) {
                names.by_last_part.entry(last_part(folder)).or_default().push(folder);
                folder = folder_of(folder);
            }
        }
        names
    }

    /// Whether the project has files below this name.
    pub fn is_folder(&self, name: &str) -> bool {
        !self.project.files_in(name).is_empty()
    }

    /// The folders that have this last part.
    pub fn folders_called(&self, last: &str) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        let all = self.by_last_part.get(last).into_iter().flatten().copied();
        all.filter(|name| self.is_folder(name))
    }

    /// Whether several files or folders end in this last part.
    pub fn is_ambiguous(&self, last: &str) -> bool {
        self.by_last_part.get(last).is_some_and(|names| names.len() > 1)
    }

    /// What a text names beyond doubt. A document is only further reading, so it does not count.
    pub fn in_text(&self, text: &str) -> BTreeSet<String> {
        let named = words_of(text).filter_map(|word| self.meant_by(word));
        named.filter(|name| !name.ends_with(".md")).map(str::to_owned).collect()
    }

    /// Whether a file is in an area, or a folder has files that are.
    pub fn overlaps(&self, area: &Area, name: &str) -> bool {
        match area {
            Area::Folder(folder) => is_within(name, folder),
            Area::Kind { globs, .. } => {
                let matcher = Matcher::of_patterns(globs);
                let inside = self.project.files_in(name).iter().map(String::as_str);
                [name].into_iter().chain(inside).any(|file| matcher.matches(Path::new(file)))
            }
        }
    }

    /// The files of an area.
    pub fn files_of(&self, area: &Area) -> Vec<&'a String> {
        match area {
            Area::Folder(folder) => self.project.files_in(folder).iter().collect(),
            Area::Kind { globs, .. } => {
                let matcher = Matcher::of_patterns(globs);
                self.project
                    .files()
                    .iter()
                    .filter(|file| matcher.matches(Path::new(file)))
                    .collect()
            }
        }
    }

    /// Whether an area has more than this percentage of the project's code, tests aside.
    pub fn has_more_than(&self, area: &Area, percentage: usize) -> bool {
        let counts = |name: &&String| is_code(name) && !is_test(name);
        let all = self.project.files().iter().filter(counts).count();
        let inside = self.files_of(area).into_iter().filter(counts).count();
        all > SMALL_PROJECT && inside * 100 > all * percentage
    }

    /// Whether the project has a file in the area.
    pub fn has_any(&self, area: &Area) -> bool {
        !self.files_of(area).is_empty()
    }

    /// Whether the project has a file that matches the glob.
    pub fn matches_any(&self, glob: &str) -> bool {
        self.has_any(&Area::Kind { name: String::new(), globs: vec![glob.to_owned()] })
    }

    fn meant_by(&self, word: &str) -> Option<&'a str> {
        // Such a word is a route or an address.
        if word.starts_with('/') {
            return None;
        }
        let word = word.trim_start_matches("./").trim_start_matches("@/").trim_start_matches('@');
        if let Some((fixed, _)) = word.split_once('*') {
            return self.path(folder_of(fixed));
        }
        if word.contains(['/', '.']) {
            let path = word.trim_end_matches('/');
            // An example of a file that is yet to be written still names its folder.
            let is_example = last_part(path).contains('.') && self.is_folder(folder_of(path));
            return self
                .path(path)
                .or_else(|| self.path(if is_example { folder_of(path) } else { "" }));
        }
        let has_inner_capital = word.chars().skip(1).any(|c| c.is_ascii_uppercase());
        let is_identifier = word.contains('_') || has_inner_capital;
        match self.by_stem.get(word)?[..] {
            [only] if is_identifier && word.len() >= MIN_IDENTIFIER => Some(only),
            _ => None,
        }
    }

    /// The file or folder that has this path from the root, or is the only one to end in it.
    fn path(&self, written: &str) -> Option<&'a str> {
        let candidates = self.by_last_part.get(last_part(written))?;
        let ending = format!("/{written}");
        let endings: Vec<_> = candidates.iter().filter(|name| name.ends_with(&ending)).collect();
        match (candidates.iter().find(|name| **name == written), &endings[..]) {
            (Some(exact), _) => Some(exact),
            (None, [only]) => Some(only),
            _ => None,
        }
    }
}

/// The endings that a text writes as `*.tsx` or `**/*.test.ts`.
pub fn endings_in(text: &str) -> BTreeSet<&str> {
    let globs = words_of(text).map(|word| word.trim_start_matches("**/"));
    let endings = globs.filter_map(|word| word.strip_prefix('*'));
    endings.filter(|ending| ending.starts_with('.') && !ending.contains(['*', '/'])).collect()
}

/// The runs of characters that can be a path, without the marks of bold text or a full stop.
fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-./*@".contains(c));
    words.map(|word| {
        let word = word.trim_end_matches('.');
        if word.starts_with("**/") {
            word
        } else {
            word.trim_start_matches("**").trim_end_matches("**")
        }
    })
}
