//! Phases 1 and 2 as data: what is in the folder, and what is wrong with it.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use super::Context;
use super::memory::index::{self, Index};
use super::memory::links::Resolver;
use super::memory::note::{LONG_LINES, SHORT_LINES};
use super::memory::outline::Role;
use super::memory::{INDEX, Memory, Note};
use super::signal::calendar::{self, PassedPlan};
use super::signal::claims::Contradiction;
use super::signal::dates::{self, RelativeDate};
use super::signal::progress;
use super::signal::redundancy::{self, Duplicate};
use super::signal::staleness::Level;
use crate::instructions::sent::{MEMORY_MAX_LINES, MEMORY_MAX_UNITS, memory_fit};

#[derive(Serialize)]
pub struct Survey {
    pub dir: PathBuf,
    pub project: PathBuf,
    pub last_dream: Option<Timestamp>,
    /// Of the notes and the index together.
    pub lines: usize,
    pub notes: usize,
    pub index: IndexSurvey,
    pub orphans: Vec<String>,
    pub phantoms: Vec<String>,
    pub files: Vec<FileSurvey>,
}

#[derive(Serialize)]
pub struct IndexSurvey {
    pub exists: bool,
    #[serde(flatten)]
    pub size: IndexSize,
    pub max_lines: usize,
    pub max_units: usize,
    pub never_loaded: Vec<Line>,
    #[serde(flatten)]
    pub signals: Signals,
}

/// As the client counts: without frontmatter and comments, and in UTF-16 units.
#[derive(Serialize)]
pub struct IndexSize {
    pub lines: usize,
    pub units: usize,
}

#[derive(Serialize)]
pub struct Line {
    /// Counted from 1.
    pub line: usize,
    pub text: String,
}

#[derive(Serialize)]
pub struct FileSurvey {
    pub name: String,
    pub lines: usize,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub modified: Date,
    /// The index names it, or a note that the index leads to does.
    pub in_index: bool,
    /// That note.
    pub hub: Option<String>,
    pub staleness: Level,
    pub staleness_why: String,
    /// The sections at 4 or 5 of a note that is not.
    pub stale_sections: Vec<StaleSection>,
    pub size: Option<Size>,
    /// Where a long note could be split.
    pub headings: Vec<String>,
    #[serde(flatten)]
    pub signals: Signals,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Long,
    Short,
}

#[derive(Serialize)]
pub struct StaleSection {
    pub line: usize,
    pub staleness: Level,
    pub why: String,
}

#[derive(Default, Serialize)]
pub struct Signals {
    /// Why the file is never changed.
    pub left_alone: Option<String>,
    pub duplicates: Vec<Duplicate>,
    pub relative_dates: Vec<RelativeDate>,
    pub passed_plans: Vec<PassedPlan>,
    pub contradictions: Vec<Contradiction>,
    pub dangling_links: Vec<DanglingLink>,
}

/// A `[[wiki link]]` that names no note.
#[derive(Serialize)]
pub struct DanglingLink {
    /// Counted from 1.
    pub line: usize,
    pub target: String,
}

impl IndexSize {
    pub fn of(memory: &Memory) -> Self {
        let fit = memory_fit(memory.index().map_or("", |index| &index.text));
        Self { lines: fit.lines, units: fit.units }
    }
}

impl Survey {
    pub fn of(memory: &Memory, context: &Context) -> Self {
        let resolver = Resolver::new(memory);
        let reached = resolver.reach();
        let mut duplicates = redundancy::find(memory, context);
        let mut signals = |note: &Note| Signals {
            left_alone: note.locked.clone(),
            duplicates: duplicates.remove(&note.name).unwrap_or_default(),
            relative_dates: dates::find(note, &resolver, context),
            passed_plans: calendar::passed_plans(note, context),
            contradictions: contradictions(note, &resolver, context),
            dangling_links: dangling_links(note, &resolver),
        };
        let index = IndexSurvey {
            exists: memory.index().is_some(),
            size: IndexSize::of(memory),
            max_lines: MEMORY_MAX_LINES,
            max_units: MEMORY_MAX_UNITS,
            never_loaded: memory.index().map(never_loaded).unwrap_or_default(),
            signals: memory.index().map(&mut signals).unwrap_or_default(),
        };
        let file = |note: &Note| {
            FileSurvey::of(note, reached.get(note.name.as_str()).copied(), signals(note), context)
        };
        Self {
            dir: memory.dir.clone(),
            project: memory.project.clone(),
            last_dream: context.last_dream,
            lines: memory.line_count(),
            notes: memory.notes().count(),
            index,
            orphans: resolver.orphans().iter().map(|note| note.name.clone()).collect(),
            phantoms: resolver.phantoms(),
            files: memory.notes().map(file).collect(),
        }
    }

    /// Leaves out every other file, if one is given.
    pub fn narrow(&mut self, name: Option<&str>) {
        let Some(name) = name else { return };
        self.files.retain(|file| file.name == name);
        self.orphans.retain(|orphan| orphan == name);
        if name != INDEX {
            self.index.signals = Signals::default();
        }
    }

    /// A note's size alone is advice, and no finding.
    pub fn has_findings(&self) -> bool {
        let is_stale =
            |file: &FileSurvey| file.staleness.is_prunable() || !file.stale_sections.is_empty();
        !(self.orphans.is_empty() && self.phantoms.is_empty() && self.index.never_loaded.is_empty())
            || self.index.signals.any()
            || self.files.iter().any(|file| is_stale(file) || file.signals.any())
    }
}

impl Signals {
    fn any(&self) -> bool {
        self.duplicates.len()
            + self.relative_dates.len()
            + self.passed_plans.len()
            + self.contradictions.len()
            + self.dangling_links.len()
            > 0
    }
}

impl FileSurvey {
    fn of(note: &Note, named_by: Option<&str>, signals: Signals, context: &Context) -> Self {
        let staleness = context.staleness(note);
        let is_singled_out = |level: Level| level.is_prunable() && !staleness.level.is_prunable();
        let sections = staleness.sections.iter().filter(|section| is_singled_out(section.level));
        let size = match note.line_count() {
            lines if lines > LONG_LINES => Some(Size::Long),
            lines if lines < SHORT_LINES && note.locked.is_none() => Some(Size::Short),
            _ => None,
        };
        let cuts = if size == Some(Size::Long) { note.sections() } else { Vec::new() };
        Self {
            name: note.name.clone(),
            lines: note.line_count(),
            kind: note.kind().map(str::to_owned),
            modified: context.day_of(note.modified),
            in_index: named_by.is_some(),
            hub: named_by.filter(|hub| *hub != INDEX).map(str::to_owned),
            staleness: staleness.level,
            staleness_why: staleness.why.clone(),
            stale_sections: sections
                .map(|section| StaleSection {
                    line: section.lines.start + 1,
                    staleness: section.level,
                    why: section.why.clone(),
                })
                .collect(),
            size,
            headings: cuts
                .iter()
                .map(|lines| lines.start)
                .filter(|line| *line != note.body || note.outline.roles[*line] != Role::Heading(1))
                .filter_map(|line| note.heading(line))
                .map(str::to_owned)
                .collect(),
            signals,
        }
    }
}

/// What the repository contradicts, and in the index also what an entry's own note does.
fn contradictions(note: &Note, resolver: &Resolver, context: &Context) -> Vec<Contradiction> {
    let mut found = context.contradictions(note).to_vec();
    if note.name == INDEX {
        let entries = Index::parse(note, resolver).entries;
        found.extend(entries.iter().filter_map(progress::contradiction));
        found.sort_by_key(|contradiction| contradiction.line);
    }
    found
}

fn dangling_links(note: &Note, resolver: &Resolver) -> Vec<DanglingLink> {
    let links = resolver.dangling_links(note).into_iter();
    links.map(|link| DanglingLink { line: link.line + 1, target: link.target.clone() }).collect()
}

fn never_loaded(file: &Note) -> Vec<Line> {
    let lost = (index::loaded_lines(file)..file.line_count()).filter(|line| file.is_content(*line));
    lost.map(|line| Line { line: line + 1, text: file.line(line).to_owned() }).collect()
}
