//! The words of a sentence that may state a fact.

use std::ops::Range;

use crate::claims::repo::Repo;

/// One word of a sentence.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// The word without the punctuation and backticks around it.
    pub text: &'a str,
    /// The word as it stands in the text.
    pub written: &'a str,
}

/// Some words of a sentence that the repository contradicts.
pub struct WrongWords {
    /// Their indexes in the sentence.
    pub words: Range<usize>,
    /// What is so instead, as the rest of a sentence that starts with those words.
    pub evidence: String,
}

impl<'a> Word<'a> {
    /// Takes a word as it is written, with its quotes and punctuation.
    pub fn new(written: &'a str) -> Self {
        let text = written.trim_start_matches(is_wrapping);
        Self { text: text.trim_end_matches(|c| is_wrapping(c) || c == '.'), written }
    }

    /// Whether it is one of `words`, in any case.
    pub fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// The one file or folder that it names, from the root or by its last segments.
    pub fn path<'r>(&self, repo: &'r Repo) -> Option<&'r str> {
        let path = self.text.trim_start_matches("./").trim_end_matches('/');
        let matches: Vec<_> = repo.ending_with(path).collect();
        match matches[..] {
            [only] => Some(only),
            _ => matches.into_iter().find(|found| *found == path),
        }
    }

    /// The folder that it names, if it is written as a path or as code.
    pub fn folder<'r>(&self, repo: &'r Repo) -> Option<&'r str> {
        if !self.text.contains('/') && !self.written.contains('`') {
            return None;
        }
        self.path(repo).filter(|path| repo.is_folder(path))
    }
}

fn is_wrapping(c: char) -> bool {
    "`*\"'()[],;:".contains(c)
}
