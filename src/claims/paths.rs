//! Files and folders that a text names and the repository lacks.

use std::collections::{HashMap, HashSet};

use super::excuses::{Excuse, excuse};
use super::markdown::{Block, Document, Form, Passage};
use super::mention::{Mention, Shape, is_stand_in};
use super::repo::{extension, is_source, name_of, parent_of};
use super::resolve::Resolver;
use super::shell::{Command, may_be_shell};
use super::words::listed;
use super::{Claim, Contradiction};

const USUAL_FOLDERS: &str = "src|lib|docs|scripts|tests|test|packages|apps|crates|cmd|internal|pkg";
/// Names that a text uses for a kind of file, more often than for one file.
const ANY_PROJECT: &str = "README.md|CLAUDE.md|AGENTS.md|SKILL.md|MEMORY.md|CHANGELOG.md|TODO.md|\
    PLAN.md|package-lock.json|pnpm-lock.yaml|setup.py|index.js|index.ts|mod.rs|__init__.py";
/// Programs whose arguments need not exist, or are not in this repository.
const MAKERS: &str = "mkdir|touch|tee|rm|rmdir|echo|printf|git|gh|curl|wget|docker|kubectl|ssh|\
    scp|adb|ln|tar|unzip|zip|brew|helm|aws|gsutil|ollama";
const OUTPUT_FLAGS: &str = ">|>>|2>|-o|--out|--output|--outfile|--out-dir|--outdir|--output-dir";

/// How firmly the place of a mention says that it is a path of this repository.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// In sample code, where only git history tells a real path from an invented one.
    Sample,
    Plain,
    Code,
    /// A link's target, or the program of a command.
    Target,
}

struct Named<'a> {
    mention: Mention<'a>,
    passage: usize,
    standing: Standing,
    /// Where a `cd` before it went.
    cwd: Option<String>,
    /// What a command is given to work on, which is often made up to show its use.
    is_operand: bool,
}

pub fn check(
    document: &Document,
    resolver: &Resolver,
    commands: &[Command],
    trees: &HashSet<usize>,
) -> Vec<Contradiction> {
    let mut named = in_text(document);
    named.extend(in_commands(document, commands, resolver));
    named.retain(|named| !trees.contains(&named.passage));
    let resolver_for = |named: &Named| resolver.within(named.cwd.as_deref());
    let (present, missing): (Vec<_>, Vec<_>) =
        named.iter().partition(|named| resolver_for(named).is_present(&named.mention));

    // For each list and table, how many of its entries are there, less how many are not.
    let mut balance = HashMap::<usize, isize>::new();
    for (entries, weight) in [(&present, 1), (&missing, -1)] {
        let groups = entries.iter().filter_map(|named| listing_of(document, named));
        groups.for_each(|group| *balance.entry(group).or_default() += weight);
    }
    let judge = |named: &Named| {
        let passage = &document.passages[named.passage];
        let introduced = introduced_folder(document, passage, resolver);
        let resolver = resolver.within(introduced.as_deref()).within(named.cwd.as_deref());
        let among_real = listing_of(document, named).is_some_and(|group| balance[&group] > 0);
        contradiction(document, named, &resolver, among_real)
    };
    missing.into_iter().filter_map(judge).collect()
}

fn contradiction(
    document: &Document,
    named: &Named,
    resolver: &Resolver,
    among_real: bool,
) -> Option<Contradiction> {
    let (mention, passage) = (&named.mention, &document.passages[named.passage]);
    let span = document.span_of(mention.written);
    let excuse = excuse(document, passage, &span);
    if excuse == Excuse::Absent
        || resolver.find_from_base(mention.path).is_some()
        || resolver.is_unknowable(mention.path)
    {
        return None;
    }
    let stand_in = is_stand_in(mention.path);
    let asserted = excuse == Excuse::None && !stand_in && named.standing != Standing::Sample;
    let is_wordlike = named.standing == Standing::Plain && mention.shape == Shape::Open;
    let worth_asking = asserted || !mention.is_bare() && !stand_in;
    let was = (worth_asking && !is_wordlike).then(|| resolver.once_was(mention.path)).flatten();
    let was = was.filter(|was| is_telling(mention, was, resolver));
    let pointed_at = || {
        let (before, after) = document.around(passage, &span);
        let entry = "entry point|entrypoint|entry points|main entry|entry file";
        before.has(entry)
            || after.first(5).has(entry)
            || before.ends_with(
                "see|read|defined in|lives in|live in|located in|implemented in|documented in",
            )
            || before.ends_with("in") && is_source(mention.path) && resolver.repo.is_new()
    };
    let is_real = match (mention.shape, mention.is_bare()) {
        _ if was.is_some() => true,
        _ if !asserted => false,
        (Shape::Partial, _) => false,
        (Shape::File, _) if named.standing == Standing::Target => true,
        // A checkout beside this one.
        _ if mention.path.starts_with("..") && !is_anchored(mention.path, resolver) => false,
        (Shape::Open, _) => is_package(mention.path, resolver) && named.standing >= Standing::Code,
        (Shape::Folder, _) if named.standing == Standing::Plain => {
            !mention.is_bare() && resolver.find_from_base(parent_of(mention.path)).is_some()
        }
        (Shape::Folder, _)
            if resolver.repo.is_new()
                && !mention.path.starts_with('.')
                && (!mention.is_bare() || listing_of(document, named).is_some()) =>
        {
            true
        }
        (_, true) => {
            named.standing >= Standing::Code
                && !mention.path.starts_with('.')
                && (among_real || pointed_at())
        }
        (_, false) if among_real || is_anchored(mention.path, resolver) || pointed_at() => true,
        (Shape::File, false) => {
            // In running text, a long history would have known a path of ours.
            (resolver.repo.history().is_young() || listing_of(document, named).is_some())
                && named.standing >= Standing::Code
                && !mention.path.starts_with('.')
                && !resolver.is_abbreviation(mention.path)
        }
        (Shape::Folder, false) => false,
    };
    let doubtful = is_real
        && was.is_none()
        && named.standing != Standing::Target
        && (resolver.may_be_made(mention.path) && !pointed_at()
            || resolver.leaves_out_the_middle(mention.path)
            || !resolver.repo.is_new() && may_lie_elsewhere(document, named, resolver));
    is_real.then(|| {
        let (evidence, replacement) = resolver.explain(mention, was.as_deref());
        let (line, subject) = (document.line_of(span.start), mention.written.to_owned());
        Contradiction { claim: Claim::Path, line, span, subject, evidence, replacement, doubtful }
    })
}

/// Whether a path that git never saw may be an example, a place for files to come, or part of
/// another project.
fn may_lie_elsewhere(document: &Document, named: &Named, resolver: &Resolver) -> bool {
    let span = document.span_of(named.mention.written);
    let (before, _) = document.around(&document.passages[named.passage], &span);
    let grandparent = parent_of(parent_of(named.mention.path));
    named.is_operand
        || before.ends_with("go in|goes in|go under|goes under|belong in|belongs in")
        || grandparent.contains('/') && resolver.find(grandparent).is_none()
}

/// Whether a removed path is what the text meant. Any repository once had some `utils/`.
fn is_telling(mention: &Mention, was: &str, resolver: &Resolver) -> bool {
    let from_base = resolver.bases.iter().any(|base| base == parent_of(was));
    let is_distinctive =
        is_source(was) || extension(was) == "md" || name_of(was).contains(['-', '_']);
    match mention.shape {
        // `origin/main` also ends a path in somebody's test data.
        Shape::Open if mention.path.starts_with("origin/") => false,
        _ if !mention.is_bare() => true,
        Shape::Folder => from_base,
        _ => is_distinctive && !listed(ANY_PROJECT, name_of(was)),
    }
}

/// Whether the start of the path is a folder of this repository.
fn is_anchored(path: &str, resolver: &Resolver) -> bool {
    let first = path.split('/').find(|segment| *segment != "..").unwrap_or(path);
    let upto = &path[..path.find(first).unwrap_or(0) + first.len()];
    resolver.find_from_base(upto).is_some()
        || listed(USUAL_FOLDERS, upto)
        || resolver.find(parent_of(path)).is_some()
}

/// Whether words with a slash, and no extension, are a folder and not `read/write`.
fn is_package(path: &str, resolver: &Resolver) -> bool {
    let parent = parent_of(path);
    !name_of(path).contains('.')
        && (parent.contains('/')
            || listed("src|packages|apps|crates|cmd|internal|pkg|libs", parent))
        && resolver.find_from_base(parent).is_some()
}

/// The list or table whose entry starts with this mention.
fn listing_of(document: &Document, named: &Named) -> Option<usize> {
    let passage = &document.passages[named.passage];
    let before =
        document.text.get(passage.span.start..document.span_of(named.mention.written).start)?;
    passage.group.filter(|_| before.chars().all(|c| "`*[ ".contains(c)))
}

/// The folder that the passage's introduction or heading names.
fn introduced_folder(
    document: &Document,
    passage: &Passage,
    resolver: &Resolver,
) -> Option<String> {
    let above = [passage.lead, passage.heading].into_iter().flatten();
    let pieces = above.flat_map(|at| document.passages[at].pieces.iter().rev());
    let mentions = pieces.filter_map(|(_, span)| Mention::parse(&document.text[span.clone()]));
    mentions.filter(|m| m.shape != Shape::File).find_map(|mention| resolver.find(mention.path))
}

fn in_text<'a>(document: &Document<'a>) -> Vec<Named<'a>> {
    let mut named = Vec::new();
    for (at, passage) in document.passages.iter().enumerate() {
        let mut add = |token: &'a str, standing| {
            let mention =
                Mention::parse(token).filter(|m| standing >= Standing::Code || !m.is_bare());
            named.extend(mention.map(|mention| Named {
                mention,
                passage: at,
                standing,
                cwd: None,
                is_operand: false,
            }));
        };
        for (form, span) in &passage.pieces {
            let text = &document.text[span.clone()];
            match (&passage.block, form) {
                (Block::Code(language), _) if may_be_shell(language) => {
                    let comments = text.lines().filter_map(|line| line.split_once("# "));
                    comments
                        .flat_map(|(_, comment)| tokens(comment))
                        .for_each(|t| add(t, Standing::Plain));
                }
                (Block::Code(_), _) => {
                    // There a leading slash starts a URL more often than a path of ours.
                    let paths = tokens(text).filter(|token| !token.starts_with('/'));
                    paths.for_each(|token| add(token, Standing::Sample));
                }
                (_, Form::Link) if !text.contains('%') => add(text, Standing::Target),
                (_, Form::Code) if !text.contains(char::is_whitespace) => add(text, Standing::Code),
                // Alone in bold, in a cell or as a heading, a name is as good as in backticks.
                (_, Form::Text) if !text.contains(' ') && text.ends_with('/') => {
                    add(text, Standing::Code)
                }
                (_, Form::Text) => tokens(text).for_each(|token| add(token, Standing::Plain)),
                _ => {}
            }
        }
    }
    named
}

/// The words of running text, without the punctuation around them.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| c.is_whitespace() || "\"'`,;|，。、（）：".contains(c));
    let paths = parts.filter(|part| part.contains('/'));
    paths.map(|part| part.trim_start_matches('(').trim_end_matches(['.', ':', ')', '!', '?']))
}

fn in_commands<'a>(
    document: &Document,
    commands: &[Command<'a>],
    resolver: &Resolver,
) -> Vec<Named<'a>> {
    let mut named = Vec::new();
    for commands in commands.chunk_by(|a, b| a.passage == b.passage) {
        let passage = commands[0].passage;
        let (mut cwd, mut made) = (None::<String>, Vec::<&str>::new());
        for Command { words, line, .. } in commands {
            // `My Docs/a.md` is one path.
            let whole = &document.text[line.clone()];
            if words.len() > 1
                && whole.contains('/')
                && resolver.find(whole.trim_end_matches('/')).is_some()
            {
                continue;
            }
            let program = words[0];
            let clones =
                words.contains(&"clone") || words.iter().any(|word| word.starts_with("create"));
            for (at, word) in words.iter().enumerate() {
                let word = word.rsplit('=').next().unwrap_or(word).trim_end_matches([',', ':']);
                let is_last = at + 1 == words.len();
                let is_output = at > 0
                    && (listed(MAKERS, program)
                        || listed(OUTPUT_FLAGS, words[at - 1])
                        || words[at].starts_with("--out")
                        || words[at - 1].ends_with('\\')
                        || is_last && listed("cp|mv|rsync", program));
                let Some(mention) = Mention::parse(word) else { continue };
                if is_output {
                    made.push(mention.path);
                } else if !made.iter().any(|made| mention.path.starts_with(made)) {
                    let standing = standing(document, passage, words, at, &mention);
                    let is_operand = at > 0 && program != "cd";
                    named.push(Named { mention, passage, standing, cwd: cwd.clone(), is_operand });
                }
            }
            if let ["cd" | "pushd", target, ..] = words[..] {
                let target = target.trim_end_matches('/');
                cwd = resolver.within(cwd.as_deref()).find(target);
                // What follows a `cd` to an unknown place cannot be judged.
                if cwd.is_none() && target != ".." {
                    break;
                }
            } else if clones {
                break;
            }
        }
    }
    named
}

fn standing(
    document: &Document,
    passage: usize,
    words: &[&str],
    at: usize,
    mention: &Mention,
) -> Standing {
    let is_script = is_source(mention.path)
        && match at {
            0 => mention.written.starts_with("./"),
            1 => listed("bash|sh|python|python3|node|tsx|ts-node|ruby|source", words[0]),
            _ => false,
        };
    let unnamed =
        matches!(&document.passages[passage].block, Block::Code(l) if !super::shell::is_shell(l));
    match () {
        () if is_script => Standing::Target,
        () if mention.is_bare() => Standing::Sample,
        () if unnamed && words[0] != "cd" => Standing::Plain,
        () => Standing::Code,
    }
}
