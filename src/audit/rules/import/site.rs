//! Finds the import behind each file that did not load.

use std::collections::HashMap;

use crate::audit::file::AuditedFile;
use crate::audit::project::AuditedProject;
use crate::instructions::Skipped;
use crate::instructions::imports::Import;

/// Each skipped file that an import names, with that import and the file that holds it.
pub fn failed_imports(project: &AuditedProject) -> Vec<(&Skipped, &AuditedFile, &Import)> {
    let mut by_target = HashMap::new();
    let mut first_on_line = HashMap::new();
    for file in project.instruction_files() {
        for import in &file.imports {
            by_target
                .entry((file.real(), import.line, import.target(file.real())))
                .or_insert(import);
            first_on_line.entry((file.real(), import.line)).or_insert(import);
        }
    }
    let mut failed = Vec::new();
    for skipped in &project.skipped {
        let Some(site) = &skipped.importer else { continue };
        let import = by_target
            .get(&(&site.file, site.line, skipped.path.clone()))
            .or_else(|| first_on_line.get(&(&site.file, site.line)));
        if let (Some(file), Some(import)) = (project.file_at(&site.file), import) {
            failed.push((skipped, file, *import));
        }
    }
    failed
}
