//! Each file reaches the model under a header of its own, which a few lines do not repay.

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::ui::term::plural;

pub const RULE: AuditRule = AuditRule {
    id: "rule/short",
    finds: "A rule of 5 lines or fewer.",
    action: "Fold the shortest rules into other files",
    check,
};

const FEW_LINES: usize = 5;

fn check(project: &AuditedProject) -> Vec<Finding> {
    project.with_role(LoadRole::Rule).filter_map(too_short).collect()
}

fn too_short(file: &AuditedFile) -> Option<Finding> {
    if file.lines() > FEW_LINES || file.imports.iter().any(|import| import.looks_like_a_file()) {
        return None;
    }
    let message = format!("`{}` has only {}", file.path, plural(file.lines(), "line"));
    let fix = "Fold it into a related rule, or into CLAUDE.md.";
    Some(Finding::about(&file.path, Severity::Info, message, fix))
}
