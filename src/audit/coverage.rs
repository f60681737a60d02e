//! Which files of the tree each scoped rule matches.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::file::File;
use crate::claims::{Repo, parent_of};
use crate::instructions::Governs;
use crate::instructions::globs::{Glob, Matcher};

/// For each scoped rule, by its place among the project's files.
#[derive(Default)]
pub struct Coverage(pub HashMap<usize, Matches>);

#[derive(Default)]
pub struct Matches {
    /// The folders that directly hold a matching file, from the repository's root.
    pub folders: BTreeSet<String>,
    /// For each of the rule's globs, whether any file matches it.
    pub live: Vec<bool>,
}

/// Each file in lower case, as globs see it, and as it is. Sorted.
type Lowered<'a> = Vec<(String, &'a str)>;

impl Coverage {
    pub fn of(files: &[File], repo: &Repo) -> Self {
        let mut by_base = HashMap::<&str, Lowered>::new();
        let mut coverage = Self::default();
        for (at, file) in files.iter().enumerate() {
            let (Governs::Globs { .. }, Some(base)) = (&file.loaded.governs, &file.folder) else {
                continue;
            };
            let tree = by_base.entry(base).or_insert_with(|| lowered(repo, base));
            coverage.0.insert(at, matches(&file.frontmatter.globs, tree));
        }
        coverage
    }
}

fn lowered<'a>(repo: &'a Repo, base: &str) -> Lowered<'a> {
    let from_base =
        |file: &'a String| (file[base.len()..].trim_start_matches('/').to_lowercase(), &**file);
    let mut files: Lowered = repo.files_under(base).iter().map(from_base).collect();
    files.sort();
    files
}

fn matches(globs: &[Glob], tree: &Lowered) -> Matches {
    let has_exceptions = globs.iter().any(|glob| glob.pattern.starts_with('!'));
    let whole = has_exceptions.then(|| Matcher::new(globs));
    let (mut folders, mut live) = (BTreeSet::new(), Vec::new());
    for glob in globs {
        let (own, mut is_live) = (Matcher::new([glob]), glob.pattern.starts_with('!'));
        for (lower, file) in candidates(glob, tree) {
            if is_live && folders.contains(parent_of(file)) || !own.matches(Path::new(lower)) {
                continue;
            }
            is_live = true;
            if whole.as_ref().is_none_or(|whole| whole.matches(Path::new(lower))) {
                folders.insert(parent_of(file));
            }
        }
        live.push(is_live);
    }
    Matches { folders: folders.into_iter().map(str::to_owned).collect(), live }
}

/// The files that hold a pattern's literal parts. Only these are worth the matcher's time.
fn candidates<'a>(
    glob: &Glob,
    tree: &'a Lowered<'a>,
) -> impl Iterator<Item = &'a (String, &'a str)> {
    let pattern = glob.effective().to_lowercase();
    let plain = pattern.split(['[', '\\']).next().unwrap_or("");
    let is_anchored = pattern.trim_end_matches('/').contains('/');
    let start = plain.trim_start_matches('/').split(['*', '?']).next().filter(|_| is_anchored);
    let start = start.unwrap_or("").trim_end_matches('/');
    let first = tree.partition_point(|(file, _)| file.as_str() < start);
    let count = tree[first..].partition_point(|(file, _)| file.starts_with(start));
    let last_literal = plain.rsplit(['*', '?', '/']).find(|part| !part.is_empty()).unwrap_or("");
    let finder = memchr::memmem::Finder::new(last_literal).into_owned();
    tree[first..first + count]
        .iter()
        .filter(move |(file, _)| finder.find(file.as_bytes()).is_some())
}
