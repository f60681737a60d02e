//! The client reads `CLAUDE.md` in exactly that spelling, and only `.md` in a rules folder.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::SkipCause;

pub const RULE: AuditRule = AuditRule {
    id: "file/name",
    finds: "A file that never loads because of its name.",
    action: "Rename the files that never load",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for skipped in &project.skipped {
        if let SkipCause::WrongName(wanted) = skipped.cause {
            let path = project.shown(&skipped.path);
            let message = format!("`{path}` never loads: {}", skipped.cause.describe(&project.dir));
            let fix = format!("Rename it to match `{wanted}`.");
            findings.push(Finding::about(&path, Severity::Warning, message, fix));
        }
    }
    findings
}
