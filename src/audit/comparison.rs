//! Tells what a change brings from what was there before it.

use std::collections::HashMap;

use super::finding::{Finding, Severity};
use super::identity::FindingIdentity;
use super::project::AuditedProject;
use super::rules;
use crate::ui::format::format_count;

/// The tokens that a project puts in context.
#[derive(Clone, Copy)]
pub struct Weights {
    /// The files that load in every session.
    pub launch: u64,
    /// The files that load at once in the heaviest folder.
    pub heaviest: u64,
    /// The lines that list skills, commands and agents in every session.
    pub listing: u64,
}

impl Weights {
    /// Weighs the project at launch and in its heaviest folder.
    pub fn of(project: &AuditedProject) -> Self {
        Self {
            launch: project.launch_tokens(),
            heaviest: project.load_map.heaviest().tokens,
            listing: project.listing_tokens(),
        }
    }
}

/// The revision that the working tree is judged against.
pub struct Base {
    /// The revision as the user named it.
    pub name: String,
    pub weights: Weights,
}

impl Base {
    /// What the change does to the tokens, as the rest of a sentence that starts with "This change".
    pub fn describe_change(&self, now: Weights) -> String {
        let before = self.weights;
        let mut parts = vec![change(before.launch, now.launch, "every session")];
        // What loads at launch loads in every folder too, and is not said twice.
        if now.heaviest + before.launch != before.heaviest + now.launch {
            parts.push(change(before.heaviest, now.heaviest, "the heaviest folder"));
        }
        if now.listing != before.listing {
            parts.push(change(before.listing, now.listing, "the list of skills and agents"));
        }
        parts.join(", and ")
    }
}

fn change(before: u64, now: u64, place: &str) -> String {
    let count = before.abs_diff(now);
    let tokens = format!("{} token{}", format_count(count), if count == 1 { "" } else { "s" });
    match now.cmp(&before) {
        std::cmp::Ordering::Greater => format!("adds {tokens} to {place}"),
        std::cmp::Ordering::Less => format!("takes {tokens} out of {place}"),
        std::cmp::Ordering::Equal => format!("adds no tokens to {place}"),
    }
}

/// For each of `findings`, whether it is new: the base lacks it, or has it with a lower severity.
pub fn which_are_new(
    project: &AuditedProject,
    findings: &[Finding],
    base: &AuditedProject,
    base_findings: &[Finding],
) -> Vec<bool> {
    let mut known: HashMap<FindingIdentity, Vec<Severity>> = HashMap::new();
    for finding in base_findings {
        let mut identity = FindingIdentity::of(base, finding);
        if base.file_named(identity.path).is_some() && project.file_named(identity.path).is_none() {
            identity.path = MOVED;
        }
        known.entry(identity).or_default().push(finding.severity);
    }
    let mut are_new = Vec::new();
    for finding in findings {
        let mut identity = FindingIdentity::of(project, finding);
        if project.file_named(identity.path).is_some() && base.file_named(identity.path).is_none() {
            identity.path = MOVED;
        }
        // Each finding of the base stands for one finding now, so a second copy is new.
        let was_there = known.get_mut(&identity).is_some_and(|severities| {
            let at = severities.iter().rposition(|severity| *severity >= finding.severity);
            at.map(|at| severities.remove(at)).is_some()
        });
        are_new.push(!was_there);
    }
    are_new
}

/// This stands for the path of any file that only one side has, so that a finding survives the
/// renaming of its file.
const MOVED: &str = "\0";

/// A finding if the change adds more at launch than `audit.budgets.growth` allows.
pub fn over_growth_budget(project: &AuditedProject, base: Weights) -> Option<Finding> {
    let budget = project.limits.budgets.growth?;
    let added = project.launch_tokens().saturating_sub(base.launch);
    if added <= budget {
        return None;
    }
    let message = format!(
        "this change adds {} tokens to every session, over the budget of {}",
        format_count(added),
        format_count(budget)
    );
    let fix =
        "Move the new text to a module file or a scoped rule, or raise `audit.budgets.growth`.";
    let path = &project.instruction_files().first()?.path;
    Some(Finding { rule: rules::BUDGET, ..Finding::about(path, Severity::Error, message, fix) })
}
