//! A module file stays in context from the first touch of its folder until compaction.

use super::excess::too_long;
use crate::audit::file::LoadRole;
use crate::audit::finding::Finding;
use crate::audit::limits::SizeMeasure;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::Governs;

pub const RULE: AuditRule = AuditRule {
    id: "size/module",
    finds: "A module file above 80 lines, or above 120, or as long in tokens.",
    action: "Shorten the long module files",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let limit = project.limits.of(SizeMeasure::Module);
    let files = project
        .own_files()
        .filter(|file| file.role <= LoadRole::Module && file.governs != Governs::Everything);
    let fix = "Aim for 30–50 lines: drop what the code or the root already says, and link to longer documents.";
    too_long(files, limit, fix)
}
