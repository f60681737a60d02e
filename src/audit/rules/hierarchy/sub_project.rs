//! Tells a project of its own from a plain folder.

use crate::audit::project::AuditedProject;
use crate::claims::{is_manifest, parent_of};

/// Whether a folder has a manifest of its own.
pub fn is_sub_project(project: &AuditedProject, folder: &str) -> bool {
    project
        .repo
        .files_under(folder)
        .iter()
        .any(|file| parent_of(file) == folder && is_manifest(file))
}
