//! A rule never loads for a glob that matches nothing. Braces pass if one choice matches, and so
//! does a glob for files that git ignores. Beside live globs, one that points into no folder of
//! the project is there just in case, and only an info. So is one that continues a series, as
//! `java/cli/**` does `go/cli/**`.

use std::path::Path;

use crate::audit::rules::{Edit, File, Finding, Project, Rule, Severity};
use crate::claims::join;
use crate::instructions::globs::{Glob, Matcher, pitfall};

pub const RULE: Rule = Rule {
    id: "rule/dead-glob",
    finds: "A glob that matches no file.",
    action: "Correct or remove the globs that match nothing",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, matches) in project.coverage.0.iter().filter(|_| project.repo.is_complete()) {
        let file = &project.files[*at];
        let globs: Vec<_> = file.frontmatter.globs.iter().zip(&matches.live).collect();
        let live: Vec<_> = globs.iter().filter(|own| *own.1).map(|own| own.0).collect();
        for choices in globs.chunk_by(|a, b| a.0.written == b.0.written) {
            let passes =
                |(glob, live): &(&Glob, &bool)| **live || is_for_ignored(project, file, glob);
            if !file.is_sample() && !choices.iter().any(passes) {
                findings.push(dead(project, file, choices[0].0, &live));
            }
        }
    }
    findings
}

fn is_for_ignored(project: &Project, file: &File, glob: &Glob) -> bool {
    let instance = glob.effective().replace("**/", "").replace('*', "");
    let path = join(file.folder.as_deref().unwrap_or(""), &instance).unwrap_or_default();
    project.repo.is_ignored(&path) || project.repo.is_in_submodule(&path)
}

fn dead(project: &Project, file: &File, glob: &Glob, live: &[&Glob]) -> Finding {
    let (written, any_live) = (&glob.written, !live.is_empty());
    let span = file.find_on_line(glob.line, written);
    let outcome = if any_live { "" } else { ", so the rule never loads" };
    let message = format!("`{written}` matches no file{outcome}");
    if let Some(rest) = written.strip_prefix("./") {
        let pattern = glob.pattern.trim_start_matches("./").to_owned();
        let (matcher, base) = (
            Matcher::new([&Glob { pattern, ..glob.clone() }]),
            file.folder.as_deref().unwrap_or(""),
        );
        let mut files = project
            .repo
            .files_under(base)
            .iter()
            .map(|path| path[base.len()..].trim_start_matches('/'));
        // Unquoted, a pattern that starts with `*` would be a YAML alias.
        let is_safe = span.len() == written.len()
            && !rest.starts_with(['*', '{'])
            && files.any(|path| matcher.matches(Path::new(path)));
        let edit = is_safe.then(|| Edit { span: span.clone(), text: rest.to_owned() });
        let fix = format!("Write `{rest}`: a glob that starts with `./` never matches.");
        return Finding::at(file, span, Severity::Warning, message, fix).with_edit(edit);
    }
    let top = glob.effective().trim_start_matches('/').split_once('/').map(|(top, _)| top);
    let top = top.and_then(|top| join(file.folder.as_deref()?, top));
    let is_in_series = inner_folders(glob)
        .is_some_and(|own| live.iter().any(|other| inner_folders(other) == Some(own)));
    let is_spare =
        any_live && (is_in_series || !top.is_some_and(|top| project.repo.is_folder(&top)));
    let fix = pitfall(written)
        .map_or("Correct the glob, or remove it.".into(), |why| format!("Correct it: {why}."));
    Finding::at(file, span, Severity::warning_if(!is_spare), message, fix)
}

/// What follows the first folder, if that is plain names.
fn inner_folders(glob: &Glob) -> Option<&str> {
    glob.effective().split_once('/').map(|(_, rest)| rest).filter(|rest| !rest.contains('*'))
}
