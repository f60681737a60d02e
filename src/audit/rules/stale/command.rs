//! Claude runs documented commands as they are written. A script or target of npm, pnpm, yarn, bun,
//! make, just or task passes if any manifest in the repository has it.

use super::contradicted::contradicted;
use crate::audit::finding::Finding;
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::claims::Claim;

pub const RULE: Rule = Rule {
    id: "stale/command",
    finds: "A script or target that no manifest defines.",
    action: "Correct the commands that cannot run",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    contradicted(project, Claim::Command, "Name a command that exists, or remove this one.")
}
