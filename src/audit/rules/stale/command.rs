//! Claude runs documented commands as they are written. A script or target of npm, pnpm, yarn, bun,
//! make, just or task passes if any manifest in the repository has it.

use crate::audit::rules::{Finding, Project, Rule};
use crate::claims::Claim;

pub const RULE: Rule = Rule {
    id: crate::audit::rules::COMMAND,
    finds: "A script or target that no manifest defines.",
    action: "Correct the commands that cannot run",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    super::contradicted(project, Claim::Command, "Name a command that exists, or remove this one.")
}
