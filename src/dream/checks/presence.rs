//! Whether hard rules, preferences and active state are still written down anywhere.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::is_rewording;
use crate::dream::Context;
use crate::dream::memory::index::Index;
use crate::dream::memory::links::Resolver;
use crate::dream::memory::outline::{Statement, bare};
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::staleness::Level;
use crate::dream::signal::words;

/// The protected statements of changed files that neither a note nor an instruction file holds.
pub fn missing_statements(before: &Memory, after: &Memory, context: &Context) -> Vec<String> {
    let sources = context.sources.iter().map(|source| &source.note);
    let files: Vec<&Note> = after.files().chain(sources).collect();
    let lines: HashSet<_> = files.iter().flat_map(|file| file.text.lines().map(bare)).collect();
    let vocabularies = LazyCell::new(|| {
        files.iter().map(|file| words::significant(&file.text)).collect::<Vec<_>>()
    });
    let resolver = Resolver::new(before);
    let mut missing = Vec::new();
    for note in before.differences(after).iter().filter_map(|name| before.get(name)) {
        for statement in protected(note, &resolver, context) {
            let text = note.say(statement);
            if text.lines().all(|line| lines.contains(line)) {
                continue;
            }
            let own_words = words::significant(&text);
            if !vocabularies.iter().any(|others| is_rewording(&own_words, others)) {
                let line = statement.lines.start + 1;
                missing.push(format!("{}:{line} {}", note.name, words::clip(&text, 80)));
            }
        }
    }
    missing
}

/// A note's hard rules, and all that it says of open work or of the user's preferences.
fn protected<'a>(note: &'a Note, resolver: &Resolver, context: &Context) -> Vec<&'a Statement> {
    let mut entry_lines = HashSet::new();
    if note.name == INDEX {
        entry_lines = Index::parse(note, resolver).entry_lines();
    }
    let mut protected = Vec::new();
    for section in &context.staleness(note).sections {
        let is_live = section.level == Level::Active
            || note.is_preference() && section.level == Level::Permanent;
        for statement in note.outline.statements_in(&section.lines) {
            let is_entry = entry_lines.contains(&statement.lines.start);
            if !is_entry && (is_live || words::is_hard_rule(&note.say(statement))) {
                protected.push(statement);
            }
        }
    }
    protected
}
