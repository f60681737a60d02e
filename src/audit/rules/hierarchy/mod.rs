//! How module files stand to the root and to the tree.

pub mod duplicate;
pub mod missing;
pub mod orphan;
pub mod standalone;

use super::Project;
use crate::claims::{is_manifest, parent_of};

/// The manifest that makes a folder a project of its own.
fn manifest_in<'a>(project: &'a Project, folder: &str) -> Option<&'a String> {
    project
        .repo
        .files_under(folder)
        .iter()
        .find(|file| parent_of(file) == folder && is_manifest(file))
}
