//! Statements that an instruction file or another note makes already.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::Serialize;

use super::{calendar, words};
use crate::dream::Context;
use crate::dream::memory::links::{Resolver, Style};
use crate::dream::memory::outline::Statement;
use crate::dream::memory::{INDEX, Memory, Note};

/// A word in more statements than this finds no candidates, which keeps the search linear.
const COMMON: usize = 8;
const REASONS: &str = "why|reason|because|how to apply";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    /// The same lines, list markers aside.
    Exact,
    /// The same thing in slightly other words.
    Near,
    /// The same thing, and more of its own.
    Partial,
}

#[derive(Clone, Debug, Serialize)]
pub struct Duplicate {
    /// Counted from 1.
    pub line: usize,
    pub text: String,
    pub likeness: Likeness,
    /// The canonical source: an instruction file's path, or a note's name.
    pub source: String,
    pub source_line: usize,
    #[serde(skip)]
    pub in_instructions: bool,
    #[serde(skip)]
    pub lines: Range<usize>,
}

struct Original<'a> {
    file: &'a Note,
    line: usize,
    in_instructions: bool,
    words: BTreeSet<String>,
}

#[derive(Default)]
struct Originals<'a> {
    all: Vec<Original<'a>>,
    by_text: HashMap<String, usize>,
    by_word: HashMap<String, Vec<usize>>,
}

/// The duplicates of each file that has any. An original is never itself an exact duplicate.
pub fn find(memory: &Memory, context: &Context) -> HashMap<String, Vec<Duplicate>> {
    let resolver = Resolver::new(memory);
    let mut originals = Originals::default();
    for source in &context.sources {
        for statement in &source.note.outline.statements {
            let (text, line) = (source.note.say(statement), statement.lines.start);
            let words = words::significant(&text);
            originals
                .add(text, Original { file: &source.note, line, in_instructions: true, words });
        }
    }
    // The most lasting and fullest note keeps a statement; the index never does.
    let mut files: Vec<_> = memory.files().filter(|note| note.locked.is_none()).collect();
    files.sort_by_cached_key(|note| {
        let level = context.staleness(note).level;
        let is_copy = note.name == INDEX || note.assembled;
        (is_copy, level, !note.is_preference(), std::cmp::Reverse(note.outline.statements.len()))
    });
    let mut found: HashMap<String, Vec<Duplicate>> = HashMap::new();
    for note in files {
        let needs_its_dates = calendar::own_date(note, context).is_some_and(|own| !own.sure);
        let undated: BTreeSet<_> =
            super::dates::find(note, &resolver, context).iter().map(|date| date.line - 1).collect();
        for statement in &note.outline.statements {
            let text = note.say(statement);
            // "Yesterday" is another day in each note.
            let is_dated = undated.range(statement.lines.clone()).next().is_some()
                || needs_its_dates && calendar::iso_dates(&text).next().is_some();
            if is_dated || !can_go(note, statement, &text, &resolver) {
                continue;
            }
            let words = words::significant(&text);
            let like = originals.like(note, &text, &words);
            if let Some((original, likeness)) = like {
                found.entry(note.name.clone()).or_default().push(Duplicate {
                    line: statement.lines.start + 1,
                    text: text.clone(),
                    likeness,
                    source: original.file.name.clone(),
                    source_line: original.line + 1,
                    in_instructions: original.in_instructions,
                    lines: statement.lines.clone(),
                });
            }
            let is_exact = like.is_some_and(|(_, likeness)| likeness == Likeness::Exact);
            if !is_exact && words.len() >= 4 && note.name != INDEX && !note.assembled {
                let line = statement.lines.start;
                originals.add(text, Original { file: note, line, in_instructions: false, words });
            }
        }
    }
    found
}

/// Whether a pointer could stand in for a statement. Reasons, links and open tasks always stay.
fn can_go(note: &Note, statement: &Statement, text: &str, resolver: &Resolver) -> bool {
    let links = note.links_in(&statement.lines);
    let links_a_note = links.iter().any(|link| {
        resolver.resolve(note, link).is_some()
            || link.style != Style::Mention && !link.target.contains(":/")
    });
    let is_reason = words::prose(text).starts_with(REASONS);
    let is_long_enough =
        text.len() >= 15 && (text.split_whitespace().count() >= 3 || !text.is_ascii());
    is_long_enough
        && !(statement.leads
            || links_a_note
            || words::is_pointer(text)
            || is_reason
            || words::is_open_task(text))
}

impl<'a> Originals<'a> {
    fn add(&mut self, text: String, original: Original<'a>) {
        let id = self.all.len();
        self.by_text.entry(text).or_insert(id);
        for word in &original.words {
            let holders = self.by_word.entry(word.clone()).or_default();
            if holders.len() <= COMMON {
                holders.push(id);
            }
        }
        self.all.push(original);
    }

    fn like(
        &self,
        note: &Note,
        text: &str,
        words: &BTreeSet<String>,
    ) -> Option<(&Original<'a>, Likeness)> {
        let is_elsewhere = |original: &&Original| !std::ptr::eq(original.file, note);
        if let Some(id) = self.by_text.get(text) {
            return Some(&self.all[*id]).filter(is_elsewhere).map(|found| (found, Likeness::Exact));
        }
        let mut hits: HashMap<usize, usize> = HashMap::new();
        let holders = words.iter().filter_map(|word| self.by_word.get(word));
        for id in holders.filter(|holders| holders.len() <= COMMON).flatten() {
            *hits.entry(*id).or_default() += 1;
        }
        let mut best: Vec<_> = hits.into_iter().collect();
        best.sort_unstable_by_key(|(id, count)| (std::cmp::Reverse(*count), *id));
        let candidates = best.iter().map(|(id, _)| &self.all[*id]).filter(is_elsewhere);
        candidates.take(3).find_map(|original| Some((original, likeness(words, original)?)))
    }
}

fn likeness(words: &BTreeSet<String>, original: &Original) -> Option<Likeness> {
    let shared = words.intersection(&original.words).count();
    let covers = |all: &BTreeSet<String>, percent: usize| 100 * shared >= percent * all.len();
    // Another number or a "not" makes another fact.
    let has_own_number =
        words.difference(&original.words).any(|word| word.contains(|c: char| c.is_ascii_digit()));
    let agrees = words::is_negated(words) == words::is_negated(&original.words);
    let (least, most) = if original.in_instructions { (3, 75) } else { (6, 90) };
    if shared < least || !agrees {
        None
    } else if covers(words, most) && covers(&original.words, 50) && !has_own_number {
        Some(Likeness::Near)
    } else {
        (original.in_instructions && shared > least && covers(&original.words, 85))
            .then_some(Likeness::Partial)
    }
}
