//! Brings an index that is over a cap back under it, with as few changes as that takes.
//!
//! Long entries are shortened and the least needed blocks move to a note. All else stays in place.

use std::collections::{BTreeMap, HashSet};

use super::entries::ENTRY_LIMIT;
use super::overflow::{self, Overflow};
use crate::dream::Context;
use crate::dream::memory::index::{self, Entry, Group, Index};
use crate::dream::memory::links::Resolver;
use crate::dream::memory::{Memory, Note};
use crate::dream::signal::blocks::{self, Block};
use crate::dream::signal::{clauses, progress, words};
use crate::instructions::sent::memory_fit;
use crate::ui::term::plural;

/// Claude appends to the index, so this many entries at its end count as the newest.
const RECENT_ENTRIES: usize = 40;

/// What may be moved out of the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freedom {
    /// The index fitted before it gained entries, so only those may move.
    NewEntries,
    AllButRules,
    All,
}

/// How much a block is needed at launch. The least needed moves first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    NewEntry,
    NewPreference,
    /// It stands beyond the cap, so moving it takes nothing from a session.
    UnloadedProse,
    FinishedWork,
    Entry,
    Prose,
    Preference,
    RecentEntry,
    Correction,
    UnloadedRule,
    Rule,
}

/// Makes the index fit, and says what left it. If `freedom` does not allow that, nothing changes.
///
/// `new_entries` names the notes whose entries have just been added.
pub fn fit(
    memory: &mut Memory,
    new_entries: &HashSet<&str>,
    freedom: Freedom,
    context: &Context,
) -> Option<Vec<String>> {
    let before = memory.clone();
    let Some(file) = before.index().filter(|file| !fits(&file.text)) else {
        return Some(Vec::new());
    };
    let index = Index::parse(file, &Resolver::new(&before));
    let blocks = blocks::of_index(file, &index);
    let mut movable = rank(file, &blocks, new_entries, context);
    movable.retain(|(need, _)| match freedom {
        Freedom::NewEntries => *need <= Need::NewPreference,
        Freedom::AllButRules => *need < Need::Rule,
        Freedom::All => true,
    });
    let listed = index.entries.iter().filter_map(|entry| entry.note);
    let cuts = Cuts {
        file,
        blocks: &blocks,
        shortened: if freedom == Freedom::NewEntries {
            Vec::new()
        } else {
            shortened(file, &blocks)
        },
        movable,
        more: Overflow::more(&before),
        details: Overflow::details(&before),
        listed: listed.map(|note| note.name.as_str()).collect(),
    };

    // Shortening keeps every note in sight, so it comes before any move that a session would miss.
    let free_moves = cuts.movable.partition_point(|(need, _)| *need <= Need::UnloadedProse);
    let moves = fewest(cuts.movable.len(), |moves| {
        fits(&cuts.text(moves, 0))
            || moves >= free_moves && fits(&cuts.text(moves, cuts.shortened.len()))
    })?;
    let shortenings = if fits(&cuts.text(moves, 0)) {
        0
    } else {
        fewest(cuts.shortened.len(), |shortenings| fits(&cuts.text(moves, shortenings)))?
    };
    Some(cuts.carry_out(memory, moves, shortenings))
}

fn fits(text: &str) -> bool {
    memory_fit(text).first_lost_line.is_none()
}

/// The smallest count up to `most` that is enough, given that any greater one is too.
fn fewest(most: usize, is_enough: impl Fn(usize) -> bool) -> Option<usize> {
    let counts: Vec<_> = (0..=most).collect();
    counts.get(counts.partition_point(|count| !is_enough(*count))).copied()
}

/// The blocks that can move, in the order in which they do.
fn rank<'a>(
    file: &Note,
    blocks: &'a [Block<'a>],
    new_entries: &HashSet<&str>,
    context: &Context,
) -> Vec<(Need, &'a Block<'a>)> {
    let is_new = |block: &Block| block.notes().any(|note| new_entries.contains(note.name.as_str()));
    // New entries must not count against the rules that loaded before they were added.
    let added = blocks.iter().filter(|block| is_new(block)).flat_map(|block| block.lines.clone());
    let loaded = loaded_without(file, &added.collect());

    let mut later_entries = 0;
    let mut ranked = Vec::new();
    for block in blocks.iter().rev() {
        if block.is_comment || block.notes().any(overflow::is_overflow_note) {
            continue;
        }
        let loads = block.lines.start < loaded;
        let is_preference = block.notes().any(Note::is_preference);
        let is_finished = |entry: &Entry| {
            let group = entry.note.map(|note| progress::group(note, Some(entry), context));
            group == Some(Group::Completed)
        };
        let need = if is_new(block) {
            if is_preference || block.is_rule { Need::NewPreference } else { Need::NewEntry }
        } else if block.is_rule {
            if loads { Need::Rule } else { Need::UnloadedRule }
        } else if words::is_correction(&file.text[file.outline.bytes(&block.lines)]) {
            Need::Correction
        } else if block.entries.is_empty() {
            if loads { Need::Prose } else { Need::UnloadedProse }
        } else if block.entries.iter().all(is_finished) {
            Need::FinishedWork
        } else if later_entries < RECENT_ENTRIES {
            Need::RecentEntry
        } else if is_preference {
            Need::Preference
        } else {
            Need::Entry
        };
        if !block.entries.is_empty() && !is_new(block) {
            later_entries += 1;
        }
        ranked.push((need, block));
    }
    // The oldest entries move first. Prose moves from the bottom, since its top introduces it.
    ranked.sort_by_key(|(need, block)| match need {
        Need::FinishedWork | Need::Entry | Need::Preference | Need::RecentEntry => {
            (*need, block.lines.start)
        }
        _ => (*need, file.line_count() - block.lines.start),
    });
    ranked
}

/// The first line of the file that would not load if the `added` lines were not there.
fn loaded_without(file: &Note, added: &HashSet<usize>) -> usize {
    let old: Vec<_> = (0..file.line_count()).filter(|line| !added.contains(line)).collect();
    let text = old.iter().map(|line| &file.text[file.outline.lines[*line].clone()]).collect();
    let loaded = index::loaded_lines(&file.with_text(text));
    old.get(loaded).copied().unwrap_or(file.line_count())
}

/// The line and the shorter text of each entry that has one, the greatest saving first.
fn shortened(file: &Note, blocks: &[Block]) -> Vec<(usize, String)> {
    let mut shortened = Vec::new();
    for block in blocks.iter().filter(|block| block.lines.len() == 1 && !block.is_under_rules) {
        let [entry] = block.entries else { continue };
        let line = file.line(block.lines.start).trim_end();
        let Some(link) = line.strip_suffix(&entry.hook) else { continue };
        let room = (ENTRY_LIMIT - 1).saturating_sub(link.chars().count());
        let hook = clauses::shorten(&entry.hook, room);
        if hook.len() < entry.hook.len() {
            shortened.push((block.lines.start, format!("{link}{hook}")));
        }
    }
    shortened.sort_by_key(|(line, text)| std::cmp::Reverse(file.line(*line).len() - text.len()));
    shortened
}

/// Every change that may be made. Any number of the first moves and shortenings can be tried.
struct Cuts<'a> {
    file: &'a Note,
    blocks: &'a [Block<'a>],
    movable: Vec<(Need, &'a Block<'a>)>,
    shortened: Vec<(usize, String)>,
    more: Overflow,
    details: Overflow,
    /// The notes that have an entry already.
    listed: HashSet<&'a str>,
}

impl Cuts<'_> {
    /// The index after this many moves and shortenings.
    fn text(&self, moves: usize, shortenings: usize) -> String {
        let file = self.file;
        let is_gone = self.gone_lines(moves);
        let shortened = self.shortened_lines(shortenings, &is_gone);
        let mut lines: Vec<&str> = Vec::new();
        for line in (0..file.line_count()).filter(|line| !is_gone[*line]) {
            let text = shortened.get(&line).copied().unwrap_or(file.line(line));
            let follows_gap = line > 0 && is_gone[line - 1];
            let doubles_a_blank =
                text.is_empty() && lines.last().is_none_or(|last| last.is_empty());
            if !(follows_gap && doubles_a_blank) {
                lines.push(text);
            }
        }
        let mut pointers = Vec::new();
        for (note, is_used) in [(&self.details, !shortened.is_empty()), (&self.more, moves > 0)] {
            if is_used && !self.listed.contains(note.name.as_str()) {
                pointers.push(note.entry());
            }
        }
        // An unclosed fence or comment would swallow an entry at the end.
        let place = if file.ends_in_open_block() { file.body } else { lines.len() };
        lines.splice(place..place, pointers.iter().map(String::as_str));
        lines.iter().flat_map(|line| [*line, file.line_end()]).collect()
    }

    /// Marks the lines of the moved blocks, and the headings that they leave with nothing under them.
    fn gone_lines(&self, moves: usize) -> Vec<bool> {
        let mut is_gone = vec![false; self.file.line_count()];
        for (_, block) in &self.movable[..moves] {
            is_gone[block.lines.clone()].fill(true);
            for heading in self.file.headings_above(block.lines.start) {
                is_gone[heading] = Some(heading) != self.file.main_title_line();
            }
        }
        let staying: Vec<_> =
            self.blocks.iter().filter(|block| !is_gone[block.lines.start]).collect();
        for block in staying {
            for heading in self.file.headings_above(block.lines.start) {
                is_gone[heading] = false;
            }
        }
        is_gone
    }

    fn shortened_lines(&self, shortenings: usize, is_gone: &[bool]) -> BTreeMap<usize, &str> {
        let staying = self.shortened[..shortenings].iter().filter(|(line, _)| !is_gone[*line]);
        staying.map(|(line, text)| (*line, text.as_str())).collect()
    }

    fn carry_out(&self, memory: &mut Memory, moves: usize, shortenings: usize) -> Vec<String> {
        let file = self.file;
        let mut account = Vec::new();
        let shortened = self.shortened_lines(shortenings, &self.gone_lines(moves));
        if !shortened.is_empty() {
            let originals = shortened.keys().map(|line| file.line(*line).trim().to_owned());
            account.push(self.details.keep_wording(memory, file, originals.collect()));
        }
        if moves > 0 {
            let mut moved: Vec<_> = self.movable[..moves].iter().map(|(_, block)| *block).collect();
            moved.sort_by_key(|block| block.lines.start);
            self.more.append(memory, file, &blocks::with_headings(file, &moved));
            let lines = plural(moved.iter().map(|block| block.lines.len()).sum(), "line");
            account.push(format!(
                "{} takes {lines} for which the index has no room: Claude reads them on demand",
                self.more.name
            ));
            let rules =
                self.movable[..moves].iter().filter(|(need, _)| *need >= Need::UnloadedRule);
            if rules.clone().next().is_some() {
                account.push(format!(
                    "they hold {}: what must load in every session belongs in CLAUDE.md",
                    plural(rules.count(), "hard rule")
                ));
            }
        }
        memory.put(file.with_text(self.text(moves, shortenings)));
        account
    }
}
