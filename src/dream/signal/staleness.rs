//! How much life is left in a note and in each of its sections. Age alone condemns nothing.

use std::ops::Range;

use jiff::civil::Date;

use super::calendar::{self, PassedPlan};
use super::markers::{
    ARCHIVES, DECISIONS, LESSONS, OPEN_LEADS, VOID_HINTS, finished, open_work, reports_done,
    teaches, void_marker,
};
use super::words::{self, prose};
use crate::dream::Context;
use crate::dream::memory::Note;
use crate::dream::memory::outline::Role;
use crate::text::prose::Words;
use crate::ui::term::plural;

/// Days after which finished work, or a log, is history.
const DAYS_TO_HISTORY: i32 = 60;
/// Days for which a plan may simply be late.
const DAYS_OF_GRACE: i32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Permanent = 1,
    Active,
    Completed,
    Historical,
    Stale,
}

impl Level {
    pub fn is_prunable(self) -> bool {
        self >= Self::Historical
    }
}

impl serde::Serialize for Level {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {self:?}", *self as u8)
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub lines: Range<usize>,
    pub level: Level,
    pub why: String,
}

pub struct Staleness {
    pub level: Level,
    pub why: String,
    /// The sections that say anything.
    pub sections: Vec<Verdict>,
}

/// A note is active if any section is, and otherwise as fresh as its freshest section.
pub fn judge(note: &Note, context: &Context) -> Staleness {
    let judge = Judge::new(note, context);
    let says_something = |lines: &Range<usize>| lines.clone().any(|line| note.is_content(line));
    let verdict = |lines: Range<usize>| {
        let (level, why) = judge.section(&lines);
        Verdict { lines, level, why }
    };
    let mut sections: Vec<_> =
        note.sections().into_iter().filter(says_something).map(verdict).collect();
    // The opening of a note that lives on says what the rest is about.
    if let [opening, rest @ ..] = sections.as_mut_slice()
        && opening.level == Level::Historical
        && opening.lines.start == note.body
        && note.title_line().is_none_or(|line| note.outline.roles[line] == Role::Heading(1))
        && rest.iter().any(|section| !section.level.is_prunable())
    {
        opening.level = Level::Completed;
    }
    let freshest =
        sections.iter().min_by_key(|verdict| (verdict.level != Level::Active, verdict.level));
    let (level, why) = freshest.map_or_else(|| judge.by_type(), |v| (v.level, v.why.clone()));
    Staleness { level, why, sections }
}

struct Judge<'a> {
    note: &'a Note,
    context: &'a Context,
    /// What the note says of itself as a whole.
    voided: Option<&'static str>,
    finished: Option<&'static str>,
    teaches: bool,
    summary: Words,
    written: Date,
    contradicted: Vec<usize>,
    plans: Vec<PassedPlan>,
}

impl<'a> Judge<'a> {
    fn new(note: &'a Note, context: &'a Context) -> Self {
        let (title, status) = (note.title(), note.field("status").unwrap_or_default());
        let opening = note
            .sections()
            .first()
            .filter(|lines| {
                note.title_line() != Some(lines.start)
                    || note.outline.roles[lines.start] == Role::Heading(1)
            })
            .map(|lines| first_words(note, lines));
        let leads = [&title, status, note.description(), &opening.unwrap_or_default()];
        let own = calendar::own_date(note, context).map(|own| own.date);
        let summary = prose(&format!("{title}. {status}. {}", note.description()));
        let is_open = open_work(&summary).is_some() || summary.has(OPEN_LEADS);
        Self {
            note,
            context,
            finished: finished(&summary).filter(|_| !is_open),
            teaches: teaches(&note.text, &prose(&note.text)),
            voided: leads.into_iter().find_map(void_marker),
            summary,
            written: own.unwrap_or_else(|| context.day_of(note.modified)),
            contradicted: context
                .contradictions(note)
                .iter()
                .filter(|claim| claim.rename.is_none())
                .map(|claim| claim.line - 1)
                .collect(),
            plans: calendar::passed_plans(note, context),
        }
    }

    fn section(&self, lines: &Range<usize>) -> (Level, String) {
        let note = self.note;
        let heading = lines.clone().take(2).find_map(|line| note.heading(line)).unwrap_or_default();
        let opening = first_words(note, lines);
        if let Some(marker) = self.voided.or(void_marker(heading)).or(void_marker(&opening)) {
            return (Level::Stale, format!("it says \"{marker}\""));
        }
        if note.is_preference() {
            return self.by_type();
        }
        if let Some(marker) = prose(&opening).find(VOID_HINTS).or(self.summary.find(VOID_HINTS)) {
            return (Level::Stale, format!("it says \"{marker}\""));
        }
        if let Some(why) = self.overtaken(lines) {
            return (Level::Stale, why);
        }
        let raw = &note.text[note.outline.bytes(lines)];
        let (all, heading, opening) = (prose(raw), prose(heading), prose(&opening));
        if heading.has(LESSONS) {
            return (Level::Permanent, "it holds lessons".into());
        }
        let task = (raw.contains("- [ ]") || words::is_open_task(raw)).then_some("to do");
        if let Some(marker) = task.or(open_work(&heading)).or(heading.first(2).find(OPEN_LEADS)) {
            return (Level::Active, format!("it has open work (\"{marker}\")"));
        }
        let labels = [heading.clone(), self.summary.first(3), opening.first(3)];
        if let Some(marker) = labels.iter().find_map(|label| label.find(ARCHIVES)) {
            return (Level::Historical, format!("it says \"{marker}\""));
        }

        let may_be_work = note.kind() != Some("reference");
        let finished_here = finished(&heading).or(reports_done(&opening).filter(|_| may_be_work));
        let finished = finished_here.or(self.finished.filter(|_| may_be_work));
        let last = calendar::last_date(note, lines, self.written, self.context);
        let is_old = (self.context.today - last).get_days() > DAYS_TO_HISTORY;
        // In a manual "pending" and "blocked" describe the software.
        let open = match note.kind() {
            Some("project") => open_work(&all),
            _ => open_work(&opening).filter(|_| may_be_work),
        };
        let still_teaches = teaches(raw, &all) || finished_here.is_none() && self.teaches;
        match (open, finished, all.find(DECISIONS)) {
            (Some(marker), ..) if !(is_old && finished.is_some()) => {
                (Level::Active, format!("it has open work (\"{marker}\")"))
            }
            (None, Some(marker), _) if is_old && !still_teaches => (
                Level::Historical,
                format!("it records the past (\"{marker}\"), last dated {last}"),
            ),
            (_, Some(marker), _) => {
                (Level::Completed, format!("it records finished work (\"{marker}\")"))
            }
            (.., Some(marker)) if may_be_work && open_work(&self.summary).is_none() => {
                (Level::Completed, format!("it records a decision (\"{marker}\")"))
            }
            _ => self.by_type(),
        }
    }

    /// Why at least half of a section no longer holds.
    fn overtaken(&self, lines: &Range<usize>) -> Option<String> {
        let note = self.note;
        let is_listed =
            |line: &usize| matches!(note.outline.roles[*line], Role::Code | Role::Table);
        let size =
            note.outline.statements_in(lines).len() + lines.clone().filter(is_listed).count();
        let mut wrong: Vec<_> =
            self.contradicted.iter().filter(|line| lines.contains(line)).collect();
        wrong.dedup();
        if !wrong.is_empty() && 2 * wrong.len() >= size {
            return Some(format!(
                "the repository contradicts {} of {}",
                wrong.len(),
                plural(size, "statement")
            ));
        }
        let is_over = |plan: &&PassedPlan| {
            lines.contains(&(plan.line - 1))
                && (self.context.today - plan.date).get_days() > DAYS_OF_GRACE
        };
        let over: Vec<_> = self.plans.iter().filter(is_over).map(|plan| plan.date).collect();
        let last = over.iter().max().filter(|_| 2 * over.len() >= size)?;
        Some(format!("it is a plan for {last}, which has passed"))
    }

    fn by_type(&self) -> (Level, String) {
        match self.note.kind() {
            Some("project") => {
                (Level::Active, "a project note with no sign of being finished".into())
            }
            Some(kind) => (Level::Permanent, format!("a {kind} note")),
            None => (Level::Permanent, "nothing in it is tied to a time".into()),
        }
    }
}

/// The start of the first thing that these lines say.
fn first_words(note: &Note, lines: &Range<usize>) -> String {
    let is_prose = |line: &usize| matches!(note.outline.roles[*line], Role::Text | Role::Quote);
    lines
        .clone()
        .find(is_prose)
        .map(|line| note.line(line).chars().take(160).collect())
        .unwrap_or_default()
}
