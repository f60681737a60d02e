//! Files whose path is nearly the one that a text names.
//!
//! An example or a plan is seldom so close to a real file by chance. So a twin shows that the text
//! is wrong, even where git never saw the path as it is written.

use super::mention::{Mention, Spelling};
use super::repo_path::{extension, is_source, is_under, name_of, parent_of};
use super::resolve::Resolver;

/// Whether a missing source file is there in another case, in another language or a folder away.
pub fn has_one(resolver: &Resolver, mention: &Mention) -> bool {
    let path = mention.path;
    if mention.shape != Spelling::File || !is_source(path) {
        return false;
    }
    if mention.is_bare() {
        return is_distinctive(path) && resolver.in_other_case(path).is_some();
    }
    resolver.in_other_case(path).is_some()
        || is_in_other_language(resolver, path)
        || is_a_folder_away(resolver, path)
}

/// Whether a file's name has several words, and so is unlikely to come twice by chance.
pub fn is_distinctive(name: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.trim_start_matches('_').contains(['-', '_']) || name.as_bytes().windows(2).any(has_hump)
}

fn is_in_other_language(resolver: &Resolver, path: &str) -> bool {
    let Some(folder) = resolver.find_from_base(parent_of(path)) else { return false };
    let stem = name_of(path).trim_end_matches(extension(path));
    let start = format!("{folder}/{stem}");
    let files = resolver.repo.files_under(&folder);
    let from_start = &files[files.partition_point(|file| *file < start)..];
    let mut alike = from_start.iter().map_while(|file| Some((file, file.strip_prefix(&start)?)));
    alike.any(|(file, rest)| is_source(file) && rest == extension(file))
}

/// Whether the only file of this name lies below the folder above the one that the text names.
fn is_a_folder_away(resolver: &Resolver, path: &str) -> bool {
    let above = parent_of(parent_of(path));
    if above.is_empty() || !is_distinctive(name_of(path)) || resolver.is_abbreviation(path) {
        return false;
    }
    let namesakes: Vec<_> = resolver.repo.ending_with(name_of(path)).take(2).collect();
    let [only] = namesakes[..] else { return false };
    resolver.find(above).is_some_and(|above| is_under(only, &above))
}
