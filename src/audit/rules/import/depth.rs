//! The client follows four imports from the file that it found by itself, and drops the fifth.

use super::site::import_of;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::instructions::imports::MAX_HOPS;
use crate::instructions::{Cause, Skipped};

pub const RULE: Rule = Rule {
    id: "import/depth",
    finds: "An import past the client's four hops, which never loads.",
    action: "Shorten the chains of imports",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let skipped = project.skipped.iter().filter(|skipped| skipped.cause == Cause::TooDeep);
    skipped.filter_map(|skipped| too_deep(project, skipped)).collect()
}

fn too_deep(project: &Project, skipped: &Skipped) -> Option<Finding> {
    let (file, import) = import_of(project, skipped)?;
    let top = project.shown(&file.loaded.imported_by.first()?.file);
    let message = format!(
        "`@{}` never loads: it is hop {} from {top}, and the client follows {MAX_HOPS}",
        import.path,
        MAX_HOPS + 1
    );
    let fix = format!("Import it from {top}.");
    Some(Finding::at(file, import.span.clone(), Severity::Error, message, fix))
}
