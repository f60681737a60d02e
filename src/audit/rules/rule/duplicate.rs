//! Text that stands in a rule and in a CLAUDE.md that loads with it is paid for twice, and the
//! copies drift apart.

use crate::audit::rules::repeats::Index;
use crate::audit::rules::{File, Finding, Level, Project, Rule};
use crate::claims::is_under;

pub const RULE: Rule = Rule {
    id: "rule/duplicate",
    finds: "A rule that repeats a module or root file.",
    action: "Keep each instruction in one place: the rule or the CLAUDE.md",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let index = Index::of(project.with_role(Level::Root).chain(project.with_role(Level::Module)));
    let rules = project
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.role == Level::Rule && !file.is_sample());
    let finding = |(at, rule): (usize, &File)| {
        let loads_with = |other: &File| {
            let (home, own) =
                (other.folder.as_deref().unwrap_or(""), rule.folder.as_deref().unwrap_or(""));
            match project.coverage.0.get(&at) {
                Some(matches) => matches.folders.iter().any(|folder| is_under(folder, home)),
                None => is_under(home, own) || is_under(own, home),
            }
        };
        index.finding(rule, &loads_with, true)
    };
    rules.filter_map(finding).collect()
}
