//! Several rules can match one file, so each has the smallest share.

use super::excess::too_long;
use crate::audit::file::LoadRole;
use crate::audit::finding::Finding;
use crate::audit::limits::SizeMeasure;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "size/rule",
    finds: "A rule above 50 lines, or above 80, or as long in tokens.",
    action: "Shorten or split the long rules",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let limit = project.limits.of(SizeMeasure::Rule);
    let fix = "Aim for 15–30 lines: split it by topic with narrower `paths`, and move long examples to a skill. `inctx trim check` counts the edits that would go without the text.";
    too_long(project.with_role(LoadRole::Rule), limit, fix)
}
