//! Whether the rules that the index gave at launch are still given at launch.

use std::collections::BTreeSet;

use super::is_rewording;
use crate::dream::evidence::Evidence;
use crate::dream::memory::index::{self, Index};
use crate::dream::memory::outline::without_marker;
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{INDEX, Memory, Note};
use crate::dream::signal::chunks::{self, Chunk};
use crate::dream::signal::{clauses, rules, vocabulary};

/// The rules that loaded with the index `before`, and that nothing gives at launch `after`.
///
/// A rule that has moved to a note is among them, since Claude may never open that note.
pub fn unloaded_rules(before: &Memory, after: &Memory, evidence: &Evidence) -> Vec<String> {
    let Some(file) = before.index() else { return Vec::new() };
    if after.index().is_some_and(|now| now.text == file.text) {
        return Vec::new();
    }
    let mut at_launch = Vec::new();
    if let Some(now) = after.index() {
        at_launch.extend(loaded_texts(now, index::loaded_lines(now)));
    }
    for source in evidence.instruction_files.iter().filter(|source| source.loads_at_launch) {
        at_launch.extend(loaded_texts(&source.note, source.note.line_count()));
    }

    let index = Index::parse(file, &LinkResolver::new(before));
    let loaded = index::loaded_lines(file);
    let mut unloaded = Vec::new();
    for chunk in chunks::of_index(file, &index) {
        if !chunk.is_rule || chunk.lines.start >= loaded {
            continue;
        }
        for rule in rules_in(file, &chunk, loaded) {
            if !is_given(&rule, &at_launch) {
                let (line, rule) = (chunk.lines.start + 1, vocabulary::clip(&rule, 80));
                unloaded.push(format!("{INDEX}:{line} no longer loads at launch: {rule}"));
            }
        }
    }
    unloaded
}

/// A line or a statement that loads at launch.
struct LoadedText {
    text: String,
    words: BTreeSet<String>,
}

/// What the first `loaded` lines of a file say. A statement that is wrapped counts as a whole too.
fn loaded_texts(file: &Note, loaded: usize) -> Vec<LoadedText> {
    let lines =
        (file.body..loaded).filter(|line| !file.line(*line).trim_start().starts_with("<!--"));
    let statements = file.outline.statements_in(&(0..loaded)).iter();
    let wrapped = statements
        .filter(|statement| (2..=loaded - statement.lines.start).contains(&statement.lines.len()));
    lines
        .map(|line| file.line(line).to_owned())
        .chain(wrapped.map(|statement| file.text_of(statement).replace('\n', " ")))
        .map(|text| index::without_links(&text))
        .map(|text| LoadedText { words: vocabulary::significant(&text), text })
        .collect()
}

/// The clauses of a chunk that give a rule. Under "Rules" or "Never do these:", all of them do.
fn rules_in(file: &Note, chunk: &Chunk, loaded: usize) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in chunk.entries {
        texts.extend([entry.title.clone(), entry.hook.clone()]);
    }
    let mut all_are_rules = false;
    if chunk.entries.is_empty() {
        let lines = chunk.lines.start..chunk.lines.end.min(loaded);
        texts.extend(lines.map(|line| without_marker(file.line(line)).to_owned()));
        let introduces = texts[0].trim_end_matches('*').ends_with(':');
        all_are_rules = chunk.is_under_rules || introduces && rules::gives_a_rule(&texts[0]);
    }
    let mut found = Vec::new();
    for text in texts.iter().map(|text| index::without_links(text)) {
        let clauses = clauses::clauses(&text).into_iter().map(|span| text[span].to_owned());
        found.extend(clauses.filter(|clause| all_are_rules || rules::gives_a_rule(clause)));
    }
    found
}

/// A rule may be reworded, but not into something that no longer restricts.
fn is_given(rule: &str, at_launch: &[LoadedText]) -> bool {
    let words = vocabulary::significant(rule);
    let is_order = rules::gives_a_rule(rule);
    at_launch.iter().any(|loaded| {
        loaded.text.contains(rule)
            || is_rewording(&words, &loaded.words) && (!is_order || rules::restricts(&loaded.text))
    })
}
