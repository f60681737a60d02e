//! "`src/api/` contains a.ts, b.ts and c.ts".

use super::{Finding, Token};
use crate::claims::{Repo, extension, name_of, parent_of};

const JOINERS: &str = "|and|&|contains|contain|has|holds|includes|are|is|the|files|folder|\
    directory|with|-|—|–|only|just|exactly";

pub fn check(repo: &Repo, tokens: &[Token]) -> Vec<Finding> {
    let folder = tokens.iter().enumerate().find_map(|(at, token)| Some((at, token.folder(repo)?)));
    let Some((start, folder)) = folder else { return Vec::new() };
    let is_file = |token: &Token| {
        let ending = extension(token.text);
        (1..=5).contains(&ending.len())
            && ending.chars().all(|c| c.is_ascii_lowercase())
            && token.text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    let list = (start + 1..tokens.len()).take_while(|at| {
        let token = &tokens[*at];
        is_file(token) || token.is(JOINERS) || token.text.parse::<u32>().is_ok()
    });
    let list: Vec<_> = list.collect();
    let named: Vec<_> = list.iter().copied().filter(|at| is_file(&tokens[*at])).collect();
    if named.len() < 2 {
        return Vec::new();
    }
    let files = repo.files_under(folder);
    let is_usual = |name: &str| files.iter().any(|file| extension(file) == extension(name));
    let is_missing = |at: &&usize| {
        let name = tokens[**at].text;
        let path = format!("{folder}/{name}");
        is_usual(name)
            && !files.iter().any(|file| name_of(file) == name)
            && !repo.exists(&path)
            && !repo.is_ignored(&path)
    };
    let mut found: Vec<_> = named
        .iter()
        .filter(is_missing)
        .map(|at| (*at..at + 1, format!("is not in {folder}/")))
        .collect();
    if list.iter().any(|at| tokens[*at].is("only|just|exactly")) {
        let is_unnamed = |file: &&String| {
            parent_of(file) == folder && !named.iter().any(|at| tokens[*at].text == name_of(file))
        };
        let more = files.iter().find(is_unnamed);
        found.extend(more.map(|file| (start..start + 1, format!("also holds {}", name_of(file)))));
    }
    found
}
