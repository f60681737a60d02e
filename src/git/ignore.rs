//! Git's ignore files, read within limits.
//!
//! The `ignore` crate's own walk opens whatever is named `.gitignore`, be it a FIFO or a link to
//! `/dev/zero`, and compiles any number of patterns. So it walks for us with its filters off, and
//! the files are read here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::checkout::Checkout;
use crate::sys::read::{self, MIB};

/// A compiled pattern takes hundreds of times the memory of its text. Past this much text, in all
/// the different ignore files of one tree, patterns are left out.
const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_BYTES_OF_ONE_FILE: usize = 64 << 10;
const MAX_BYTES_OF_ONE_PATTERN: usize = 1024;
const MAX_BRACES_IN_ONE_PATTERN: usize = 32;

/// Whether a glob is safe to compile. One with deeply nested braces overflows the stack.
pub fn is_tame(pattern: &str) -> bool {
    pattern.len() <= MAX_BYTES_OF_ONE_PATTERN
        && pattern.matches('{').count() <= MAX_BRACES_IN_ONE_PATTERN
}

/// The ignore rules of a tree, each file read when it is first needed. Threads can share it.
pub struct Ignores {
    /// No ignore file above this folder counts.
    top: PathBuf,
    /// The user's own patterns, which any file of the tree outranks.
    global: Gitignore,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// The rules that hold in each folder, outermost first.
    by_folder: HashMap<PathBuf, Arc<[Rules]>>,
    /// A monorepo repeats one ignore file in every package, and it is compiled once.
    by_text: HashMap<String, Arc<Gitignore>>,
    pattern_bytes: usize,
}

/// The patterns of one folder's ignore file.
#[derive(Clone)]
struct Rules {
    folder: PathBuf,
    patterns: Arc<Gitignore>,
}

impl Ignores {
    /// The rules in `top` and below it, which are the same on every machine.
    pub fn below(top: &Path) -> Self {
        Self { top: top.to_owned(), global: Gitignore::empty(), known: Mutex::default() }
    }

    /// The rules that git would use in `folder`: those of its whole checkout, and the user's own.
    pub fn as_git_sees(folder: &Path) -> Self {
        let checkout = Checkout::find(folder);
        let ignores = Self::below(checkout.as_ref().map_or(folder, |checkout| &checkout.root));
        // Unit tests must not read the developer's own git configuration.
        if cfg!(test) { ignores } else { Self { global: Gitignore::global().0, ..ignores } }
    }

    /// A walk of `root` that opens no file and follows no link. The caller filters it.
    pub fn unfiltered_walk(root: &Path) -> WalkBuilder {
        let mut walk = WalkBuilder::new(root);
        walk.standard_filters(false);
        walk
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
            let verdict = rules.patterns.matched(relative, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        self.global.matched(from_top, is_folder).is_ignore()
    }
}

impl Known {
    fn rules_in(&mut self, folder: &Path, top: &Path) -> Arc<[Rules]> {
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
            let own = Rules { folder: folder.to_owned(), patterns: self.compile(text) };
            rules = rules.iter().cloned().chain([own]).collect();
        }
        self.by_folder.insert(folder.to_owned(), Arc::clone(&rules));
        rules
    }

    fn compile(&mut self, text: String) -> Arc<Gitignore> {
        if let Some(patterns) = self.by_text.get(&text) {
            return Arc::clone(patterns);
        }
        if self.pattern_bytes + text.len() > MAX_PATTERN_BYTES {
            return Arc::new(Gitignore::empty());
        }
        self.pattern_bytes += text.len();
        let mut builder = GitignoreBuilder::new(".");
        for line in text.lines() {
            // Git too skips a pattern that it cannot read.
            let _ = builder.add_line(None, line);
        }
        let patterns = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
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
        if !line.is_empty() && !line.starts_with('#') && is_tame(line) {
            patterns.extend([line, "\n"]);
        }
    }
    patterns
}
