//! Claude runs documented commands as they are written. A script or target of npm, pnpm, yarn, bun,
//! make, just or task passes if any manifest in the repository has it.

use super::contradicted::contradicted;
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::Claim;

pub const RULE: AuditRule = AuditRule {
    id: "stale/command",
    finds: "A script or target that no manifest defines.",
    action: "Correct the commands that cannot run",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    contradicted(project, Claim::Command, "Name a command that exists, or remove this one.")
}
