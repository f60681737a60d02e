//! The answer in a terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::answer::{Answer, JudgedEdit, RuleLocation, RuleVerdict, SubjectKind, Verdict};
use crate::lifecycle::reason;
use crate::ui::format::local_time;
use crate::ui::term::{columns, plural, printable, short_path, wrap, write_wrapped};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
/// Only this many of the latest edits are shown, and as many of the earlier ones that lacked a rule.
const EDITS_SHOWN: usize = 20;
/// When more rules than this were there for an edit, they are listed together.
const RULES_SHOWN: usize = 4;
const GAP: &str = "  ";
/// A session or a subagent is shown by this many characters of its id.
const SHORT_ID: usize = 8;

impl Answer {
    /// Writes what the subject is, then the edits with the latest last, and then the sum of it.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_subject(out)?;
        let (earlier, latest) = self.edits.split_at(self.edits.len().saturating_sub(EDITS_SHOWN));
        let lacking: Vec<_> =
            earlier.iter().filter(|edit| self.was_there(edit) != Some(true)).collect();
        let lacking = &lacking[lacking.len().saturating_sub(EDITS_SHOWN)..];
        for edit in lacking.iter().copied().chain(latest) {
            self.write_edit(out, edit)?;
        }
        writeln!(out)?;
        write_wrapped(out, BOLD, 0, &self.conclusion())?;
        if earlier.len() > lacking.len() {
            let hidden = plural(earlier.len() - lacking.len(), "earlier edit");
            write_wrapped(out, DIM, 0, &format!("Not shown: {hidden}, which --json lists."))?;
        }
        self.notes.iter().try_for_each(|note| write_wrapped(out, Style::new(), 0, note))
    }

    fn write_subject(&self, out: &mut impl Write) -> io::Result<()> {
        let name = &self.subject.name;
        let heading = match self.subject.kind {
            SubjectKind::Source if *name == self.project => "All edits in this project".to_owned(),
            SubjectKind::Source => format!("Edits to {}", self.short(name)),
            SubjectKind::InstructionFile => format!("Edits that {} governs", self.short(name)),
            SubjectKind::Skill => format!("Edits that the skill {name} is for"),
            SubjectKind::Words => format!("Edits that \"{name}\" applies to"),
        };
        write_wrapped(out, BOLD, 0, &heading)?;
        for RuleLocation { path, line, obstacle } in &self.subject.places {
            let mut text = match (self.subject.kind, line) {
                (SubjectKind::Words, Some(line)) => format!("in {}:{line}", self.short(path)),
                (SubjectKind::Words, None) => {
                    format!("in an earlier version of {}", self.short(path))
                }
                (SubjectKind::InstructionFile, _) if obstacle.is_none() => continue,
                _ => self.short(path),
            };
            if let Some(obstacle) = obstacle {
                text += &format!("; today: {obstacle}");
            }
            write_wrapped(out, Style::new(), 2, &text)?;
        }
        Ok(())
    }

    fn write_edit(&self, out: &mut impl Write, edit: &JudgedEdit) -> io::Result<()> {
        let mut source = format!("session {}", short_id(&edit.session_id));
        if let Some(agent) = &edit.agent {
            source += &format!(", subagent {}", short_id(agent));
        }
        if edit.by == reason::SHELL {
            source += ", by a shell command";
        }
        let (time, path) = (local_time(edit.time, "%F %R"), self.short(&edit.path));
        let width =
            [&time, &path, &source].iter().map(|part| part.width() + GAP.len()).sum::<usize>();
        let is_too_wide = columns().is_some_and(|columns| width - GAP.len() > columns);
        let before_source = if is_too_wide { "\n  " } else { GAP };
        writeln!(out, "\n{time}{GAP}{BOLD}{path}{BOLD:#}{before_source}{DIM}{source}{DIM:#}")?;
        if edit.rules.is_empty() {
            writeln!(out, "  No instruction file governs it.")?;
        }
        // What went wrong comes first.
        let (plain, others): (Vec<_>, Vec<_>) =
            edit.rules.iter().partition(|finding| finding.verdict == Verdict::InContext);
        for finding in others {
            self.write_finding(out, finding)?;
        }
        if plain.len() <= RULES_SHOWN {
            return plain.iter().try_for_each(|finding| self.write_finding(out, finding));
        }
        // A project can have dozens of rules, which mostly share one commit.
        let mut names_by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for finding in plain {
            names_by_reason.entry(&finding.why).or_default().push(self.name_of(finding));
        }
        for (why, names) in names_by_reason {
            write_marked(out, Some(true), &format!("{}: {why}", names.join(", ")))?;
        }
        Ok(())
    }

    fn write_finding(&self, out: &mut impl Write, finding: &RuleVerdict) -> io::Result<()> {
        let text = format!("{}: {}", self.name_of(finding), finding.why);
        write_marked(out, finding.verdict.was_there(), &text)
    }

    /// A source file needs all its rules. Words that several files hold need only one of them.
    fn was_there(&self, edit: &JudgedEdit) -> Option<bool> {
        let verdicts: Vec<_> =
            edit.rules.iter().map(|finding| finding.verdict.was_there()).collect();
        let deciding = Some(self.subject.kind != SubjectKind::Source);
        if verdicts.contains(&deciding) {
            deciding
        } else if verdicts.contains(&None) {
            None
        } else {
            deciding.map(|deciding| !deciding)
        }
    }

    fn conclusion(&self) -> String {
        let since = self.since.map(|time| local_time(time, " since %F %R")).unwrap_or_default();
        if self.sessions == 0 {
            let project = short_path(Path::new(&self.project), Path::new(""));
            return format!("No session was found in {project}{since}.");
        }
        if self.edits.is_empty() {
            return format!(
                "No such edit was recorded in {}{since}.",
                plural(self.sessions, "session")
            );
        }
        let count =
            |verdict| self.edits.iter().filter(|edit| self.was_there(edit) == verdict).count();
        let (there, missing, unknown) = (count(Some(true)), count(Some(false)), count(None));
        let (all_there, one_missing) = match self.subject.kind {
            SubjectKind::Source => ("Every rule was there", "A rule was missing"),
            SubjectKind::Skill => ("The skill was there", "The skill was missing"),
            SubjectKind::InstructionFile | SubjectKind::Words => {
                ("The rule was there", "The rule was missing")
            }
        };
        let edits = plural(self.edits.len(), "edit");
        let mut conclusion = if missing > 0 {
            format!("{one_missing} for {missing} of {edits}{since}.")
        } else {
            format!("{all_there} for {there} of {edits}{since}.")
        };
        if unknown > 0 {
            conclusion += &format!(" For {unknown} it cannot be told.");
        }
        conclusion
    }

    fn name_of(&self, finding: &RuleVerdict) -> String {
        match &finding.skill {
            Some(name) => format!("skill {name}"),
            None => self.short(finding.path.as_deref().unwrap_or("")),
        }
    }

    fn short(&self, path: &str) -> String {
        short_path(Path::new(path), Path::new(&self.project))
    }
}

/// Writes a text behind the word that says whether its rules were there.
fn write_marked(out: &mut impl Write, was_there: Option<bool>, text: &str) -> io::Result<()> {
    let (style, mark) = match was_there {
        Some(true) => (GREEN, "there  "),
        Some(false) => (RED, "MISSING"),
        None => (YELLOW, "unknown"),
    };
    let indent = GAP.len() + mark.len() + GAP.len();
    let lines = wrap(text, indent).join(&format!("\n{:indent$}", ""));
    writeln!(out, "{GAP}{style}{mark}{style:#}{GAP}{lines}")
}

fn short_id(id: &str) -> String {
    printable(id).chars().take(SHORT_ID).collect()
}
