//! What must hold after an apply, checked on the folder as it is read back from the disk.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::memory::index::{self, Index};
use super::memory::links::Resolver;
use super::memory::outline::{Statement, bare};
use super::memory::{INDEX, Memory, Note};
use super::signal::redundancy::{self, Likeness};
use super::signal::staleness::Level;
use super::signal::{dates, words};
use super::{Context, store};

/// A statement that was reworded counts as present if one file has this share of its words.
const REWORDED_PERCENT: usize = 70;

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub pass: bool,
    pub failures: Vec<String>,
}

/// `before` is the folder as it was, but with the approved date fixes.
pub fn run(before: &Memory, after: &Memory, context: &Context) -> Vec<Check> {
    let resolver = Resolver::new(after);
    let cut = after.index().and_then(|file| {
        if file.text.is_empty()
            && let Some(why) = &file.locked
        {
            return Some(format!("{INDEX} was not measured: {why}"));
        }
        let loaded = index::loaded_lines(file);
        (loaded < file.line_count()).then(|| format!("{INDEX} is cut after line {loaded}"))
    });
    let mut repeated = Vec::new();
    for (name, duplicates) in redundancy::find(after, context) {
        let of_rules = duplicates
            .iter()
            .filter(|found| found.in_instructions && found.likeness != Likeness::Partial);
        repeated.extend(
            of_rules.map(|found| format!("{name}:{} repeats {}", found.line, found.source)),
        );
    }
    repeated.sort();
    let relative = after.files().flat_map(|note| {
        let found = dates::find(note, &resolver, context).into_iter();
        found.map(|date| format!("{}:{} \"{}\"", note.name, date.line, date.words))
    });
    let unstamped = (!store::is_stamp_current(&after.dir, context.now))
        .then(|| format!("{} was not written", store::STAMP));
    let check = |name, failures: Vec<String>| Check { name, pass: failures.is_empty(), failures };
    vec![
        check("index under the caps", Vec::from_iter(cut)),
        check(
            "every file indexed",
            resolver.orphans().iter().map(|note| note.name.clone()).collect(),
        ),
        check("every entry exists", resolver.phantoms()),
        check("nothing duplicated with rules", repeated),
        check("all dates absolute", relative.collect()),
        check(".last-dream current", Vec::from_iter(unstamped)),
        check(
            "hard rules, preferences and active state still present",
            missing(before, after, context),
        ),
    ]
}

/// The protected statements of changed files that neither a note nor an instruction file holds.
pub fn missing(before: &Memory, after: &Memory, context: &Context) -> Vec<String> {
    let changed = before.differences(after);
    let sources = || context.sources.iter().map(|source| &source.note);
    let lines: HashSet<_> =
        after.files().chain(sources()).flat_map(|note| note.text.lines().map(bare)).collect();
    let vocabularies = std::cell::LazyCell::new(|| {
        let files = after.files().chain(sources());
        files.map(|note| words::significant(&note.text)).collect::<Vec<BTreeSet<_>>>()
    });
    let is_reworded = |text: &str| {
        let words = words::significant(text);
        let shared =
            |all: &BTreeSet<String>| words.iter().filter(|word| all.contains(*word)).count();
        vocabularies.iter().any(|all| 100 * shared(all) >= REWORDED_PERCENT * words.len())
    };
    let resolver = Resolver::new(before);
    let mut missing = Vec::new();
    for note in changed.iter().filter_map(|name| before.get(name)) {
        for statement in protected(note, &resolver, context) {
            let text = note.say(statement);
            if !text.lines().all(|line| lines.contains(line)) && !is_reworded(&text) {
                missing.push(format!(
                    "{}:{} {}",
                    note.name,
                    statement.lines.start + 1,
                    words::clip(&text, 80)
                ));
            }
        }
    }
    missing
}

fn protected<'a>(note: &'a Note, resolver: &Resolver, context: &Context) -> Vec<&'a Statement> {
    let entries =
        if note.name == INDEX { Index::parse(note, resolver).entries } else { Vec::new() };
    let entry_lines: HashSet<_> = entries.iter().flat_map(|entry| entry.lines.clone()).collect();
    let mut protected = Vec::new();
    for section in &context.staleness(note).sections {
        let is_live = section.level == Level::Active
            || note.is_preference() && section.level == Level::Permanent;
        let statements = note.outline.statements_in(&section.lines).iter();
        let own = statements.filter(|statement| !entry_lines.contains(&statement.lines.start));
        protected
            .extend(own.filter(|statement| is_live || words::is_hard_rule(&note.say(statement))));
    }
    protected
}
