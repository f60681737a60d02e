//! The client follows a linked `CLAUDE.md` wherever it leads, and sends what it finds there.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::ui::term;

pub const RULE: AuditRule = AuditRule {
    id: "file/outside",
    finds: "An instruction file that links out of the project.",
    action: "Check the files that link out of the project",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (link, real) in &project.outside {
        let path = project.shown(link);
        let real = term::short_path(real, &project.dir);
        let message =
            format!("`{path}` leads outside the project, to `{real}`, and is not audited");
        let fix = "Check that Claude is meant to read that file. If so, copy it into the project.";
        findings.push(Finding::about(&path, Severity::Warning, message, fix));
    }
    findings
}
