//! What counts is the most that is in context at once while working in one folder: the launch
//! files, the module files above it, their imports and the rules that match its files. The sum of
//! all files is never in context.

use std::cmp::Reverse;

use super::excess::over;
use crate::audit::finding::Finding;
use crate::audit::limits::{Limit, Measure};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::audit::score::BUDGET;

pub const RULE: Rule = Rule {
    id: "size/loaded",
    finds: "More than 200 lines, or 250, loaded at once in one folder.",
    action: "Cut what loads at once to under 150 lines with `/inctx:audit`",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let limit = project.limits.of(Measure::Loaded, Limit { warning: 200, error: BUDGET });
    let load = project.load_map.heaviest();
    let Some((severity, most)) = over(load.lines, limit) else { return Vec::new() };
    let mut files: Vec<_> = load.files.iter().map(|at| &project.files[*at]).collect();
    files.sort_by_key(|file| Reverse(file.lines()));
    let largest: Vec<_> =
        files.iter().take(3).map(|file| format!("{} ({})", file.path, file.lines())).collect();
    let message =
        format!("{} lines load at once {}, over the limit of {most}", load.lines, load.place());
    let fix = format!("Aim for under 150. Shorten or scope the largest: {}.", largest.join(", "));
    vec![Finding::about(&files[0].path, severity, message, fix)]
}
