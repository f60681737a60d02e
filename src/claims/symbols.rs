//! Functions and types that a text names and the code no longer has.

use std::cmp::Reverse;
use std::ops::Range;

use super::contradiction::{Claim, Contradiction};
use super::exemptions::{self, Exemption};
use super::mention::{Mention, Shape, is_stand_in};
use super::repo::Repo;
use super::repo_path::is_source;
use super::resolve::Resolver;
use crate::text::markdown::{Document, Passage, Piece, PieceKind, Surroundings};

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "function", "method", "class", "type", "struct", "interface", "trait", "enum", "component",
    "hook", "helper",
];
/// A sentence with one of these may speak of a library, or of code that must not be written.
#[rustfmt::skip]
const NOT_OURS: &[&str] = &[
    "not", "never", "dont", "no", "avoid", "instead", "rather", "prefer", "over", "without", "ban",
    "banned", "forbidden", "builtin", "built in", "standard", "stdlib", "library", "native",
    "browser", "or", "if",
];
#[rustfmt::skip]
const NAMING_STYLES: &[&str] = &[
    "camelCase", "PascalCase", "snake_case", "CamelCase", "lowerCamelCase",
];
/// These may stand between a symbol and its file without changing what is said.
const FILLER: &[&str] =
    &["_", "is", "are", "the", "defined", "lives", "see", "function", "class", "type", "helper"];
/// These put a symbol in the file that follows it: "`f` in `a.ts`".
const BEFORE_FILE: &[&str] = &["in", "from", "(", "( in", "at"];
/// These put a symbol in the file before it: "`a.ts` (`f`)".
const AFTER_FILE: &[&str] = &["", "(", "exports", "defines", "has", "provides", "contains"];

/// The symbols in backticks that the code lacks.
pub fn check(document: &Document, resolver: &Resolver) -> Vec<Contradiction> {
    let repo = resolver.repo;
    let mut found = Vec::new();
    for passage in document.prose_passages() {
        for (at, piece) in passage.pieces.iter().enumerate().filter(|(_, piece)| is_code(piece)) {
            let written = document.slice(&piece.span);
            let Some(symbol) = Symbol::parse(written) else { continue };
            let file = symbol.file.or_else(|| file_beside(document, passage, at));
            let file = file.and_then(|file| resolver.find(file));
            let evidence = match &file {
                Some(file) => missing_from_file(repo, symbol.name, file),
                None => missing_from_code(repo, document, passage, &piece.span, &symbol),
            };
            if let Some(evidence) = evidence
                && exemptions::of_claim(document, passage, &piece.span) == Exemption::None
            {
                found.push(Contradiction {
                    claim: Claim::Symbol,
                    line: document.line_of(piece.span.start),
                    span: document.span_of(symbol.name),
                    subject: written.to_owned(),
                    evidence,
                    replacement: None,
                    // `log::set_level()` is as likely a library's as ours.
                    doubtful: file.is_none() && symbol.is_member && !repo.is_new(),
                });
            }
        }
    }
    found
}

/// The evidence against a symbol that the text places in a file.
fn missing_from_file(repo: &Repo, name: &str, file: &str) -> Option<String> {
    if has_word(&repo.read(file)?, name) {
        return None;
    }
    let is_elsewhere = match repo.all_code() {
        Some(code) => has_word(code, name),
        None => is_in_any_source(repo, file, name),
    };
    (!is_elsewhere).then(|| format!("is not in {file}, or anywhere else in the code"))
}

/// The evidence against a symbol that the text places nowhere. Only a small repository gives any.
fn missing_from_code(
    repo: &Repo,
    document: &Document,
    passage: &Passage,
    span: &Range<usize>,
    symbol: &Symbol,
) -> Option<String> {
    if has_word(repo.all_code()?, symbol.name) || repo.has_ending(symbol.name) {
        return None;
    }
    let Surroundings { before, after } = document.around(passage, span);
    if before.has(NOT_OURS) || after.first(6).has(NOT_OURS) {
        return None;
    }
    if has_word(repo.history().removed_code(), symbol.name) {
        return Some("was removed from the code".to_owned());
    }
    // With a history to ask, a name that the code never had is a library's.
    let has_kind = before.ends_with(KINDS) || after.starts_with(KINDS);
    let is_ours = repo.history().is_young() && (has_kind || (symbol.is_call && !symbol.is_member));
    is_ours.then(|| "is nowhere in the code".to_owned())
}

/// The name of a function or type, as inline code writes it.
struct Symbol<'a> {
    name: &'a str,
    /// The file of a symbol that is written as `src/a.rs::name`.
    file: Option<&'a str>,
    is_call: bool,
    /// Whether a type or a namespace stands before the name.
    is_member: bool,
}

impl<'a> Symbol<'a> {
    fn parse(written: &'a str) -> Option<Self> {
        let (file, rest) = match written.split_once([':', '#']) {
            Some((file, rest)) if is_source(file) => (Some(file), rest.trim_start_matches(':')),
            _ => (None, written),
        };
        let (qualified, is_call) = match rest.split_once('(') {
            Some((callee, _)) if rest.ends_with(')') => (callee, true),
            _ => (rest, false),
        };
        let name = qualified.rsplit(['.', ':']).next()?;
        // A single word could be anything, so only a name of several counts.
        let is_compound = name.chars().skip(1).any(|c| c == '_' || c.is_ascii_uppercase());
        let is_symbol = qualified.chars().all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c))
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.contains(|c: char| c.is_ascii_lowercase())
            && (is_compound || (file.is_some() && is_call))
            && !NAMING_STYLES.contains(&name)
            && !is_stand_in(name);
        is_symbol.then_some(Self { name, file, is_call, is_member: name != qualified })
    }
}

fn is_code(piece: &Piece) -> bool {
    piece.kind == PieceKind::Code
}

/// The source file that the text puts the symbol at piece `at` in.
fn file_beside<'a>(document: &'a Document, passage: &Passage, at: usize) -> Option<&'a str> {
    let symbol = &passage.pieces[at];
    let next = passage.pieces[at + 1..].iter().find(|piece| is_code(piece));
    let previous = passage.pieces[..at].iter().rfind(|piece| is_code(piece));
    next.and_then(|file| joined_file(document, symbol, file, BEFORE_FILE))
        .or_else(|| joined_file(document, symbol, previous?, AFTER_FILE))
}

/// The source file that a piece names, if only one of `joints` stands between it and the symbol.
fn joined_file<'a>(
    document: &'a Document,
    symbol: &Piece,
    file: &Piece,
    joints: &[&str],
) -> Option<&'a str> {
    let mention = Mention::parse(document.slice(&file.span))?;
    let gap = symbol.span.end.min(file.span.end)..symbol.span.start.max(file.span.start);
    let is_joined = joints.contains(&document.words(gap).without(FILLER).as_str());
    (is_joined && mention.shape == Shape::File && is_source(mention.path)).then_some(mention.path)
}

/// Whether `word` occurs with no letter or digit on either side.
fn has_word(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            && !text[at + word.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())
    })
}

/// Searches every source file, those nearest to `near` first.
fn is_in_any_source(repo: &Repo, near: &str, name: &str) -> bool {
    let mut files: Vec<_> = repo.files().iter().filter(|file| is_source(file)).collect();
    files.sort_by_cached_key(|file| {
        Reverse(file.bytes().zip(near.bytes()).take_while(|(a, b)| a == b).count())
    });
    files.iter().any(|file| repo.read(file).is_some_and(|text| has_word(&text, name)))
}
