//! The client follows four imports from the file that it found by itself, and drops the fifth.

use super::site::failed_imports;
use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::instructions::Cause;
use crate::instructions::imports::{Import, MAX_HOPS};

pub const RULE: Rule = Rule {
    id: "import/depth",
    finds: "An import past the client's four hops, which never loads.",
    action: "Shorten the chains of imports",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let failed =
        failed_imports(project).into_iter().filter(|(skipped, ..)| skipped.cause == Cause::TooDeep);
    failed.filter_map(|(_, file, import)| too_deep(project, file, import)).collect()
}

fn too_deep(project: &Project, file: &AuditedFile, import: &Import) -> Option<Finding> {
    let top = project.shown(&file.imported_by.first()?.file);
    let message = format!(
        "`@{}` never loads: it is hop {} from {top}, and the client follows {MAX_HOPS}",
        import.path,
        MAX_HOPS + 1
    );
    let fix = format!("Import it from {top}.");
    Some(Finding::at(file, import.span.clone(), Severity::Error, message, fix))
}
