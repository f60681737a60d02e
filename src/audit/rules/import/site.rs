//! Finds the import behind a file that did not load.

use crate::audit::file::AuditedFile;
use crate::audit::project::Project;
use crate::instructions::Skipped;
use crate::instructions::imports::Import;

/// The import that names a file which does not load, and the file that holds it.
pub fn import_of<'a>(
    project: &'a Project,
    skipped: &Skipped,
) -> Option<(&'a AuditedFile, &'a Import)> {
    let site = skipped.importer.as_ref()?;
    let file = project.file_at(&site.file)?;
    let mut on_line = file.imports.iter().filter(|import| import.line == site.line).peekable();
    let first = *on_line.peek()?;
    Some((file, on_line.find(|import| import.target(file.real()) == skipped.path).unwrap_or(first)))
}
