//! A rule never loads for a glob that matches nothing. Braces pass if one choice matches, and so
//! does a glob for files that git ignores. Beside live globs, one that points into no folder of
//! the project is there just in case, and only an info. So is one that continues a series, as
//! `java/cli/**` does `go/cli/**`.

use std::path::Path;

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::claims::join;
use crate::edit::Splice;
use crate::instructions::globs::{Glob, Matcher, pitfall};

pub const RULE: AuditRule = AuditRule {
    id: "rule/dead-glob",
    finds: "A glob that matches no file.",
    action: "Correct or remove the globs that match nothing",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    if !project.repo.is_complete() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (at, matches) in &project.glob_matches {
        let file = &project.files[*at];
        if file.is_sample() {
            continue;
        }
        let globs: Vec<_> =
            file.frontmatter.globs.iter().zip(matches.live.iter().copied()).collect();
        let live: Vec<_> =
            globs.iter().filter(|(_, is_live)| *is_live).map(|(glob, _)| *glob).collect();
        // A written glob with braces has become one glob for each choice.
        for choices in globs.chunk_by(|(a, _), (b, _)| a.written == b.written) {
            if !choices
                .iter()
                .any(|(glob, is_live)| *is_live || is_for_ignored(project, file, glob))
            {
                findings.push(dead(project, file, choices[0].0, &live));
            }
        }
    }
    findings
}

fn is_for_ignored(project: &AuditedProject, file: &AuditedFile, glob: &Glob) -> bool {
    let instance = glob.effective().replace("**/", "").replace('*', "");
    let path = join(file.folder.as_deref().unwrap_or(""), &instance).unwrap_or_default();
    project.repo.is_ignored(&path) || project.repo.is_in_submodule(&path)
}

fn dead(project: &AuditedProject, file: &AuditedFile, glob: &Glob, live: &[&Glob]) -> Finding {
    let written = &glob.written;
    let span = file.find_on_line(glob.line, written);
    let outcome = if live.is_empty() { ", so the rule never loads" } else { "" };
    let message = format!("`{written}` matches no file{outcome}");
    if let Some(rest) = written.strip_prefix("./") {
        // Unquoted, a pattern that starts with `*` would be a YAML alias.
        let is_safe = span.len() == written.len()
            && !rest.starts_with(['*', '{'])
            && matches_without_the_dot(project, file, glob);
        let edit = is_safe.then(|| Splice { bytes: span.clone(), text: rest.to_owned() });
        let fix = format!("Write `{rest}`: a glob that starts with `./` never matches.");
        return Finding::at(file, span, Severity::Warning, message, fix).with_edit(edit);
    }
    let fix = match pitfall(written) {
        Some(why) => format!("Correct it: {why}."),
        None => "Correct the glob, or remove it.".to_owned(),
    };
    Finding::at(
        file,
        span,
        Severity::warning_if(!is_spare(project, file, glob, live)),
        message,
        fix,
    )
}

fn matches_without_the_dot(project: &AuditedProject, file: &AuditedFile, glob: &Glob) -> bool {
    let pattern = glob.pattern.trim_start_matches("./").to_owned();
    let matcher = Matcher::new([&Glob { pattern, ..glob.clone() }]);
    let base = file.folder.as_deref().unwrap_or("");
    let mut files = project.repo.files_under(base).iter();
    files.any(|path| matcher.matches(Path::new(path[base.len()..].trim_start_matches('/'))))
}

/// Whether a dead glob beside live ones seems to be there just in case.
fn is_spare(project: &AuditedProject, file: &AuditedFile, glob: &Glob, live: &[&Glob]) -> bool {
    let top = glob.effective().trim_start_matches('/').split_once('/');
    let top = top.and_then(|(top, _)| join(file.folder.as_deref()?, top));
    let points_into_project = top.is_some_and(|top| project.repo.is_folder(&top));
    let continues_series = inner_folders(glob)
        .is_some_and(|folders| live.iter().any(|other| inner_folders(other) == Some(folders)));
    !live.is_empty() && (continues_series || !points_into_project)
}

/// What follows the first folder, if that is plain names.
fn inner_folders(glob: &Glob) -> Option<&str> {
    glob.effective().split_once('/').map(|(_, rest)| rest).filter(|rest| !rest.contains('*'))
}
