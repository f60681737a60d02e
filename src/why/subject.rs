//! Works out what the user means: a path first, then a skill's name, and then words from a rule.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::answer::{RuleLocation, SubjectKind, SubjectSummary};
use super::phrase::{FilePart, Phrase};
use super::replay::Sessions;
use super::rule::{self, AskedRule, AskedRules, name_of};
use super::texts::Texts;
use crate::instructions::sent;
use crate::sys::error::Hint;
use crate::sys::{paths, read};
use crate::ui::term::short_path;

/// Words that stand in more files than this are too common to mean one rule.
const MAX_HOLDERS: usize = 8;
/// An error lists at most this many of the things that a subject could mean.
const MAX_CANDIDATES_SHOWN: usize = 10;

/// What a question is about.
pub enum Subject {
    /// The edits to this file, or to the files in this folder.
    Source(String),
    /// The edits that an instruction file or a skill governs.
    Rule(AskedRule),
    /// The edits that are governed by any of the rules which hold some words.
    Words { phrase: Phrase, holders: Vec<AskedRule> },
}

impl Subject {
    /// Fails if the text could mean several things, or nothing.
    pub fn resolve(
        text: &str,
        folder: &Path,
        rules: &AskedRules,
        sessions: &Sessions,
        texts: &mut Texts,
    ) -> Result<Self> {
        let Some(phrase) = Phrase::new(text) else {
            return Err(anyhow!("the subject is empty")).hint(WHAT_TO_GIVE);
        };
        let edits = sessions.all.iter().flat_map(|session| &session.edits);
        let edited: BTreeSet<&str> = edits.map(|recorded| recorded.edit.path.as_str()).collect();
        let mut candidates = skills_named(text, rules);
        if let Some(subject) = at_path(text, folder, rules, &edited) {
            let is_known = candidates.iter().any(|skill| skill.path() == subject.path());
            if !is_known {
                candidates.push(subject);
            }
        }
        if candidates.is_empty() {
            candidates = ending_in(text, rules, &edited);
        }
        if candidates.len() > 1 {
            let names = candidates.iter().map(|subject| subject.spelling(folder)).collect();
            return Err(anyhow!("{text:?} could mean:{}", list(names))).hint("Give one of these.");
        }
        if let Some(subject) = candidates.pop() {
            return Ok(subject);
        }

        let holders = holders_of(&phrase, rules, sessions, texts);
        if holders.is_empty() {
            let project = short_path(&rules.root, Path::new(""));
            return Err(anyhow!(
                "{text:?} is no file or skill of {project}, and no rule has these words"
            ))
            .hint(WHAT_TO_GIVE);
        }
        if holders.len() > MAX_HOLDERS {
            let count = holders.len();
            let names = holders.into_iter().map(|rule| Self::Rule(rule).spelling(folder)).collect();
            return Err(anyhow!("{count} files have the words {text:?}:{}", list(names)))
                .hint("Give more of the rule's words, or one of these files.");
        }
        Ok(Self::Words { phrase, holders })
    }

    /// The subject as the answer shows it.
    pub fn summary(&self) -> SubjectSummary {
        let (kind, name, places) = match self {
            Self::Source(path) => (SubjectKind::Source, path.clone(), Vec::new()),
            Self::Rule(rule) => {
                let places = place_of(rule, None).into_iter().collect();
                match &rule.skill {
                    Some(name) => (SubjectKind::Skill, name.clone(), places),
                    None => (
                        SubjectKind::InstructionFile,
                        rule.path.clone().unwrap_or_default(),
                        places,
                    ),
                }
            }
            Self::Words { phrase, holders } => {
                let places = holders.iter().filter_map(|rule| place_of(rule, Some(phrase)));
                (SubjectKind::Words, phrase.as_typed.clone(), places.collect())
            }
        };
        SubjectSummary { kind, name, places }
    }

    fn path(&self) -> Option<&str> {
        match self {
            Self::Source(path) => Some(path),
            Self::Rule(rule) => rule.path.as_deref(),
            Self::Words { .. } => None,
        }
    }

    /// What the user can type to mean only this.
    fn spelling(&self, folder: &Path) -> String {
        match (self, self.path()) {
            (Self::Rule(AskedRule { skill: Some(name), .. }), None) => format!("/{name}"),
            (_, path) => {
                let short = short_path(Path::new(path.unwrap_or("")), &paths::real(folder));
                if short.contains(['/', '\\']) { short } else { format!("./{short}") }
            }
        }
    }
}

const WHAT_TO_GIVE: &str = "Give a source file, an instruction file, a skill's name, or a few words \
                            in the order in which a rule has them. `inctx explain` lists the rules.";

/// The skills with this name, which may begin with a slash as it does in the client.
fn skills_named(text: &str, rules: &AskedRules) -> Vec<Subject> {
    let name = text.strip_prefix('/').unwrap_or(text);
    let mut skills: Vec<_> =
        rules.all.iter().filter(|rule| rule.skill.as_deref() == Some(name)).collect();
    // The name belongs to the skill that is listed, and not to those that it shadows.
    if skills.iter().any(|skill| skill.obstacle.is_none()) {
        skills.retain(|skill| skill.obstacle.is_none());
    }
    skills.into_iter().cloned().map(Subject::Rule).collect()
}

/// The file or folder that the text names, from the working directory or else from the project's
/// root. It may have been deleted since it was edited.
fn at_path(
    text: &str,
    folder: &Path,
    rules: &AskedRules,
    edited: &BTreeSet<&str>,
) -> Option<Subject> {
    for base in [folder, &rules.root] {
        let path = paths::real(&paths::resolve(base, text));
        let name = name_of(&path);
        let skill_file = name_of(&paths::real(&path.join("SKILL.md")));
        if let Some(rule) = rules.at(&name).or_else(|| rules.at(&skill_file)) {
            return Some(Subject::Rule(rule.clone()));
        }
        if rule::looks_like_one(&path) && path.is_file() {
            let obstacle = "it lies outside this project, or in a folder that git ignores";
            return Some(Subject::Rule(AskedRule::of_near_miss(&path, obstacle.to_owned())));
        }
        if path.exists() || edited.iter().any(|file| Path::new(file).starts_with(&path)) {
            return Some(Subject::Source(name));
        }
    }
    None
}

/// The edited files and the rules whose paths end in this text, and the skills of plugins that do.
fn ending_in(text: &str, rules: &AskedRules, edited: &BTreeSet<&str>) -> Vec<Subject> {
    let mut found = Vec::new();
    let after_plugin = format!(":{}", text.trim_start_matches('/'));
    for rule in &rules.all {
        if rule.path.as_ref().is_some_and(|path| Path::new(path).ends_with(text))
            || rule.skill.as_ref().is_some_and(|name| name.ends_with(&after_plugin))
        {
            found.push(Subject::Rule(rule.clone()));
        }
    }
    for path in edited {
        if Path::new(path).ends_with(text) && rules.at(path).is_none() {
            found.push(Subject::Source((*path).to_owned()));
        }
    }
    found
}

/// The rules that have the phrase on disk today, or had it in a version that a session was sent.
fn holders_of(
    phrase: &Phrase,
    rules: &AskedRules,
    sessions: &Sessions,
    texts: &mut Texts,
) -> Vec<AskedRule> {
    let mut holders = Vec::new();
    for rule in &rules.all {
        let today = rule.path.as_deref().and_then(as_written);
        let held = rule.held();
        let contexts = sessions.all.iter().flat_map(|session| session.contexts.values());
        let mut sendings = contexts.flat_map(|context| context.holdings.sendings(&held));
        let mut seen = BTreeSet::new();
        if today.is_some_and(|file| phrase.is_in(&file))
            || sendings.any(|sending| {
                seen.insert(sending.hash) && texts.was_sent_with(rule, sending, phrase)
            })
        {
            holders.push(rule.clone());
        }
    }
    holders
}

/// A file as its writer sees it. That differs from what the client reads if it was saved as UTF-16.
fn as_written(path: &str) -> Option<String> {
    Some(read::text(Path::new(path), sent::MAX_FILE_BYTES).ok()?.content)
}

fn place_of(rule: &AskedRule, phrase: Option<&Phrase>) -> Option<RuleLocation> {
    let mut place =
        RuleLocation { path: rule.path.clone()?, line: None, obstacle: rule.obstacle.clone() };
    if let Some(phrase) = phrase
        && let Some(file) = as_written(&place.path)
    {
        place.line = phrase.line_in(&file);
        let hidden_by = match phrase.part_of(&file) {
            _ if rule.skill.is_some() => None,
            Some(FilePart::Comment) => {
                Some("the words are inside a comment, which the client takes out")
            }
            Some(FilePart::Frontmatter) => {
                Some("the words are in the frontmatter, which is not sent")
            }
            Some(FilePart::Body) | None => None,
        };
        place.obstacle = place.obstacle.or(hidden_by.map(str::to_owned));
    }
    Some(place)
}

/// One indented line for each name.
fn list(names: Vec<String>) -> String {
    let mut lines: String =
        names.iter().take(MAX_CANDIDATES_SHOWN).map(|name| format!("\n  {name}")).collect();
    if names.len() > MAX_CANDIDATES_SHOWN {
        lines += &format!("\n  and {} more", names.len() - MAX_CANDIDATES_SHOWN);
    }
    lines
}
