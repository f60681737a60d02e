//! What every rule consists of.

use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;

/// One kind of fault, and how to find it.
pub struct AuditRule {
    /// The name in reports and in the configuration, such as `stale/path`.
    pub id: &'static str,
    /// What it finds, as a sentence.
    pub finds: &'static str,
    /// What to do about its findings, taken together.
    pub action: &'static str,
    pub check: fn(&AuditedProject) -> Vec<Finding>,
}
