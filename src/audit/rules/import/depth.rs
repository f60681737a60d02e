//! The client follows four imports from the file that it found by itself, and drops the fifth.

use crate::audit::rules::{Finding, Project, Rule, Severity};
use crate::instructions::imports::MAX_HOPS;
use crate::instructions::{Cause, Skipped};

pub const RULE: Rule = Rule {
    id: "import/depth",
    finds: "An import past the client's four hops, which never loads.",
    action: "Shorten the chains of imports",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let too_deep = |skipped: &Skipped| {
        let (file, import) = super::naming(project, skipped)?;
        let top = project.shown(&file.loaded.imported_by.first()?.file);
        let message = format!(
            "`@{}` never loads: it is hop {} from {top}, and the client follows {MAX_HOPS}",
            import.path,
            MAX_HOPS + 1
        );
        Some(Finding::at(
            file,
            import.span.clone(),
            Severity::Error,
            message,
            format!("Import it from {top}."),
        ))
    };
    project
        .skipped
        .iter()
        .filter(|skipped| skipped.cause == Cause::TooDeep)
        .filter_map(too_deep)
        .collect()
}
