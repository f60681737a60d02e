//! Which files of the tree each scoped rule matches.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::file::AuditedFile;
use crate::claims::{Repo, parent_of};
use crate::instructions::Governs;
use crate::instructions::globs::{Glob, Matcher};

/// What the globs of one scoped rule match.
pub struct GlobMatches {
    /// The folders that directly hold a matching file, from the repository's root.
    pub folders: BTreeSet<String>,
    /// For each of the rule's globs, whether any file matches it.
    pub live: Vec<bool>,
}

/// Each file in lower case, as globs see it, and as it is. The list is sorted.
type Lowered<'a> = Vec<(String, &'a str)>;

/// The matches of each scoped rule, by its index among `files`.
pub fn of_rules(files: &[AuditedFile], repo: &Repo) -> HashMap<usize, GlobMatches> {
    let mut by_base: HashMap<&str, Lowered> = HashMap::new();
    let mut by_rule = HashMap::new();
    for (at, file) in files.iter().enumerate() {
        if let Governs::Globs { .. } = file.governs
            && let Some(base) = &file.folder
        {
            let tree = by_base.entry(base).or_insert_with(|| lowered(repo, base));
            by_rule.insert(at, matches(&file.frontmatter.globs, tree));
        }
    }
    by_rule
}

fn lowered<'a>(repo: &'a Repo, base: &str) -> Lowered<'a> {
    let mut files = Lowered::new();
    for file in repo.files_under(base) {
        files.push((file[base.len()..].trim_start_matches('/').to_lowercase(), file));
    }
    files.sort();
    files
}

fn matches(globs: &[Glob], tree: &Lowered) -> GlobMatches {
    let has_exceptions = globs.iter().any(|glob| glob.pattern.starts_with('!'));
    let whole = has_exceptions.then(|| Matcher::new(globs));
    let mut folders = BTreeSet::new();
    let mut live = Vec::new();
    for glob in globs {
        let this_glob = Matcher::new([glob]);
        // An exception is never reported as dead.
        let mut is_live = glob.pattern.starts_with('!');
        for (lower, file) in candidates(glob, tree) {
            if is_live && folders.contains(parent_of(file)) || !this_glob.matches(Path::new(lower))
            {
                continue;
            }
            is_live = true;
            if whole.as_ref().is_none_or(|whole| whole.matches(Path::new(lower))) {
                folders.insert(parent_of(file));
            }
        }
        live.push(is_live);
    }
    GlobMatches { folders: folders.into_iter().map(str::to_owned).collect(), live }
}

/// The files that hold a pattern's literal parts. Only these are worth the matcher's time.
fn candidates<'a>(
    glob: &Glob,
    tree: &'a Lowered<'a>,
) -> impl Iterator<Item = &'a (String, &'a str)> {
    let pattern = glob.effective().to_lowercase();
    let plain = pattern.split(['[', '\\']).next().unwrap_or("");
    let is_anchored = pattern.trim_end_matches('/').contains('/');
    let literal_start = plain.trim_start_matches('/').split(['*', '?']).next().unwrap_or("");
    let start = if is_anchored { literal_start.trim_end_matches('/') } else { "" };
    let first = tree.partition_point(|(file, _)| file.as_str() < start);
    let count = tree[first..].partition_point(|(file, _)| file.starts_with(start));
    let last_literal = plain.rsplit(['*', '?', '/']).find(|part| !part.is_empty()).unwrap_or("");
    let finder = memchr::memmem::Finder::new(last_literal).into_owned();
    tree[first..first + count]
        .iter()
        .filter(move |(file, _)| finder.find(file.as_bytes()).is_some())
}
