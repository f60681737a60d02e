//! `@` imports that do not load what their writer meant.

pub mod cycle;
pub mod depth;
pub mod missing;

use super::{File, Project};
use crate::instructions::Skipped;
use crate::instructions::imports::Import;

/// The import that names a file which does not load, and the file that holds it.
fn naming<'a>(project: &'a Project, skipped: &Skipped) -> Option<(&'a File, &'a Import)> {
    let site = skipped.importer.as_ref()?;
    let file = project.file_at(&site.file)?;
    let on_line = || file.imports.iter().filter(|import| import.line == site.line);
    let named = on_line().find(|import| import.target(file.real()) == skipped.path);
    Some((file, named.or_else(|| on_line().next())?))
}
