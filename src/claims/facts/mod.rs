//! Claims that notes make and instruction files seldom do: counts, file lists and config values.

mod counts;
mod lists;
mod values;

use std::ops::Range;

use super::Repo;
use super::excuses::{Excuse, excuse};
use super::markdown::{Block, Document};
use crate::git;

/// A longer line is no plain statement of a fact.
const MOST_TOKENS: usize = 200;

/// A fact that the repository contradicts. The evidence continues the subject.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// From 1.
    pub line: usize,
    pub subject: String,
    pub evidence: String,
}

/// A word without the punctuation and backticks around it.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    /// With them.
    written: &'a str,
}

/// The tokens that are wrong, and what is so instead.
type Finding = (Range<usize>, String);

pub fn check_facts(repo: &Repo, document: &Document) -> Vec<Mismatch> {
    let mut found = Vec::new();
    let prose = document.passages.iter().filter(|passage| !matches!(passage.block, Block::Code(_)));
    for passage in prose.filter(|_| repo.is_complete()) {
        for sentence in document.lines(passage).flat_map(|(_, line)| line.split(". ")) {
            let tokens: Vec<_> = sentence.split_whitespace().take(MOST_TOKENS).map(token).collect();
            let checks = [counts::check, lists::check, values::check];
            for (at, evidence) in checks.into_iter().flat_map(|check| check(repo, &tokens)) {
                let first = document.span_of(tokens[at.start].text);
                let span = first.start..document.span_of(tokens[at.end - 1].text).end;
                if excuse(document, passage, &span) == Excuse::None {
                    let subject = document.text[span.clone()].replace(['`', '*'], "");
                    found.push(Mismatch { line: document.line_of(span.start), subject, evidence });
                }
            }
        }
    }
    found.dedup();
    found
}

fn token(written: &str) -> Token<'_> {
    let is_wrapping = |c: char| "`*\"'()[],;:".contains(c);
    let text =
        written.trim_start_matches(is_wrapping).trim_end_matches(|c| is_wrapping(c) || c == '.');
    Token { text, written }
}

impl Token<'_> {
    fn is(&self, list: &str) -> bool {
        list.split('|').any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// The one file or folder that this names, from the root or by its last segments.
    fn path<'r>(&self, repo: &'r Repo) -> Option<&'r str> {
        let path = self.text.trim_start_matches("./").trim_end_matches('/');
        let matches: Vec<_> = repo.ending_with(path).collect();
        let only = matches.first().filter(|_| matches.len() == 1);
        matches.iter().find(|found| **found == path).or(only).copied()
    }

    fn folder<'r>(&self, repo: &'r Repo) -> Option<&'r str> {
        let looks_like_one = self.text.contains('/') || self.written.contains('`');
        looks_like_one.then(|| self.path(repo)).flatten().filter(|path| repo.is_folder(path))
    }
}

/// The full hash and the subject of each of these that is a commit.
pub fn commit_subjects<'a>(
    repo: &Repo,
    hashes: impl Iterator<Item = &'a str>,
) -> Vec<(String, String)> {
    let input: String = hashes.flat_map(|hash| [hash, "\n"]).collect();
    let args = ["log", "--no-walk", "--ignore-missing", "--format=%H %s", "--stdin"];
    let log = Some(input)
        .filter(|input| !input.is_empty())
        .and_then(|input| git::output(repo.root(), &args, &input));
    let commit =
        |line: &str| line.split_once(' ').map(|(hash, subject)| (hash.into(), subject.into()));
    log.unwrap_or_default().lines().filter_map(commit).collect()
}
