//! Turns what `crate::claims` finds into findings.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::claims::Claim;
use crate::edit::Splice;

/// A finding for each contradicted claim of one kind. `otherwise` is the fix when no replacement is known.
pub fn contradicted(project: &Project, claim: Claim, otherwise: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in project.own_files() {
        for found in project.contradictions(file).iter().filter(|found| found.claim == claim) {
            let (fix, edit) = match &found.replacement {
                Some(new) if new.certain => {
                    let edit = Splice { bytes: found.span.clone(), text: new.text.clone() };
                    (format!("Write `{}`.", new.text), Some(edit))
                }
                Some(new) => (
                    format!("Did you mean `{}`? If not: {}", new.text, otherwise.to_lowercase()),
                    None,
                ),
                None => (otherwise.to_owned(), None),
            };
            let message = format!("`{}` {}", found.subject, found.evidence);
            let severity = Severity::warning_if(!found.doubtful);
            findings.push(
                Finding::at(file, found.span.clone(), severity, message, fix).with_edit(edit),
            );
        }
    }
    findings
}
