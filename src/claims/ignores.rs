//! What git would ignore. The paths that are asked about need not exist.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::file_tree::FileTree;
use super::repo_path::{ancestors, ends_with_segments, parent_of};
use crate::git::ignore::text_of;
use crate::git::patterns::Patterns;

/// A `.gitignore` with more folders above it is too local to speak for the whole repository.
const NEAR_THE_TOP: usize = 3;

/// The ignore files of a tree, each read when it is first needed.
#[derive(Default)]
pub struct IgnoreRules {
    by_folder: Mutex<HashMap<String, Arc<Patterns>>>,
    patterns_near_top: OnceLock<Vec<String>>,
}

impl IgnoreRules {
    /// Whether git would ignore the path, as a file or as a folder.
    pub fn covers(&self, tree: &FileTree, path: &str) -> bool {
        if path.is_empty() {
            return false;
        }
        for folder in ancestors(parent_of(path)) {
            let rules = self.rules_in(tree, folder);
            let rest = path[folder.len()..].trim_start_matches('/');
            if let Some(is_ignored) = rules.nearest_verdict(Path::new(rest)) {
                return is_ignored;
            }
            // A pattern such as `logs/*` ignores all that would make git keep the folder.
            if rules.select(Path::new(&format!("{rest}/\u{1}")), false) {
                return true;
            }
        }
        false
    }

    /// Whether a `.gitignore` near the top names a path that ends like this one.
    pub fn names_ending(&self, tree: &FileTree, path: &str) -> bool {
        let patterns = self.patterns_near_top.get_or_init(|| read_patterns_near_top(tree));
        patterns.iter().any(|pattern| ends_with_segments(pattern, path))
    }

    fn rules_in(&self, tree: &FileTree, folder: &str) -> Arc<Patterns> {
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.to_owned()).or_insert_with(|| Arc::new(read_rules(tree, folder))).clone()
    }
}

fn read_rules(tree: &FileTree, folder: &str) -> Patterns {
    let mut texts = Vec::new();
    if folder.is_empty() {
        texts.push(text_of(&tree.root().join(".git/info/exclude")));
    }
    texts.push(text_of(&tree.root().join(folder).join(".gitignore")));
    Patterns::of(texts.iter().flat_map(|text| text.lines()))
}

fn read_patterns_near_top(tree: &FileTree) -> Vec<String> {
    let files = tree.ending_with(".gitignore");
    let near_top = files.filter(|file| file.matches('/').count() <= NEAR_THE_TOP);
    let mut patterns = Vec::new();
    for text in near_top.filter_map(|file| tree.read(file)) {
        let lines = text.lines().filter(|line| !line.starts_with(['#', '!']));
        patterns.extend(lines.map(|line| line.trim().trim_end_matches('/').to_owned()));
    }
    patterns
}
