//! Whether hard rules, preferences and active state are still written down anywhere.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::is_rewording;
use crate::dream::evidence::Evidence;
use crate::dream::memory::index::Index;
use crate::dream::memory::outline::{Statement, without_marker};
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::staleness::StaleLevel;
use crate::dream::signal::vocabulary;

/// The protected statements of changed files that neither a note nor an instruction file holds.
pub fn missing_statements(before: &Memory, after: &Memory, evidence: &Evidence) -> Vec<String> {
    let sources = evidence.instruction_files.iter().map(|source| &source.note);
    let files: Vec<&Note> = after.files().chain(sources).collect();
    let lines: HashSet<_> =
        files.iter().flat_map(|file| file.text.lines().map(without_marker)).collect();
    let vocabularies = LazyCell::new(|| {
        files.iter().map(|file| vocabulary::significant(&file.text)).collect::<Vec<_>>()
    });
    let resolver = LinkResolver::new(before);
    let mut missing = Vec::new();
    for note in before.differences(after).iter().filter_map(|name| before.get(name)) {
        for statement in protected(note, &resolver, evidence) {
            let text = note.text_of(statement);
            if text.lines().all(|line| lines.contains(line)) {
                continue;
            }
            let own_words = vocabulary::significant(&text);
            if !vocabularies.iter().any(|others| is_rewording(&own_words, others)) {
                let line = statement.lines.start + 1;
                missing.push(format!("{}:{line} {}", note.name, vocabulary::clip(&text, 80)));
            }
        }
    }
    missing
}

/// A note's hard rules, and all that it says of open work or of the user's preferences.
fn protected<'a>(
    note: &'a Note,
    resolver: &LinkResolver,
    evidence: &Evidence,
) -> Vec<&'a Statement> {
    let mut entry_lines = HashSet::new();
    if note.name == INDEX {
        entry_lines = Index::parse(note, resolver).entry_lines();
    }
    let mut protected = Vec::new();
    for section in &evidence.staleness(note).sections {
        let is_live = section.level == StaleLevel::Active
            || note.is_preference() && section.level == StaleLevel::Permanent;
        for statement in note.outline.statements_in(&section.lines) {
            let is_entry = entry_lines.contains(&statement.lines.start);
            if !is_entry && (is_live || vocabulary::is_hard_rule(&note.text_of(statement))) {
                protected.push(statement);
            }
        }
    }
    protected
}
