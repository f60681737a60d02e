//! The root is loaded whenever a module file is, so whatever both say is paid for twice. A
//! sub-project's commands and stack are its own, even when they are spelled like the root's.

use std::collections::BTreeSet;

use crate::audit::rules::repeats::Index;
use crate::audit::rules::{File, Finding, Level, Project, Rule, Severity};
use crate::claims::{Passage, is_under};

pub const RULE: Rule = Rule {
    id: "hierarchy/duplicate",
    finds: "A module file that repeats the root's text, commands or stack.",
    action: "Delete from module files what the root already says",
    check,
};

const STACK_TITLES: &str = "stack|technologies|built with";
const LEAST_SHARED: usize = 3;

fn check(project: &Project) -> Vec<Finding> {
    let index = Index::of(project.own_files().filter(|file| file.role != Level::Rule));
    let finding = |module: &File| {
        let folder = module.folder.as_deref()?;
        let is_above = |other: &File| {
            other.folder.as_deref().is_none_or(|home| home != folder && is_under(folder, home))
        };
        let is_plain = || super::manifest_in(project, folder).is_none();
        index
            .finding(module, &is_above, is_plain())
            .or_else(|| same_stack(project, module).filter(|_| is_plain()))
    };
    project.with_role(Level::Module).filter_map(finding).collect()
}

fn same_stack(project: &Project, module: &File) -> Option<Finding> {
    let (own, first) = (names(module), stack(module).next()?);
    project.with_role(Level::Root).find_map(|root| {
        let shared: Vec<_> = own.intersection(&names(root)).copied().collect();
        (shared.len() >= LEAST_SHARED && shared.len() * 3 >= own.len() * 2).then(|| {
            let message =
                format!("the stack ({}) is repeated from {}", shared.join(", "), root.path);
            Finding::at(
                module,
                first.span.clone(),
                Severity::Info,
                message,
                "Name only what this folder adds.",
            )
        })
    })
}

fn stack(file: &File) -> impl Iterator<Item = &Passage> {
    let document = &file.document;
    file.prose().filter(|passage| {
        document.heading_words(passage).has(STACK_TITLES)
            || document.words(passage.span.clone()).first(3).has(STACK_TITLES)
    })
}

/// The capitalised words of a file's stack.
fn names(file: &File) -> BTreeSet<&str> {
    let words = stack(file).flat_map(|passage| {
        file.text()[passage.span.clone()].split(|c: char| !c.is_alphanumeric())
    });
    words
        .filter(|word| {
            word.starts_with(char::is_uppercase)
                && !matches!(*word, "Stack" | "Tech" | "The" | "We")
        })
        .collect()
}
