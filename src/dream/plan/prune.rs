//! PRUNE: a historical or stale section goes, but for its hard rules and open tasks.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::action::{self, Action, Edit, Effect, Kind};
use crate::dream::Context;
use crate::dream::memory::links::Resolver;
use crate::dream::memory::outline::{Statement, bare};
use crate::dream::memory::{Memory, Note};
use crate::dream::signal::staleness::Verdict;
use crate::dream::signal::words;
use crate::ui::term::plural;

/// `tidied` is `memory` after its safe dedups: a line that those remove is no longer held there.
pub fn actions(memory: &Memory, tidied: &Memory, context: &Context) -> Vec<Action> {
    let mut cuts = Vec::new();
    for note in memory.notes().filter(|note| note.locked.is_none()) {
        let staleness = context.staleness(note);
        let prunable = staleness.sections.iter().filter(|section| section.level.is_prunable());
        if staleness.level.is_prunable() && kept(note, &(0..note.line_count())).is_empty() {
            let whole = Verdict {
                lines: 0..note.line_count(),
                level: staleness.level,
                why: staleness.why.clone(),
            };
            cuts.push((note, whole));
        } else {
            cuts.extend(prunable.map(|section| (note, section.clone())));
        }
    }
    if cuts.is_empty() {
        return Vec::new();
    }
    let texts = cuts.iter().map(|(note, cut)| &note.text[note.outline.bytes(&cut.lines)]);
    let commits = context.checker.commits(texts.flat_map(commit_like).collect());
    let holders = holders(tidied, context);
    let linkers = linkers(memory);
    let warned = |mut action: Action| {
        let linker =
            linkers.get(action.file.as_str()).filter(|_| matches!(action.effect, Effect::Delete));
        action.details.extend(
            linker.map(|name| format!("{name} links to it, and that link would lead nowhere")),
        );
        action
    };
    cuts.iter()
        .filter_map(|(note, cut)| action(note, cut, &holders, &commits))
        .map(warned)
        .collect()
}

/// For each note that others link to, one of them.
fn linkers(memory: &Memory) -> HashMap<&str, &str> {
    let resolver = Resolver::new(memory);
    let mut linkers = HashMap::new();
    for note in memory.notes() {
        let linked = note.links.iter().filter_map(|link| resolver.resolve(note, link));
        for other in linked.filter(|other| other.name != note.name) {
            linkers.entry(other.name.as_str()).or_insert(note.name.as_str());
        }
    }
    linkers
}

fn kept<'a>(note: &'a Note, lines: &Range<usize>) -> Vec<&'a Statement> {
    let stays = |statement: &&Statement| {
        let text = note.say(statement);
        words::is_hard_rule(&text) || words::is_open_task(&text)
    };
    note.outline.statements_in(lines).iter().filter(stays).collect()
}

fn action(
    note: &Note,
    cut: &Verdict,
    holders: &HashMap<&str, &str>,
    commits: &HashMap<String, String>,
) -> Option<Action> {
    let kept = kept(note, &cut.lines);
    let heading = cut.lines.clone().take(2).find(|line| note.heading(*line).is_some());
    let is_whole = kept.is_empty() && cut.lines == (0..note.line_count());
    let mut stays: BTreeSet<_> = kept
        .iter()
        .flat_map(|statement| with_what_it_leads(note, statement, cut.lines.end))
        .collect();
    stays.extend(
        heading.filter(|line| !is_whole && (!kept.is_empty() || Some(*line) == note.title_line())),
    );
    let spacing: Vec<_> = stays
        .iter()
        .map(|line| line + 1)
        .filter(|next| cut.lines.contains(next) && note.line(*next).trim().is_empty())
        .collect();
    stays.extend(spacing);
    let removed: Vec<_> = cut.lines.clone().filter(|line| !stays.contains(line)).collect();
    let content: Vec<_> = removed
        .iter()
        .filter(|line| note.is_content(**line))
        .map(|line| bare(note.line(*line)))
        .filter(|line| !line.is_empty())
        .collect();
    if content.is_empty() {
        return None;
    }

    let held: Vec<_> = content
        .iter()
        .filter_map(|line| holders.get(line))
        .filter(|name| **name != note.name)
        .collect();
    let mut details = vec![format!(
        "would be lost: {} that no other note holds",
        plural(content.len() - held.len(), "line")
    )];
    details.extend(BTreeSet::from_iter(&held).iter().map(|name| {
        format!(
            "held by {name}: {}",
            plural(held.iter().filter(|other| other == name).count(), "line")
        )
    }));
    let named: BTreeSet<_> = content
        .iter()
        .flat_map(|line| commit_like(line))
        .filter_map(|hash| commits.get(&hash[..7]))
        .collect();
    details.extend(named.iter().map(|commit| format!("the work is in commit {commit}")));
    if !kept.is_empty() {
        details.push(format!(
            "stays: {} with a hard rule or an open task",
            plural(kept.len(), "statement")
        ));
    }

    let (what, action) = if is_whole {
        let diff = action::diff_of_files(Some(note), None);
        (
            "the whole note".to_owned(),
            Action::new(Kind::Prune, &note.name, &[note], Effect::Delete, diff),
        )
    } else {
        let runs = removed.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1);
        let edits = runs.map(|run| Edit { bytes: note.outline.bytes(&run), text: String::new() });
        let name = heading
            .and_then(|line| note.heading(line))
            .map(|text| format!("the section \"{}\"", words::clip(text, 60)));
        (name.unwrap_or("the opening".into()), Action::editing(Kind::Prune, note, edits.collect()))
    };
    Some(Action { why: format!("{what} is {}: {}", cut.level, cut.why), details, ..action })
}

/// "Never do any of these:" stays with the rest of its section.
fn with_what_it_leads(note: &Note, statement: &Statement, end: usize) -> Range<usize> {
    let next_heading =
        || (statement.lines.end..end).find(|line| note.heading(*line).is_some()).unwrap_or(end);
    statement.lines.start..if statement.leads { next_heading() } else { statement.lines.end }
}

/// For each line that no prune can take, a file that holds it.
fn holders<'a>(memory: &'a Memory, context: &'a Context) -> HashMap<&'a str, &'a str> {
    let mut holders = HashMap::new();
    let mut add = |note: &'a Note, lines: Range<usize>| {
        for line in lines {
            holders.entry(bare(note.line(line))).or_insert(note.name.as_str());
        }
    };
    for source in &context.sources {
        add(&source.note, 0..source.note.line_count());
    }
    for note in memory.notes().filter(|note| note.locked.is_none()) {
        for section in
            context.staleness(note).sections.iter().filter(|section| !section.level.is_prunable())
        {
            add(note, section.lines.clone());
        }
    }
    holders
}

fn commit_like(text: &str) -> impl Iterator<Item = &str> {
    let is_hash = |word: &&str| {
        (7..=40).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_hash)
}
