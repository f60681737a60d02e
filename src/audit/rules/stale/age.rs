//! By git's dates, never the file system's or the clock's: a checkout changes the first, and a
//! project at rest is not stale.

use crate::audit::rules::{File, Finding, Level, Project, Rule, Severity};
use crate::claims::{is_manifest, is_source, parent_of};
use crate::ui::term::plural;

pub const RULE: Rule = Rule {
    id: "stale/age",
    finds: "A file that its code or manifests have long left behind.",
    action: "Bring the old files up to date with `/inctx:audit`",
    check,
};

const DAYS: i64 = 60;
/// Without a changed manifest, one source file in this many must have changed.
const CODE_SHARE: usize = 4;

fn check(project: &Project) -> Vec<Finding> {
    let files = project.with_role(Level::Root).chain(project.with_role(Level::Module));
    // A file that only imports another has nothing to go stale.
    files
        .filter(|file| file.lines() > file.imports.len())
        .filter_map(|file| left_behind(project, file))
        .collect()
}

fn left_behind(project: &Project, file: &File) -> Option<Finding> {
    let (repo, folder) = (&project.repo, file.folder.as_deref()?);
    let history = repo.history();
    let written = history.last_change(&repo.relative(file.real())?)?;
    let days_to =
        |later: &crate::claims::Commit| later.time.duration_since(written.time).as_hours() / 24;
    if days_to(history.head()?) < DAYS {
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
    let days = days_to(&history.latest_change(history.head()?, path)?);
    let date = written.time.strftime("%Y-%m-%d");
    let message =
        format!("`{}` last changed on {date}; {what} changed up to {days} days later", file.path);
    let fix = "Compare it with the code, or run `/inctx:audit` in Claude Code.";
    (days >= DAYS).then(|| Finding::about(&file.path, Severity::Info, message, fix))
}
