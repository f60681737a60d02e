//! A file is old when the code that it describes has moved on. Only git's dates count, since a
//! checkout changes the file system's, and by the clock a project at rest would go stale.

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::{Commit, is_manifest, is_source, parent_of};
use crate::ui::term::plural;

pub const RULE: AuditRule = AuditRule {
    id: "stale/age",
    finds: "A file that its code or manifests have long left behind.",
    action: "Bring the old files up to date",
    check,
};

const DAYS: i64 = 60;
/// Without a changed manifest, one source file in this many must have changed.
const CODE_SHARE: usize = 4;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let files = project.with_role(LoadRole::Root).chain(project.with_role(LoadRole::Module));
    // A file that only imports another has nothing to go stale.
    files
        .filter(|file| file.lines() > file.imports.len())
        .filter_map(|file| left_behind(project, file))
        .collect()
}

fn left_behind(project: &AuditedProject, file: &AuditedFile) -> Option<Finding> {
    let repo = &project.repo;
    let folder = file.folder.as_deref()?;
    let history = repo.history();
    let written = history.last_change(&repo.relative(file.real())?)?;
    if days_between(written, history.head()?) < DAYS {
        return None;
    }
    let changed = history.changed_since(written, folder);
    let sources = changed.iter().filter(|path| is_source(path)).count();
    let all_sources = repo.files_under(folder).iter().filter(|path| is_source(path)).count();
    let manifest = changed.iter().find(|path| is_manifest(path) && parent_of(path) == folder);
    let (what, path) = match manifest {
        _ if sources > 0 && sources * CODE_SHARE >= all_sources => {
            (plural(sources, "source file"), folder)
        }
        Some(manifest) => (format!("`{}`", project.shown_folder(manifest)), manifest.as_str()),
        None => return None,
    };
    let days = days_between(written, &history.latest_change(history.head()?, path)?);
    let date = written.time.strftime("%Y-%m-%d");
    let message =
        format!("`{}` last changed on {date}; {what} changed up to {days} days later", file.path);
    let fix = "Compare it with the code.";
    (days >= DAYS).then(|| Finding::about(&file.path, Severity::Info, message, fix))
}

fn days_between(earlier: &Commit, later: &Commit) -> i64 {
    later.time.duration_since(earlier.time).as_hours() / 24
}
