//! How much life is left in a note and in each of its sections. Age alone condemns nothing.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use jiff::civil::Date;

use super::calendar::{self, PassedPlan, Today};
use super::claims::ContradictedLine;
use super::markers::{self, ARCHIVES, DECISIONS, LESSONS, OPEN_LEADS, VOID_HINTS};
use super::vocabulary::{is_open_task, prose};
use crate::dream::memory::Note;
use crate::dream::memory::outline::Role;
use crate::text::prose::Words;
use crate::ui::term::plural;

/// After this many days, finished work or a log is history.
const DAYS_TO_HISTORY: i32 = 60;
/// For this many days, a plan may simply be late.
const DAYS_OF_GRACE: i32 = 14;
/// This many characters at the start of a section speak for all of it.
const OPENING_CHARS: usize = 160;

/// The levels of staleness, as `docs/dream.md` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StaleLevel {
    Permanent = 1,
    Active,
    Completed,
    Historical,
    Stale,
}

impl StaleLevel {
    /// Whether dream offers to remove text at this level.
    pub fn is_prunable(self) -> bool {
        self >= Self::Historical
    }
}

impl serde::Serialize for StaleLevel {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

impl fmt::Display for StaleLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self:?}", *self as u8)
    }
}

/// The level of some lines, with the reason for it.
#[derive(Clone, Debug)]
pub struct SectionStaleness {
    pub lines: Range<usize>,
    pub level: StaleLevel,
    pub why: String,
}

/// The level of a whole note, with the reason for it.
pub struct Staleness {
    pub level: StaleLevel,
    pub why: String,
    /// The sections that say anything.
    pub sections: Vec<SectionStaleness>,
}

/// A level and the reason for it.
type Rating = (StaleLevel, String);

/// A note is active if any section is, and otherwise as fresh as its freshest section.
pub fn assess(note: &Note, contradictions: &[ContradictedLine], today: &Today) -> Staleness {
    let rater = SectionRater::new(note, contradictions, today);
    let mut sections = Vec::new();
    for lines in note.sections() {
        if lines.clone().any(|line| note.is_content(line)) {
            let (level, why) = rater.rate(&lines);
            sections.push(SectionStaleness { lines, level, why });
        }
    }
    // The opening of a note that lives on says what the rest is about, so it must not be pruned.
    if let [opening, rest @ ..] = sections.as_mut_slice()
        && opening.level == StaleLevel::Historical
        && opening.lines.start == note.body
        && note.title_line() == note.main_title_line()
        && rest.iter().any(|section| !section.level.is_prunable())
    {
        opening.level = StaleLevel::Completed;
    }
    let active = sections.iter().find(|section| section.level == StaleLevel::Active);
    let (level, why) = match active.or(sections.iter().min_by_key(|section| section.level)) {
        Some(section) => (section.level, section.why.clone()),
        None => rate_by_type(note),
    };
    Staleness { level, why, sections }
}

/// Rates the sections of one note, in the light of what the note says of itself as a whole.
struct SectionRater<'a> {
    note: &'a Note,
    today: &'a Today,
    /// The note's title, status and description.
    summary: Words,
    /// The words with which the note calls itself void.
    void_marker: Option<&'static str>,
    /// The words with which the note calls its work finished.
    finished_marker: Option<&'static str>,
    /// Some part of the note holds a lesson or a decision.
    teaches: bool,
    written: Date,
    /// The lines that the repository contradicts. A path that has only moved is not among them.
    wrong_lines: BTreeSet<usize>,
    passed_plans: Vec<PassedPlan>,
}

impl<'a> SectionRater<'a> {
    fn new(note: &'a Note, contradictions: &[ContradictedLine], today: &'a Today) -> Self {
        let title = note.title();
        let status = note.field("status").unwrap_or_default();
        let summary = prose(&format!("{title}. {status}. {}", note.description()));
        // A note that begins with a lower heading begins with a section, and has no opening of its own.
        let starts_with_section =
            note.title_line() == Some(note.body) && note.main_title_line().is_none();
        let opening = match note.sections().first() {
            Some(lines) if !starts_with_section => opening_of(note, lines),
            _ => String::new(),
        };
        let is_open = markers::open_work(&summary).is_some() || summary.has(OPEN_LEADS);
        let wrong = contradictions.iter().filter(|found| found.rename.is_none());
        Self {
            note,
            today,
            void_marker: [&title, status, note.description(), &opening]
                .into_iter()
                .find_map(markers::void_marker),
            finished_marker: if is_open { None } else { markers::finished(&summary) },
            summary,
            teaches: markers::teaches(&note.text),
            written: calendar::own_date(note, today)
                .map_or(today.day_of(note.modified), |dating| dating.date),
            wrong_lines: wrong.map(|found| found.line - 1).collect(),
            passed_plans: calendar::passed_plans(note, today),
        }
    }

    /// Rates one section. The first test that has an answer decides.
    fn rate(&self, lines: &Range<usize>) -> Rating {
        let heading =
            lines.clone().take(2).find_map(|line| self.note.heading(line)).unwrap_or_default();
        let opening = opening_of(self.note, lines);
        if let Some(marker) =
            self.void_marker.or(markers::void_marker(heading)).or(markers::void_marker(&opening))
        {
            return (StaleLevel::Stale, format!("it says \"{marker}\""));
        }
        if self.note.is_preference() {
            return rate_by_type(self.note);
        }
        let text = &self.note.text[self.note.outline.bytes(lines)];
        let heading = prose(heading);
        let opening = prose(&opening);
        if let Some(marker) = opening.find(VOID_HINTS).or(self.summary.find(VOID_HINTS)) {
            return (StaleLevel::Stale, format!("it says \"{marker}\""));
        }
        if let Some(why) = self.why_overtaken(lines) {
            return (StaleLevel::Stale, why);
        }
        self.rate_by_label(text, &heading, &opening)
            .or_else(|| self.rate_by_progress(text, &heading, &opening))
            .unwrap_or_else(|| rate_by_type(self.note))
    }

    /// Why at least half of a section no longer holds.
    fn why_overtaken(&self, lines: &Range<usize>) -> Option<String> {
        let outline = &self.note.outline;
        let listed =
            lines.clone().filter(|line| matches!(outline.roles[*line], Role::Code | Role::Table));
        let size = outline.statements_in(lines).len() + listed.count();
        let wrong = self.wrong_lines.range(lines.clone()).count();
        if wrong > 0 && 2 * wrong >= size {
            return Some(format!(
                "the repository contradicts {wrong} of {}",
                plural(size, "statement")
            ));
        }
        let first = self.passed_plans.partition_point(|plan| plan.line <= lines.start);
        let plans = self.passed_plans[first..].iter().take_while(|plan| plan.line <= lines.end);
        let overdue: Vec<_> = plans
            .map(|plan| plan.date)
            .filter(|date| self.today.days_since(*date) > DAYS_OF_GRACE)
            .collect();
        let last = overdue.iter().max()?;
        if 2 * overdue.len() < size {
            return None;
        }
        Some(format!("it is a plan for {last}, which has passed"))
    }

    /// Goes by what a section is called: lessons, open work or an archive.
    fn rate_by_label(&self, text: &str, heading: &Words, opening: &Words) -> Option<Rating> {
        if heading.has(LESSONS) {
            return Some((StaleLevel::Permanent, "it holds lessons".into()));
        }
        if text.contains("- [ ]") || is_open_task(text) {
            return Some(has_open_work("to do"));
        }
        if let Some(marker) = markers::open_work(heading).or(heading.first(2).find(OPEN_LEADS)) {
            return Some(has_open_work(marker));
        }
        let labels = [heading, &self.summary.first(3), &opening.first(3)];
        let marker = labels.iter().find_map(|label| label.find(ARCHIVES))?;
        Some((StaleLevel::Historical, format!("it says \"{marker}\"")))
    }

    /// Goes by what a section says of its work: open, finished long ago, finished or decided.
    fn rate_by_progress(&self, text: &str, heading: &Words, opening: &Words) -> Option<Rating> {
        let words = prose(text);
        let mut finished_here = markers::finished(heading);
        let mut finished = finished_here;
        let mut open = None;
        // In a manual, "pending" and "done" describe the software and not work on it.
        let is_manual = self.note.kind() == Some("reference");
        if !is_manual {
            finished_here = finished_here.or(markers::reports_done(opening));
            finished = finished_here.or(self.finished_marker);
            open = markers::open_work(if self.note.kind() == Some("project") {
                &words
            } else {
                opening
            });
        }
        let latest_date = calendar::iso_dates(text).map(|(_, date)| date).max();
        let last_dated = latest_date.unwrap_or(self.written).min(self.today.date);
        let is_old = self.today.days_since(last_dated) > DAYS_TO_HISTORY;

        // What was open in work that ended long ago is no longer being worked on.
        if let Some(marker) = open
            && !(is_old && finished.is_some())
        {
            return Some(has_open_work(marker));
        }
        if let Some(marker) = finished {
            let still_teaches = markers::teaches(text) || finished_here.is_none() && self.teaches;
            if is_old && open.is_none() && !still_teaches {
                let why = format!("it records the past (\"{marker}\"), last dated {last_dated}");
                return Some((StaleLevel::Historical, why));
            }
            return Some((
                StaleLevel::Completed,
                format!("it records finished work (\"{marker}\")"),
            ));
        }
        if is_manual || markers::open_work(&self.summary).is_some() {
            return None;
        }
        let marker = words.find(DECISIONS)?;
        Some((StaleLevel::Completed, format!("it records a decision (\"{marker}\")")))
    }
}

fn has_open_work(marker: &str) -> Rating {
    (StaleLevel::Active, format!("it has open work (\"{marker}\")"))
}

/// The rating of text that says nothing of its own progress.
fn rate_by_type(note: &Note) -> Rating {
    match note.kind() {
        Some("project") => {
            (StaleLevel::Active, "a project note with no sign of being finished".into())
        }
        Some(kind) => (StaleLevel::Permanent, format!("a {kind} note")),
        None => (StaleLevel::Permanent, "nothing in it is tied to a time".into()),
    }
}

/// The start of the first thing that some lines say.
fn opening_of(note: &Note, lines: &Range<usize>) -> String {
    let first =
        lines.clone().find(|line| matches!(note.outline.roles[*line], Role::Text | Role::Quote));
    first.map(|line| note.line(line).chars().take(OPENING_CHARS).collect()).unwrap_or_default()
}
