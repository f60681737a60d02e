//! A module file never loads without the root, so it need not introduce the project again. It is
//! known by its sections: several that belong to a whole project, or nearly all of the root's.

use std::collections::BTreeSet;

use crate::audit::rules::{File, Finding, Level, Project, Rule, Severity};
use crate::claims::words::Words;

pub const RULE: Rule = Rule {
    id: "hierarchy/standalone",
    finds: "A module file that restates the whole project.",
    action: "Rewrite the standalone module files to build on the root, with `/inctx:audit`",
    check,
};

/// Sections that only a whole project has.
const WHOLE: &str = "project overview|about this project|about the project|project description|\
    repository overview|repository structure|git workflow|commit messages|license|contributing";
/// Sections that a project has, and a sub-project may.
const USUAL: &str = "overview|stack|getting started|installation|setup|prerequisites|\
    project structure|deployment|commands|architecture";

fn check(project: &Project) -> Vec<Finding> {
    let root: BTreeSet<_> = project
        .with_role(Level::Root)
        .flat_map(titles)
        .map(|title| title.as_str().to_owned())
        .collect();
    let finding = |module: &File| {
        let titles: Vec<_> = titles(module).collect();
        let count =
            |test: &dyn Fn(&Words) -> bool| titles.iter().filter(|title| test(title)).count();
        let general = |title: &Words| title.has(WHOLE) || title.has(USUAL);
        let (whole, usual) = (count(&|title| title.has(WHOLE)), count(&general));
        let shared = count(&|title| root.contains(title.as_str()));
        let is_sub_project = super::manifest_in(project, module.folder.as_deref()?).is_some();
        let mirrors_root = shared >= 3 && shared * 3 >= titles.len() * 2;
        let restates = if is_sub_project {
            whole >= 2 && usual >= 4 || whole >= 1 && mirrors_root
        } else {
            usual >= 3 && (whole >= 1 || mirrors_root)
        };
        let mut sections = module
            .headings()
            .zip(&titles)
            .filter(|(_, title)| general(title))
            .map(|(h, _)| h.span.clone())
            .peekable();
        let first = sections.peek().filter(|_| restates)?.clone();
        let names: Vec<_> =
            sections.take(4).map(|span| format!("\"{}\"", &module.text()[span])).collect();
        let message = format!("the file restates the whole project: {}", names.join(", "));
        Some(Finding::at(
            module,
            first,
            Severity::Info,
            message,
            "Keep what is true of this folder alone; the root is loaded with it.",
        ))
    };
    project
        .with_role(Level::Module)
        .filter(|_| project.with_role(Level::Root).next().is_some())
        .filter_map(finding)
        .collect()
}

fn titles(file: &File) -> impl Iterator<Item = Words> {
    file.headings().map(|heading| file.document.words(heading.span.clone()))
}
