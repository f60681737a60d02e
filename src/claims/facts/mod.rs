//! Claims that notes make and instruction files seldom do: counts, file lists and config values.

mod counts;
mod lists;
mod values;
mod word;

use word::{Word, WrongWords};

use super::exemptions::{self, Exemption};
use super::repo::Repo;
use crate::git;
use crate::text::markdown::Document;

/// A longer line is no plain statement of a fact.
const MOST_WORDS: usize = 200;

/// A fact that the repository contradicts. The evidence continues the subject.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The number of its line, from 1.
    pub line: usize,
    pub subject: String,
    pub evidence: String,
}

/// The counts, file lists and configured values of a text that the repository contradicts.
pub fn check_facts(repo: &Repo, document: &Document) -> Vec<Mismatch> {
    if !repo.is_complete() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for passage in document.prose_passages() {
        for sentence in document.lines_in(passage).flat_map(|line| line.split(". ")) {
            let words: Vec<_> =
                sentence.split_whitespace().take(MOST_WORDS).map(Word::new).collect();
            let checks = [counts::check, lists::check, values::check];
            for wrong in checks.into_iter().flat_map(|check| check(repo, &words)) {
                let WrongWords { words: at, evidence } = wrong;
                let start = document.span_of(words[at.start].text).start;
                let span = start..document.span_of(words[at.end - 1].text).end;
                if exemptions::of_claim(document, passage, &span) == Exemption::None {
                    let subject = document.slice(&span).replace(['`', '*'], "");
                    found.push(Mismatch { line: document.line_of(start), subject, evidence });
                }
            }
        }
    }
    found.dedup();
    found
}

/// The full hash and the subject of each of these that is a commit.
pub fn commit_subjects<'a>(
    repo: &Repo,
    hashes: impl Iterator<Item = &'a str>,
) -> Vec<(String, String)> {
    let input: String = hashes.flat_map(|hash| [hash, "\n"]).collect();
    if input.is_empty() {
        return Vec::new();
    }
    let args = ["log", "--no-walk", "--ignore-missing", "--format=%H %s", "--stdin"];
    let log = git::output(repo.root(), &args, &input).unwrap_or_default();
    let commits = log.lines().filter_map(|line| line.split_once(' '));
    commits.map(|(hash, subject)| (hash.to_owned(), subject.to_owned())).collect()
}
