//! The client follows four imports from the file that it found by itself, and drops the fifth.

use super::site::failed_imports;
use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::SkipCause;
use crate::instructions::imports::{Import, MAX_HOPS};

pub const RULE: AuditRule = AuditRule {
    id: "import/depth",
    finds: "An import past the client's four hops, which never loads.",
    action: "Shorten the chains of imports",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let failed = failed_imports(project)
        .into_iter()
        .filter(|(skipped, ..)| skipped.cause == SkipCause::TooDeep);
    failed.filter_map(|(_, file, import)| too_deep(project, file, import)).collect()
}

fn too_deep(project: &AuditedProject, file: &AuditedFile, import: &Import) -> Option<Finding> {
    let top = project.shown(&file.imported_by.first()?.file);
    let message = format!(
        "`@{}` never loads: it is hop {} from {top}, and the client follows {MAX_HOPS}",
        import.path,
        MAX_HOPS + 1
    );
    let fix = format!("Import it from {top}.");
    Some(Finding::at(file, import.span.clone(), Severity::Error, message, fix))
}
