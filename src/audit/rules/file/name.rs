//! The client reads `CLAUDE.md` in exactly that spelling, and only `.md` in a rules folder.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::instructions::Cause;

pub const RULE: Rule = Rule {
    id: "file/name",
    finds: "A file that never loads because of its name.",
    action: "Rename the files that never load",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for skipped in &project.skipped {
        if let Cause::WrongName(wanted) = skipped.cause {
            let path = project.shown(&skipped.path);
            let message = format!("`{path}` never loads: {}", skipped.cause.describe(&project.dir));
            let fix = format!("Rename it to match `{wanted}`.");
            findings.push(Finding::about(&path, Severity::Warning, message, fix));
        }
    }
    findings
}
