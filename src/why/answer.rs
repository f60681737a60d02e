//! What `why` found. The fields are those of `--json`, and every path in them is absolute.

use jiff::Timestamp;
use serde::Serialize;

use crate::session::many::LeftOut;

/// The whole answer to one question.
#[derive(Serialize)]
pub struct Answer {
    pub subject: SubjectSummary,
    pub project: String,
    pub since: Option<Timestamp>,
    /// How many sessions were looked at.
    pub sessions: usize,
    /// The edits that the subject concerns, the oldest first.
    pub edits: Vec<JudgedEdit>,
    pub notes: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// What the subject was taken to mean.
#[derive(Serialize)]
pub struct SubjectSummary {
    pub kind: SubjectKind,
    /// The source's path, the instruction file's path, the skill's name, or the words.
    pub name: String,
    /// The instruction files and skills that were asked about, or that hold the words.
    pub places: Vec<RuleLocation>,
}

/// Which of the four kinds of subject the user named.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SubjectKind {
    Source,
    InstructionFile,
    Skill,
    Words,
}

/// Where a rule stands on disk today.
#[derive(Serialize)]
pub struct RuleLocation {
    pub path: String,
    /// The line on which the words begin, unless the file has lost them.
    pub line: Option<usize>,
    /// What keeps it from Claude today, if anything does.
    pub obstacle: Option<String>,
}

/// One edit, with the rules that were and were not there when Claude asked for it.
#[derive(Serialize)]
pub struct JudgedEdit {
    pub time: Timestamp,
    pub session_id: String,
    pub path: String,
    /// How it was made: `edit` for an Edit or a Write, and `shell` for a command.
    pub by: String,
    /// The subagent that made it.
    pub agent: Option<String>,
    pub had: Vec<String>,
    pub missing: Vec<String>,
    /// The files that were in context, in a version of which we cannot tell whether it had the words.
    pub unknown: Vec<String>,
    /// The reasons behind those three lists.
    pub rules: Vec<RuleVerdict>,
}

/// Whether one rule was there for one edit.
#[derive(Serialize)]
pub struct RuleVerdict {
    /// The rule's file. A skill that is built into the client has none.
    pub path: Option<String>,
    pub skill: Option<String>,
    pub verdict: Verdict,
    /// The verdict in words.
    pub why: String,
    /// The commit that has the version which was sent.
    pub commit: Option<String>,
    pub dropped_at: Option<Timestamp>,
}

/// Why a rule was there or was not. `docs/why.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    InContext,
    PartlyInContext,
    WrittenByClaude,
    Unknown,
    NeverTriggered,
    NotSent,
    NeverLoads,
    NotOnDisk,
    Dropped,
    CutOff,
    InComment,
    InFrontmatter,
    NotInVersion,
    NeverListed,
    NeverUsed,
}

impl Verdict {
    /// Whether Claude had the rule. `None` means that we cannot tell.
    pub fn was_there(self) -> Option<bool> {
        match self {
            Self::InContext | Self::PartlyInContext | Self::WrittenByClaude => Some(true),
            Self::Unknown => None,
            _ => Some(false),
        }
    }
}

impl JudgedEdit {
    /// Adds a finding, and puts its file in the list that its verdict calls for.
    pub(super) fn add(&mut self, finding: RuleVerdict) {
        let list = match finding.verdict.was_there() {
            Some(true) => &mut self.had,
            Some(false) => &mut self.missing,
            None => &mut self.unknown,
        };
        list.extend(finding.path.clone());
        self.rules.push(finding);
    }
}
