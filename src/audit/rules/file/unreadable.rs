//! The client passes over a file that it cannot read, and says nothing.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::{SkipCause, Skipped};

pub const RULE: AuditRule = AuditRule {
    id: "file/unreadable",
    finds: "A file that cannot be read, or that the client garbles.",
    action: "Repair the files that cannot be read",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let files = project.skipped.iter().filter_map(|skipped| unreadable_file(project, skipped));
    files.chain(project.problems.iter().map(|problem| unreadable_settings(problem))).collect()
}

fn unreadable_file(project: &AuditedProject, skipped: &Skipped) -> Option<Finding> {
    let fix = match skipped.cause {
        SkipCause::Folder if skipped.importer.is_none() => "Make it a file, or rename the folder.",
        SkipCause::Unreadable(_) => "Make it a regular file of at most 4 MiB that you can read.",
        SkipCause::DanglingLink => "Point the link at a file that exists, or delete it.",
        SkipCause::Utf16 => "Save it as UTF-8.",
        _ => return None,
    };
    let path = project.shown(&skipped.path);
    let message = format!("`{path}`: {}", skipped.cause.describe(&project.dir));
    Some(Finding::about(&path, Severity::Error, message, fix))
}

fn unreadable_settings(problem: &str) -> Finding {
    let name = if problem.contains("local.json") { "settings.local.json" } else { "settings.json" };
    let message = format!("settings are left out of this audit: {problem}");
    Finding::about(&format!(".claude/{name}"), Severity::Warning, message, "Correct the JSON.")
}
