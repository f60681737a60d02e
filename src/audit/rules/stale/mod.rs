//! What the files say and the repository no longer bears out. `crate::claims` does the checking.

pub mod age;
pub mod command;
pub mod path;
pub mod version;

use super::{Edit, Finding, Project, Severity};
use crate::claims::Claim;

/// `otherwise` is the fix when no replacement is known.
fn contradicted(project: &Project, claim: Claim, otherwise: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in project.own_files() {
        for found in project.contradictions(file).iter().filter(|found| found.claim == claim) {
            let (fix, edit) = match &found.replacement {
                Some(new) if new.certain => {
                    let edit = Edit { span: found.span.clone(), text: new.text.clone() };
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
