//! A wrong version makes Claude write for the wrong API. A version that the manifest's range
//! allows passes, and so does history: "since Go 1.22".

use super::contradicted::contradicted;
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::Claim;

pub const RULE: AuditRule = AuditRule {
    id: "stale/version",
    finds: "A version that the manifests contradict.",
    action: "Correct the versions, or leave them to the manifests",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    contradicted(project, Claim::Version, "Leave the version to the manifest.")
}
