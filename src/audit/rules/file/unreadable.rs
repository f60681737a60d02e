//! The client passes over a file that it cannot read, and says nothing.

use crate::audit::rules::{Finding, Project, Rule, Severity};
use crate::instructions::{Cause, Skipped};

pub const RULE: Rule = Rule {
    id: "file/unreadable",
    finds: "A file that cannot be read, or that the client garbles.",
    action: "Repair the files that cannot be read",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let unreadable = |skipped: &Skipped| {
        let fix = match skipped.cause {
            Cause::Folder if skipped.importer.is_none() => "Make it a file, or rename the folder.",
            Cause::Unreadable(_) => "Make it a regular file of at most 4 MiB that you can read.",
            Cause::DanglingLink => "Point the link at a file that exists, or delete it.",
            Cause::Utf16 => "Save it as UTF-8.",
            _ => return None,
        };
        let path = project.shown(&skipped.path);
        Some(Finding::about(
            &path,
            Severity::Error,
            format!("`{path}`: {}", skipped.cause.describe(&project.dir)),
            fix,
        ))
    };
    let settings = project.problems.iter().map(|problem| {
        let message = format!("settings are left out of this audit: {problem}");
        let path =
            if problem.contains("local.json") { "settings.local.json" } else { "settings.json" };
        Finding::about(&format!(".claude/{path}"), Severity::Warning, message, "Correct the JSON.")
    });
    project.skipped.iter().filter_map(unreadable).chain(settings).collect()
}
