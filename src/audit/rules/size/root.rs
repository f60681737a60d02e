//! The root file is in every request of every session. Local and parent files that load at launch
//! are held to the same limit.

use super::excess::too_long;
use crate::audit::file::LoadRole;
use crate::audit::finding::Finding;
use crate::audit::limits::SizeMeasure;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::Governs;

pub const RULE: AuditRule = AuditRule {
    id: "size/root",
    finds: "A root file above 150 lines, or above 200, or as long in tokens.",
    action: "Shorten the root file",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let limit = project.limits.of(SizeMeasure::Root);
    let files = project
        .own_files()
        .filter(|file| file.role <= LoadRole::Local && file.governs == Governs::Everything);
    let fix = "Aim for 50–80 lines: move what concerns one folder to a module file, and one kind of file to a scoped rule. `inctx trim` proposes such moves, and counts the edits that would go without the text.";
    too_long(files, limit, fix)
}
