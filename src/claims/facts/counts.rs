//! "12 files in `src/api/`", "`db/migrations` has 5 migrations".

use std::collections::HashMap;

use super::{Finding, Token};
use crate::claims::{Repo, extension, name_of, parent_of};

const HEDGES: &str = "about|around|roughly|over|under|least|most|than|approx|approximately|nearly|\
    changed|touched|edited|modified|updated|added|moved|fixed|across|of|first|last|top|other";
const BETWEEN: &str = "|in|under|inside|the|has|have|holds|contains|now|currently|folder|\
    directory|with|-|—|–|exactly|only|total|live|are";
/// Words before "files" that leave it meaning all of them, or all of one language.
const PLAIN: &str = "source|python|rust|typescript|javascript|go|java|ruby|markdown|yaml|shell";
const NOT_COUNTED: &str = "index|mod|__init__|README|";

pub fn check(repo: &Repo, tokens: &[Token]) -> Vec<Finding> {
    (0..tokens.len()).filter_map(|at| count_at(repo, tokens, at)).collect()
}

fn count_at(repo: &Repo, tokens: &[Token], at: usize) -> Option<Finding> {
    let claimed: usize = tokens[at].text.parse().ok()?;
    if at > 0 && tokens[at - 1].is(HEDGES) {
        return None;
    }
    let is_files = |at: usize| tokens.get(at).is_some_and(|token| token.is("file|files"));
    let noun = if is_files(at + 2) { at + 2 } else { at + 1 };
    let kind = tokens.get(at + 1).filter(|_| !is_files(at + 1));
    let next_to = |token: &&Token| !token.is(BETWEEN);
    let after = tokens
        .get(noun + 1..)?
        .iter()
        .find(next_to)
        .filter(|_| tokens[noun + 1].is("in|under|inside|live|are"));
    let folder = after.or_else(|| tokens[..at].iter().rev().find(next_to))?.folder(repo)?;

    let files = repo.files_under(folder);
    let stem = |word: &str| word.trim_end_matches('s').to_lowercase();
    let names_folder = kind.is_some_and(|kind| stem(kind.text) == stem(name_of(folder)));
    // One file holds many tests or routes, but one migration.
    let is_one_a_file = names_folder && tokens[noun].is("migrations|scripts|workflows|templates");
    if !is_files(noun) && !is_one_a_file {
        return None;
    }
    let names_extension = |kind: &Token| {
        files
            .iter()
            .any(|file| kind.text.trim_start_matches('.').eq_ignore_ascii_case(extension(file)))
    };
    let means_all = names_folder || kind.is_none_or(|kind| kind.is(PLAIN) || names_extension(kind));
    let is_wrong = if means_all {
        !fair_counts(folder, files).contains(&claimed)
    } else {
        claimed > files.len()
    };
    is_wrong.then(|| (at..noun + 1, format!("is not what {folder}/ holds: it has {}", files.len())))
}

/// Every way of counting that a writer may have used.
fn fair_counts(folder: &str, files: &[String]) -> Vec<usize> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for file in files {
        let stem = name_of(file).split('.').next().unwrap_or_default();
        let is_counted = !NOT_COUNTED.split('|').any(|name| name == stem);
        for kind in [None, Some(extension(file))] {
            for top_only in
                [false, true].into_iter().filter(|top| !top || parent_of(file) == folder)
            {
                *counts.entry((kind, top_only, false)).or_default() += 1;
                *counts.entry((kind, top_only, true)).or_default() += usize::from(is_counted);
            }
        }
    }
    counts.into_values().collect()
}
