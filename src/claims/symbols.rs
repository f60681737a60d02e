//! Functions and types that a text names and the code no longer has.

use std::ops::Range;

use super::excuses::{Excuse, excuse};
use super::markdown::{Block, Document, Form, Passage};
use super::mention::{Mention, Shape, is_stand_in};
use super::repo::{Repo, extension, is_source};
use super::resolve::Resolver;
use super::words::listed;
use super::{Claim, Contradiction};

/// Up to this many source files, all are searched. Past it, only a symbol that the text places
/// in a file is checked.
const FEW_SOURCES: usize = 500;
const KINDS: &str = "function|method|class|type|struct|interface|trait|enum|component|hook|helper";
/// A sentence with one of these may speak of a library, or of code that must not be written.
const NOT_OURS: &str = "not|never|dont|no|avoid|instead|rather|prefer|over|without|ban|banned|\
    forbidden|builtin|built in|standard|stdlib|library|native|browser|or|if";

pub fn check(repo: &Repo, document: &Document, resolver: &Resolver) -> Vec<Contradiction> {
    let mut found = Vec::new();
    for passage in document.passages.iter().filter(|p| !matches!(p.block, Block::Code(_))) {
        for (at, (form, span)) in passage.pieces.iter().enumerate() {
            let written = &document.text[span.clone()];
            let Some(symbol) = Symbol::parse(written).filter(|_| *form == Form::Code) else {
                continue;
            };
            let home = symbol.file.or_else(|| file_beside(document, passage, at));
            let home = home.and_then(|file| resolver.find(file));
            // `log::set_level()` is as likely a library's as ours.
            let doubtful = home.is_none() && symbol.is_member && !repo.is_new();
            let Some(evidence) = evidence(repo, document, passage, span, &symbol, home) else {
                continue;
            };
            found.push(Contradiction {
                claim: Claim::Symbol,
                line: document.line_of(span.start),
                span: document.span_of(symbol.name),
                subject: written.to_owned(),
                evidence,
                replacement: None,
                doubtful,
            });
        }
    }
    found
}

fn evidence(
    repo: &Repo,
    document: &Document,
    passage: &Passage,
    span: &Range<usize>,
    symbol: &Symbol,
    home: Option<String>,
) -> Option<String> {
    let name = symbol.name;
    let all_sources = || repo.sources.get_or_init(|| read_sources(repo)).as_deref();
    let first_look = match &home {
        Some(file) => &repo.read(file)?,
        None => all_sources()?,
    };
    if has_word(first_look, name) || excuse(document, passage, span) != Excuse::None {
        return None;
    }
    if let Some(file) = home {
        let is_elsewhere = match all_sources() {
            Some(sources) => has_word(sources, name),
            None => is_in_files(repo, &file, name),
        };
        return (!is_elsewhere).then(|| format!("is not in {file}, or anywhere else in the code"));
    }
    let (before, after) = document.around(passage, span);
    if before.has(NOT_OURS)
        || after.first(6).has(NOT_OURS)
        || repo.ending_with(name).next().is_some()
    {
        return None;
    }
    if has_word(repo.history().removed_code(), name) {
        return Some("was removed from the code".to_owned());
    }
    // With a history to ask, a name that the code never had is a library's.
    let is_typed = before.ends_with(KINDS) || after.starts_with(KINDS);
    let is_ours = repo.history().is_young() && (is_typed || symbol.is_call && !symbol.is_member);
    is_ours.then(|| "is nowhere in the code".to_owned())
}

struct Symbol<'a> {
    name: &'a str,
    /// From `src/a.rs::name`.
    file: Option<&'a str>,
    is_call: bool,
    is_member: bool,
}

impl<'a> Symbol<'a> {
    fn parse(written: &'a str) -> Option<Self> {
        let placed = written.split_once([':', '#']).filter(|(file, _)| is_source(file));
        let rest = placed.map_or(written, |(_, rest)| rest.trim_start_matches(':'));
        let call = rest.split_once('(').filter(|_| rest.ends_with(')'));
        let qualified = call.map_or(rest, |(callee, _)| callee);
        let name = qualified.rsplit(['.', ':']).next()?;
        let has_lower = name.contains(|c: char| c.is_ascii_lowercase());
        let is_compound = name.chars().skip(1).any(|c| c == '_' || c.is_ascii_uppercase());
        let real = qualified.chars().all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c))
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && has_lower
            && (is_compound || placed.is_some() && call.is_some())
            && !listed("camelCase|PascalCase|snake_case|CamelCase|lowerCamelCase", name)
            && !is_stand_in(name);
        let (file, is_member) = (placed.map(|(file, _)| file), name != qualified);
        real.then_some(Self { name, file, is_call: call.is_some(), is_member })
    }
}

/// The source file that the text puts a symbol in: "`f` in `a.ts`", "`a.ts` (`f`)".
fn file_beside<'a>(document: &Document<'a>, passage: &Passage, at: usize) -> Option<&'a str> {
    let own = &passage.pieces[at].1;
    let is_code = |piece: &&(Form, Range<usize>)| piece.0 == Form::Code;
    let file = |(_, span): &(Form, Range<usize>), joints: &str| {
        let mention = Mention::parse(&document.text[span.clone()])?;
        let between = document.words(own.end.min(span.end)..own.start.max(span.start));
        let between = between.without("_|is|are|the|defined|lives|see|function|class|type|helper");
        let joined = between.as_str().is_empty() && joints.starts_with('|')
            || listed(joints, between.as_str());
        (joined && mention.shape == Shape::File && is_source(mention.path)).then_some(mention.path)
    };
    let next = passage.pieces[at + 1..].iter().find(is_code);
    let previous = passage.pieces[..at].iter().rfind(is_code);
    next.and_then(|piece| file(piece, "in|from|(|( in|at")).or_else(|| {
        previous.and_then(|piece| file(piece, "|(|exports|defines|has|provides|contains"))
    })
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |at: Option<usize>| {
        at.and_then(|at| text.as_bytes().get(at)).is_some_and(|b| b.is_ascii_alphanumeric())
    };
    let mut found = memchr::memmem::find_iter(text.as_bytes(), word);
    found.any(|at| !is_inside(at.checked_sub(1)) && !is_inside(Some(at + word.len())))
}

/// Every source and configuration file as one text, if there are few.
fn read_sources(repo: &Repo) -> Option<String> {
    let is_code = |file: &&String| {
        is_source(file)
            || listed(
                "json|toml|yaml|yml|prisma|html|xml|cmake|gradle|graphql|erb",
                extension(file),
            )
    };
    let files: Vec<_> = repo.files().iter().filter(is_code).take(FEW_SOURCES + 1).collect();
    let read = || files.iter().filter_map(|file| repo.read(file)).collect::<Vec<_>>().join("\n");
    (files.len() <= FEW_SOURCES && files.iter().any(|file| is_source(file))).then(read)
}

/// Searches every source file, those nearest to `near` first.
fn is_in_files(repo: &Repo, near: &str, name: &str) -> bool {
    let mut files: Vec<_> = repo.files().iter().filter(|file| is_source(file)).collect();
    let shared = |file: &str| file.bytes().zip(near.bytes()).take_while(|(a, b)| a == b).count();
    files.sort_by_cached_key(|file| std::cmp::Reverse(shared(file)));
    files.iter().any(|file| repo.read(file).is_some_and(|text| has_word(&text, name)))
}
