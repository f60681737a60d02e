//! Functions and types that a text names, and that have left their file or the code.

use std::cmp::Reverse;
use std::ops::Range;

use super::code;
use super::contradiction::{Certainty, Claim, Contradiction};
use super::exemptions::{self, Exemption};
use super::repo::Repo;
use super::repo_path::is_source;
use super::resolve::Resolver;
use super::symbol_mention::{self, Placing, SymbolMention};
use crate::text::markdown::{Document, Passage, Surroundings};

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "function", "method", "class", "type", "struct", "interface", "trait", "enum", "component",
    "hook", "helper",
];
/// A sentence with one of these may speak of a library.
const NOT_OURS: &[&str] =
    &["builtin", "built in", "standard", "stdlib", "library", "native", "browser", "or", "if"];
/// A sentence or heading with one of these may name code that must not be written. That the code
/// lacks it then shows that the instruction works.
#[rustfmt::skip]
const UNWANTED: &[&str] = &[
    "not", "never", "dont", "no", "avoid", "instead", "rather", "prefer", "over", "without", "ban",
    "banned", "forbidden", "prohibited", "disallowed", "deprecated", "bad", "anti patterns", "禁止",
    "不要", "不得", "使わない", "非推奨", "금지",
];
/// In a large repository a symbol is looked for in so many source files at a time.
const BATCH: usize = 200;

/// What the code says against a symbol, and how sure that is.
type Verdict = (String, Certainty);

/// The symbols in backticks that are not where the text says, or nowhere at all.
pub fn check(document: &Document, resolver: &Resolver) -> Vec<Contradiction> {
    let repo = resolver.repo;
    let mut found = Vec::new();
    for passage in document.prose_passages() {
        for symbol in symbol_mention::find(document, passage) {
            let span = document.span_of(symbol.written);
            let file =
                symbol.file.and_then(|(file, placing)| Some((only_file(resolver, file)?, placing)));
            let verdict = match file {
                Some((file, placing)) => against_file(repo, &symbol, &file, placing),
                None if symbol.is_compound => against_all_code(repo, document, passage, &symbol),
                None => None,
            };
            if let Some((evidence, certainty)) = verdict
                && exemptions::of_claim(document, passage, &span) == Exemption::None
                && !is_unwanted(document, passage, &span)
            {
                found.push(Contradiction {
                    claim: Claim::Symbol,
                    line: document.line_of(span.start),
                    span: document.span_of(symbol.name),
                    subject: symbol.written.to_owned(),
                    evidence,
                    replacement: None,
                    certainty: if exemptions::is_a_log_entry(document, passage) {
                        Certainty::Doubtful
                    } else {
                        certainty
                    },
                });
            }
        }
    }
    found
}

/// The file that a written path means, unless several could be meant.
fn only_file(resolver: &Resolver, path: &str) -> Option<String> {
    let is_ambiguous = resolver.repo.ending_with(path).nth(1).is_some();
    if is_ambiguous { resolver.find_from_base(path) } else { resolver.find(path) }
}

fn is_unwanted(document: &Document, passage: &Passage, span: &Range<usize>) -> bool {
    let Surroundings { before, after } = document.around(passage, span);
    before.last(12).has(UNWANTED)
        || after.without(&["_"]).first(6).has(UNWANTED)
        || document.heading_words(passage).has(UNWANTED)
        || document.lead_words(passage).last(6).has(UNWANTED)
}

/// Judges a symbol that the text places in a file.
fn against_file(
    repo: &Repo,
    symbol: &SymbolMention,
    file: &str,
    placing: Placing,
) -> Option<Verdict> {
    let name = symbol.name;
    let text = repo.read(file)?;
    let is_used_there = code::mentions(&text, name);
    if (is_used_there && placing == Placing::Beside)
        || code::defines(&text, name)
        || code::may_export(&text, name)
    {
        return None;
    }
    let search = search(repo, file, name);
    match search.definition {
        Some(home) if placing == Placing::Defined || symbol.is_compound => {
            let certainty = Certainty::of(false, placing == Placing::Beside);
            Some((format!("is defined in {home}, and not in {file}"), certainty))
        }
        None if !search.is_mentioned && (symbol.is_compound || placing == Placing::Defined) => {
            let was_there = repo.all_code().is_some() && repo.once_defined(name);
            let evidence = format!("is not in {file}, or anywhere else in the code");
            Some((evidence, Certainty::of(was_there, false)))
        }
        _ => None,
    }
}

/// Judges a symbol that the text places nowhere. Only a small repository is searched for it.
fn against_all_code(
    repo: &Repo,
    document: &Document,
    passage: &Passage,
    symbol: &SymbolMention,
) -> Option<Verdict> {
    let name = symbol.name;
    if repo.has_ending(name) || repo.all_code()?.iter().any(|(_, text)| code::uses(text, name)) {
        return None;
    }
    // A module can be named for its file, with no word of that in the code.
    if repo.files().iter().any(|file| code::mentions(file, name)) {
        return None;
    }
    if repo.once_defined(name) {
        return Some(("was removed from the code".to_owned(), Certainty::Proven));
    }
    // With a history to ask, a name that the code never defined is a library's.
    let Surroundings { before, after } =
        document.around(passage, &document.span_of(symbol.written));
    if !repo.history().is_young() || before.has(NOT_OURS) || after.first(6).has(NOT_OURS) {
        return None;
    }
    let has_kind = before.ends_with(KINDS) || after.starts_with(KINDS);
    if !has_kind && (!symbol.is_call || symbol.is_member) {
        return None;
    }
    // `log::set_level()` is as likely a library's as ours.
    let certainty = Certainty::of(false, symbol.is_member && !repo.is_new());
    Some(("is nowhere in the code".to_owned(), certainty))
}

/// What the files other than the expected one say of a name.
#[derive(Default)]
struct Search {
    is_mentioned: bool,
    /// The first file that defines it.
    definition: Option<String>,
}

impl Search {
    fn take(&mut self, files: &[(String, String)], name: &str) {
        for (file, text) in files.iter().filter(|(_, text)| code::mentions(text, name)) {
            self.is_mentioned = true;
            if self.definition.is_none() && is_source(file) && code::defines(text, name) {
                self.definition = Some(file.clone());
            }
        }
    }
}

/// Searches all the code of a small repository. In a large one it starts beside `near`, and stops
/// once it has met the name.
fn search(repo: &Repo, near: &str, name: &str) -> Search {
    let mut search = Search::default();
    if let Some(files) = repo.all_code() {
        search.take(files, name);
        return search;
    }
    let mut files: Vec<_> = repo.files().iter().map(String::as_str).collect();
    files.retain(|file| is_source(file));
    files.sort_by_cached_key(|file| {
        Reverse(file.bytes().zip(near.bytes()).take_while(|(a, b)| a == b).count())
    });
    for batch in files.chunks(BATCH) {
        search.take(&repo.read_many(batch), name);
        if search.is_mentioned {
            break;
        }
    }
    search
}
