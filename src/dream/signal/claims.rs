//! What a note says of the repository, where the repository says otherwise.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::claims::{self, Repo};
use crate::dream::memory::links::Style;
use crate::dream::memory::{Memory, Note};
use crate::text::markdown::Document;

#[derive(Clone, Debug, Serialize)]
pub struct Contradiction {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

/// The default one has no repository, and finds nothing.
#[derive(Default)]
pub struct Checker {
    repo: Option<Repo>,
    /// The project's folder in the repository.
    folder: String,
    /// The notes' file names, which are not the repository's to have.
    notes: BTreeSet<String>,
}

impl Checker {
    /// A project without files, such as the wrong folder, contradicts nothing.
    pub fn new(memory: &Memory) -> Self {
        let is_home =
            crate::sys::dirs::home().is_some_and(|home| home.starts_with(&memory.project));
        let is_usable = !is_home && !memory.project.starts_with(&memory.dir);
        let repo =
            is_usable.then(|| Repo::open(&memory.project)).filter(|repo| !repo.files().is_empty());
        let folder =
            repo.as_ref().and_then(|repo| repo.relative(&memory.project)).unwrap_or_default();
        let notes = memory.files().map(|note| claims::name_of(&note.name).to_owned()).collect();
        Self { repo, folder, notes }
    }

    pub fn check(&self, note: &Note) -> Vec<Contradiction> {
        let Some(repo) = &self.repo else { return Vec::new() };
        let document = Document::parse(&note.text);
        let names_a_note = |found: &claims::Contradiction| {
            let is_link = |link: &crate::dream::memory::links::Link| {
                link.style != Style::Mention
                    && link.span.contains(&found.span.start)
                    && link.target.ends_with(".md")
            };
            self.notes.contains(claims::name_of(&found.subject))
                || note.links_in(&(found.line - 1..found.line)).iter().any(is_link)
        };
        let shared = claims::check(repo, &document, &self.folder)
            .into_iter()
            // Notes name the functions of libraries and services too often for those to count.
            .filter(|found| found.claim != claims::Claim::Symbol && !names_a_note(found));
        let facts = claims::check_facts(repo, &document).into_iter();
        let mut all: Vec<_> = (shared.map(|found| (found.line, found.subject, found.evidence)))
            .chain(facts.map(|found| (found.line, found.subject, found.evidence)))
            .collect();
        all.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        all.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
        let word = |(line, subject, evidence)| Contradiction {
            line,
            message: format!("`{subject}` {evidence}"),
        };
        all.into_iter().map(word).collect()
    }

    /// The short hash and subject of those that are commits, by their first seven digits.
    pub fn commits(&self, hashes: BTreeSet<&str>) -> HashMap<String, String> {
        let found =
            self.repo.as_ref().map(|repo| claims::commit_subjects(repo, hashes.into_iter()));
        let named = |(hash, subject): (String, String)| {
            let short = hash.get(..7)?;
            Some((short.to_owned(), format!("{short} ({subject})")))
        };
        found.into_iter().flatten().filter_map(named).collect()
    }
}
