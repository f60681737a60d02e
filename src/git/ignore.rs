//! Git's ignore files, read within limits.
//!
//! In a cloned repository a `.gitignore` can be a FIFO, a link to `/dev/zero`, or a list of any length.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::checkout::Checkout;
use super::patterns::Patterns;
use super::user_ignores;
use crate::sys::read::{self, MIB};

/// Every pattern is tried on every path. Past this much text, in all the different ignore files of
/// one tree, patterns are left out.
const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_BYTES_OF_ONE_FILE: usize = 64 << 10;

/// The ignore rules of a tree, each file read when it is first needed. Threads can share it.
pub struct Ignores {
    /// No ignore file above this folder counts.
    top: PathBuf,
    /// The user's own patterns, which any file of the tree outranks.
    global: Patterns,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// The rules that hold in each folder, outermost first.
    by_folder: HashMap<PathBuf, Arc<[IgnorePatterns]>>,
    /// A monorepo repeats one ignore file in every package, and it is read into patterns once.
    by_text: HashMap<String, Arc<Patterns>>,
    pattern_bytes: usize,
}

/// The patterns of one folder's ignore file.
#[derive(Clone)]
struct IgnorePatterns {
    folder: PathBuf,
    patterns: Arc<Patterns>,
}

impl Ignores {
    /// The rules in `top` and below it, which are the same on every machine.
    pub fn below(top: &Path) -> Self {
        Self { top: top.to_owned(), global: Patterns::default(), known: Mutex::default() }
    }

    /// The rules that git would use in `folder`: those of its whole checkout, and the user's own.
    pub fn as_git_sees(folder: &Path) -> Self {
        let checkout = Checkout::find(folder);
        let ignores = Self::below(checkout.as_ref().map_or(folder, |checkout| &checkout.root));
        // Unit tests must not read the developer's own git configuration.
        if cfg!(test) {
            return ignores;
        }
        let text = user_ignores::file().map(|file| text_of(&file)).unwrap_or_default();
        Self { global: Patterns::of(text.lines()), ..ignores }
    }

    /// Whether a pattern ignores this path itself. The folders above it are not judged, since a walk
    /// never enters an ignored one.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let (Some(folder), Ok(from_top)) = (path.parent(), path.strip_prefix(&self.top)) else {
            return false;
        };
        if path == self.top {
            return false;
        }
        let all_rules = {
            let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
            known.rules_in(folder, &self.top)
        };
        for rules in all_rules.iter().rev() {
            let Ok(relative) = path.strip_prefix(&rules.folder) else { continue };
            if let Some(is_ignored) = rules.patterns.verdict(relative, is_folder) {
                return is_ignored;
            }
        }
        self.global.select(from_top, is_folder)
    }
}

impl Known {
    fn rules_in(&mut self, folder: &Path, top: &Path) -> Arc<[IgnorePatterns]> {
        if let Some(rules) = self.by_folder.get(folder) {
            return Arc::clone(rules);
        }
        let mut rules = match folder.parent() {
            Some(parent) if folder != top => self.rules_in(parent, top),
            _ => Arc::default(),
        };
        let mut text = String::new();
        if folder == top {
            text += &text_of(&folder.join(".git/info/exclude"));
        }
        text += &text_of(&folder.join(".gitignore"));
        if !text.is_empty() {
            let of_folder =
                IgnorePatterns { folder: folder.to_owned(), patterns: self.patterns_in(text) };
            rules = rules.iter().cloned().chain([of_folder]).collect();
        }
        self.by_folder.insert(folder.to_owned(), Arc::clone(&rules));
        rules
    }

    fn patterns_in(&mut self, text: String) -> Arc<Patterns> {
        if let Some(patterns) = self.by_text.get(&text) {
            return Arc::clone(patterns);
        }
        if self.pattern_bytes + text.len() > MAX_PATTERN_BYTES {
            return Arc::default();
        }
        self.pattern_bytes += text.len();
        let patterns = Arc::new(Patterns::of(text.lines()));
        self.by_text.insert(text, Arc::clone(&patterns));
        patterns
    }
}

/// The patterns of an ignore file that are within the limits, one on each line.
pub fn text_of(file: &Path) -> String {
    let Ok(text) = read::text(file, MIB) else { return String::new() };
    let mut patterns = String::new();
    for line in text.content.lines() {
        if patterns.len() + line.len() > MAX_BYTES_OF_ONE_FILE {
            break;
        }
        if !line.is_empty() && !line.starts_with('#') {
            patterns.extend([line, "\n"]);
        }
    }
    patterns
}
