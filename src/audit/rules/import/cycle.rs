//! The client loads each file of a cycle once, so the closing import does nothing but mislead.

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "import/cycle",
    finds: "Files that import one another.",
    action: "Remove the imports that close a cycle",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    project.instruction_files().iter().flat_map(|file| in_file(project, file)).collect()
}

fn in_file(project: &AuditedProject, file: &AuditedFile) -> Vec<Finding> {
    let chain: Vec<_> =
        file.imported_by.iter().map(|site| &site.file).chain([file.real()]).collect();
    let closing = file.imports.iter().filter_map(|import| {
        let target = project.tree.real(&import.target(file.real()));
        let start = chain.iter().position(|link| **link == target)?;
        let names: Vec<_> =
            chain[start..].iter().chain([&&target]).map(|link| project.shown(link)).collect();
        let message = format!("`@{}` closes a cycle: {}", import.path, names.join(" → "));
        let fix = "Remove this import, or put the name in backticks if it is only a mention.";
        Some(Finding::at(file, import.span.clone(), Severity::Warning, message, fix))
    });
    closing.collect()
}
