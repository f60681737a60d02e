//! The client reads `CLAUDE.md` in exactly that spelling, and only `.md` in a rules folder.

use crate::audit::rules::{Finding, Project, Rule, Severity};
use crate::instructions::{Cause, Skipped};

pub const RULE: Rule = Rule {
    id: "file/name",
    finds: "A file that never loads because of its name.",
    action: "Rename the files that never load",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let misnamed = |skipped: &Skipped| {
        let Cause::WrongName(wanted) = skipped.cause else { return None };
        let path = project.shown(&skipped.path);
        let message = format!("`{path}` never loads: {}", skipped.cause.describe(&project.dir));
        Some(Finding::about(
            &path,
            Severity::Warning,
            message,
            format!("Rename it to match `{wanted}`."),
        ))
    };
    project.skipped.iter().filter_map(misnamed).collect()
}
