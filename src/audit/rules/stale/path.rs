//! A dead path sends Claude looking for code that is not there, or makes it write that code again.
//! Ignored and generated paths, placeholders, examples and things said to be gone all pass.

use super::contradicted::contradicted;
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::Claim;

pub const RULE: AuditRule = AuditRule {
    id: "stale/path",
    finds: "A file, folder, function or type that is gone.",
    action: "Correct the dead paths and names",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let paths = contradicted(project, Claim::Path, "Correct the path, or remove the mention.");
    let symbols =
        contradicted(project, Claim::Symbol, "Use its present name, or remove the mention.");
    [paths, symbols].concat()
}
