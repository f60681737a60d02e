//! What a Markdown text claims about a repository, and where the repository says otherwise.
//!
//! Every check prefers silence to a guess, and none runs anything from the repository.

mod commands;
mod excuses;
mod facts;
mod history;
mod manifests;
mod markdown;
mod mention;
mod paths;
mod repo;
mod resolve;
mod shell;
mod symbols;
mod targets;
mod trees;
mod versions;
pub mod words;

use std::ops::Range;

pub use commands::documented_commands;
pub use facts::{check_facts, commit_subjects};
pub use history::Commit;
pub use manifests::is_manifest;
pub use markdown::{Block, Document, Form, Passage};
pub use repo::{Repo, ancestors, extension, is_source, is_under, join, name_of, parent_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// A file or folder, in the text or in a drawn tree.
    Path,
    /// A function or type.
    Symbol,
    /// A script or target of npm, pnpm, yarn, bun, make, just or task.
    Command,
    Version,
}

/// A claim that the repository contradicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    pub claim: Claim,
    /// From 1.
    pub line: usize,
    /// The bytes of the text that are wrong, and that a replacement takes the place of.
    pub span: Range<usize>,
    /// The claim, as a message quotes it: `src/gone.ts`, `npm run lint`, `React 17`.
    pub subject: String,
    /// What the repository says. It continues the subject: "does not exist".
    pub evidence: String,
    pub replacement: Option<Replacement>,
    /// Claims of this kind are often right although the repository lacks what they name.
    pub doubtful: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub text: String,
    /// Git or a manifest says so. Otherwise it is a likeness, for a person to confirm.
    pub certain: bool,
}

/// Checks every claim of `document`, in the order of the text.
///
/// `folder` is the folder that the text speaks of, relative to [`Repo::root`] and empty for the
/// root itself. Paths are also tried from each folder above it.
pub fn check(repo: &Repo, document: &Document, folder: &str) -> Vec<Contradiction> {
    check_from(repo, document, folder, folder)
}

/// [`check`] for a file that lies in `home`, which is where its links start.
pub fn check_from(
    repo: &Repo,
    document: &Document,
    folder: &str,
    home: &str,
) -> Vec<Contradiction> {
    let (resolver, commands) =
        (resolve::Resolver::new(repo, folder).also(home), shell::commands(document));
    let (trees, mut found) = trees::check(repo, document, &resolver);
    found.extend(paths::check(document, &resolver, &commands, &trees));
    found.extend(symbols::check(repo, document, &resolver));
    found.extend(commands::check(repo, document, &commands));
    found.extend(versions::check(repo, document, folder));
    found.sort_by_key(|found| (found.span.start, found.claim));
    found.dedup_by(|a, b| a.line == b.line && a.subject == b.subject);
    found
}
