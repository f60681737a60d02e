//! Given two instructions that cannot both be followed, Claude picks one, and not always the same.
//!
//! Only plain statements are compared: a tool, a command or a number, with no condition. A narrower
//! file may overrule a wider one, as a module or a local file does the root.

mod statements;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use statements::{Assertion, Stance};

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity, quote};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::Governs;
use crate::instructions::globs::Matcher;

pub const RULE: AuditRule = AuditRule {
    id: "conflict",
    finds: "Two texts that load together and disagree about a tool, a command or a value.",
    action: "Settle the instructions that contradict one another",
    check,
};

/// A statement is compared with no more than so many earlier ones about its topic.
const MOST_COMPARED: usize = 50;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let files: Vec<_> = project.own_files().collect();
    if files.len() < 2 {
        return Vec::new();
    }
    let mut earlier: HashMap<String, Vec<(&AuditedFile, Assertion)>> = HashMap::new();
    let mut findings = Vec::new();
    for file in files {
        let of_file = consistent(statements::of(file));
        let mut reported = HashSet::new();
        for statement in &of_file {
            let others = earlier.get(&statement.topic).into_iter().flatten().take(MOST_COMPARED);
            let mut opposed =
                others.filter(|(_, other)| other.stance.contradicts(&statement.stance));
            if let Some((other_file, other)) =
                opposed.find(|(other, _)| are_equals(project, file, other))
                && reported.insert(&statement.topic)
            {
                findings.push(finding(file, statement, other_file, other));
            }
        }
        for statement in of_file {
            earlier.entry(statement.topic.clone()).or_default().push((file, statement));
        }
    }
    findings
}

/// Leaves out each topic on which one file says several things. It has cases that we cannot see.
fn consistent(mut statements: Vec<Assertion>) -> Vec<Assertion> {
    let mut stances: HashMap<String, Vec<Stance>> = HashMap::new();
    let mut mixed = HashSet::new();
    for Assertion { topic, stance, .. } in &statements {
        let known = stances.entry(topic.clone()).or_default();
        if known.iter().any(|other| other.contradicts(stance)) {
            mixed.insert(topic.clone());
        } else if !known.contains(stance) {
            known.push(stance.clone());
        }
    }
    statements.retain(|statement| !mixed.contains(&statement.topic));
    statements
}

/// Whether two files load together, and neither is the narrower one.
fn are_equals(project: &AuditedProject, a: &AuditedFile, b: &AuditedFile) -> bool {
    if a.folder != b.folder || (a.level == LoadRole::Local) != (b.level == LoadRole::Local) {
        return false;
    }
    match (&a.governs, &b.governs) {
        (Governs::Globs { .. }, Governs::Globs { .. }) => {
            a.governs == b.governs || overlap_as_equals(project, a, b)
        }
        (a, b) => a == b,
    }
}

/// Whether two scoped rules match some file together, and neither is a special case of the other.
fn overlap_as_equals(project: &AuditedProject, a: &AuditedFile, b: &AuditedFile) -> bool {
    let base = a.folder.as_deref().unwrap_or("");
    let matchers = [a, b].map(|rule| Matcher::new(&rule.frontmatter.globs));
    let mut outcomes = HashSet::new();
    for file in project.repo.files_under(base) {
        let path = Path::new(file[base.len()..].trim_start_matches('/'));
        outcomes.insert(matchers.each_ref().map(|matcher| matcher.matches(path)));
    }
    outcomes.contains(&[true, true])
        && outcomes.contains(&[true, false]) == outcomes.contains(&[false, true])
}

fn finding(
    file: &AuditedFile,
    statement: &Assertion,
    other_file: &AuditedFile,
    other: &Assertion,
) -> Finding {
    let message = format!(
        "{} contradicts {} in {}:{}, and the two files load together",
        quote(file.document.slice(&statement.span)),
        quote(other_file.document.slice(&other.span)),
        other_file.path,
        other_file.document.line_of(other.span.start),
    );
    let fix = "Keep the one that is right, or say where each applies.";
    Finding::at(file, statement.span.clone(), Severity::Warning, message, fix)
}
