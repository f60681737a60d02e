//! A module file loads only when a file under it is touched, so with no code left it is dead
//! weight. A folder of many documents or data files passes.

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::{is_source, name_of};
use crate::ui::term::plural;

pub const RULE: AuditRule = AuditRule {
    id: "hierarchy/orphan",
    finds: "A module file with fewer than 3 source files under it.",
    action: "Merge the orphaned module files into the file above",
    check,
};

const LEAST_SOURCES: usize = 3;
const MANY_FILES: usize = 6;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let modules = project.with_role(LoadRole::Module).filter(|file| file.level == LoadRole::Module);
    modules.filter_map(|module| orphan(project, module)).collect()
}

fn orphan(project: &AuditedProject, module: &AuditedFile) -> Option<Finding> {
    let files: Vec<_> = project
        .repo
        .files_under(module.folder.as_deref()?)
        .iter()
        .filter(|file| !matches!(name_of(file), "CLAUDE.md" | "CLAUDE.local.md" | "AGENTS.md"))
        .take(MANY_FILES)
        .collect();
    let sources = files.iter().filter(|file| is_source(file)).count();
    if sources >= LEAST_SOURCES || files.len() >= MANY_FILES {
        return None;
    }
    let message = format!("`{}` has {} under it", module.path, plural(sources, "source file"));
    // A folder that never held anything else is one that its file keeps for later, or as a note.
    let folder = module.folder.as_deref()?;
    let was_emptied = files.is_empty() && project.repo.once_held(folder).contains(&folder);
    let fix = "Move what still matters to the file above, and delete this one.";
    Some(Finding::about(&module.path, Severity::warning_if(was_emptied), message, fix))
}
