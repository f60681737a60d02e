//! PRUNE: a historical or stale section goes, except for its hard rules and open tasks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::action::{DreamAction, Tidying};
use crate::dream::evidence::Evidence;
use crate::dream::memory::outline::{Statement, without_marker};
use crate::dream::memory::resolver::LinkResolver;
use crate::dream::memory::{Memory, Note};
use crate::dream::signal::staleness::SectionStaleness;
use crate::dream::signal::vocabulary;
use crate::edit::{Splice, diff};
use crate::ui::term::plural;

/// Where else the pruned text and its work can be found, so that the plan can say what is lost.
struct Whereabouts<'a> {
    /// For each line that no prune can take, the name of a file that holds it.
    holders: HashMap<&'a str, &'a str>,
    /// The commits that the pruned text cites, by their first seven digits.
    commits: HashMap<String, String>,
    /// For each note that other notes link to, the name of one of them.
    linked_from: HashMap<&'a str, &'a str>,
}

/// The prunes that the folder calls for. `tidied` is `memory` after its safe dedups, since a line
/// that those remove no longer counts as a copy.
pub fn actions(memory: &Memory, tidied: &Memory, evidence: &Evidence) -> Vec<DreamAction> {
    let mut cuts = Vec::new();
    for note in memory.notes().filter(|note| note.locked.is_none()) {
        let staleness = evidence.staleness(note);
        let all_lines = 0..note.line_count();
        if staleness.level.is_prunable() && protected(note, &all_lines).is_empty() {
            let why = staleness.why.clone();
            cuts.push((note, SectionStaleness { lines: all_lines, level: staleness.level, why }));
        } else {
            let prunable = staleness.sections.iter().filter(|section| section.level.is_prunable());
            cuts.extend(prunable.map(|section| (note, section.clone())));
        }
    }
    if cuts.is_empty() {
        return Vec::new();
    }
    let texts = cuts.iter().map(|(note, cut)| &note.text[note.outline.bytes(&cut.lines)]);
    let whereabouts = Whereabouts {
        holders: holders(tidied, evidence),
        commits: evidence.checker.commits(texts.flat_map(possible_hashes).collect()),
        linked_from: linked_from(memory),
    };
    cuts.iter().filter_map(|(note, cut)| action(note, cut, &whereabouts)).collect()
}

/// The prune of one section or note, unless nothing that says anything would go.
fn action(note: &Note, cut: &SectionStaleness, whereabouts: &Whereabouts) -> Option<DreamAction> {
    let protected = protected(note, &cut.lines);
    let is_whole_note = protected.is_empty() && cut.lines == (0..note.line_count());
    let heading = cut.lines.clone().take(2).find(|line| note.heading(*line).is_some());
    let mut removed: Vec<_> = cut.lines.clone().collect();
    if !is_whole_note {
        let staying = staying_lines(note, &cut.lines, heading, &protected);
        removed.retain(|line| !staying.contains(line));
    }
    let content = removed.iter().filter(|line| note.is_content(**line));
    let content: Vec<_> = content
        .map(|line| without_marker(note.line(*line)))
        .filter(|line| !line.is_empty())
        .collect();
    if content.is_empty() {
        return None;
    }

    let mut details = whereabouts.describe_loss(note, &content);
    if !protected.is_empty() {
        let count = plural(protected.len(), "statement");
        details.push(format!("stays: {count} with a hard rule or an open task"));
    }
    let verdict = format!("is {}: {}", cut.level, cut.why);
    if is_whole_note {
        if let Some(name) = whereabouts.linked_from.get(note.name.as_str()) {
            details.push(format!("{name} links to it, and that link would lead nowhere"));
        }
        let diff = diff::of_file(&note.name, Some(&note.text), None);
        let action = DreamAction::new(Tidying::PruneNote, &note.name, &[note.hash], diff);
        return Some(DreamAction { why: format!("the whole note {verdict}"), details, ..action });
    }
    let why = match heading.and_then(|line| note.heading(line)) {
        Some(text) => format!("the section \"{}\" {verdict}", vocabulary::clip(text, 60)),
        None => format!("the opening {verdict}"),
    };
    let runs =
        removed.chunk_by(|line, next| line + 1 == *next).map(|run| run[0]..run[run.len() - 1] + 1);
    let splices = runs.map(|run| Splice { bytes: note.outline.bytes(&run), text: String::new() });
    Some(DreamAction { why, details, ..Tidying::PruneSection(splices.collect()).in_note(note) })
}

/// The hard rules and open tasks among some lines, which no prune takes.
fn protected<'a>(note: &'a Note, lines: &Range<usize>) -> Vec<&'a Statement> {
    let mut statements: Vec<_> = note.outline.statements_in(lines).iter().collect();
    statements.retain(|statement| {
        let text = note.text_of(statement);
        vocabulary::is_hard_rule(&text) || vocabulary::is_open_task(&text)
    });
    statements
}

/// The protected statements of a section with their heading, and the blank line after each.
fn staying_lines(
    note: &Note,
    section: &Range<usize>,
    heading: Option<usize>,
    protected: &[&Statement],
) -> BTreeSet<usize> {
    let mut staying = BTreeSet::new();
    for statement in protected {
        let mut end = statement.lines.end;
        // "Never do any of these:" keeps all that follows it, up to the next heading.
        while statement.leads
            && end < section.end
            && note.heading(end).is_none()
            && !staying.contains(&end)
        {
            end += 1;
        }
        staying.extend(statement.lines.start..end);
    }
    if !protected.is_empty() || heading == note.title_line() {
        staying.extend(heading);
    }
    let following = staying.iter().map(|line| line + 1);
    let blanks: Vec<_> = following
        .filter(|next| section.contains(next) && note.line(*next).trim().is_empty())
        .collect();
    staying.extend(blanks);
    staying
}

impl Whereabouts<'_> {
    /// Says how many of these lines would be lost, and where the others and their work are.
    fn describe_loss(&self, note: &Note, lines: &[&str]) -> Vec<String> {
        let mut lost = 0;
        let mut held_by: BTreeMap<&str, usize> = BTreeMap::new();
        for line in lines {
            match self.holders.get(line) {
                Some(holder) if *holder != note.name => *held_by.entry(holder).or_default() += 1,
                _ => lost += 1,
            }
        }
        let mut details =
            vec![format!("would be lost: {} that no other note holds", plural(lost, "line"))];
        for (holder, count) in held_by {
            details.push(format!("held by {holder}: {}", plural(count, "line")));
        }
        let hashes = lines.iter().flat_map(|line| possible_hashes(line));
        let commits: BTreeSet<_> = hashes.filter_map(|hash| self.commits.get(&hash[..7])).collect();
        details.extend(commits.iter().map(|commit| format!("the work is in commit {commit}")));
        details
    }
}

fn holders<'a>(memory: &'a Memory, evidence: &'a Evidence) -> HashMap<&'a str, &'a str> {
    let mut lasting = Vec::new();
    for file in &evidence.instruction_files {
        lasting.push((&file.note, 0..file.note.line_count()));
    }
    for note in memory.notes().filter(|note| note.locked.is_none()) {
        for section in &evidence.staleness(note).sections {
            if !section.level.is_prunable() {
                lasting.push((note, section.lines.clone()));
            }
        }
    }
    let mut holders = HashMap::new();
    for (note, lines) in lasting {
        for line in lines {
            holders.entry(without_marker(note.line(line))).or_insert(note.name.as_str());
        }
    }
    holders
}

fn linked_from(memory: &Memory) -> HashMap<&str, &str> {
    let resolver = LinkResolver::new(memory);
    let mut linked_from = HashMap::new();
    for note in memory.notes() {
        let targets = note.links.iter().filter_map(|link| resolver.resolve(note, link));
        for target in targets.filter(|target| target.name != note.name) {
            linked_from.entry(target.name.as_str()).or_insert(note.name.as_str());
        }
    }
    linked_from
}

/// The words of a text that look like the hash of a commit.
fn possible_hashes(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| {
        (7..=40).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
