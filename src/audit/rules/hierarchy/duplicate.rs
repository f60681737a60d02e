//! The root is loaded whenever a module file is, so whatever both say is paid for twice. A
//! sub-project's commands and stack are its own, even when they are spelled like the root's.

use std::collections::BTreeSet;

use super::sub_project::is_sub_project;
use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::audit::rules::repeats::LinesByText;
use crate::claims::is_under;
use crate::text::markdown::Passage;

pub const RULE: AuditRule = AuditRule {
    id: "hierarchy/duplicate",
    finds: "A module file that repeats the root's text, commands or stack.",
    action: "Delete from module files what the root already says",
    check,
};

const STACK_TITLES: &[&str] = &["stack", "technologies", "built with"];
/// Two stacks are the same if they share so many names, and two thirds of the module's.
const LEAST_SHARED: usize = 3;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let index = LinesByText::of(project.own_files().filter(|file| file.role != LoadRole::Rule));
    let mut findings = Vec::new();
    for module in project.with_role(LoadRole::Module) {
        let Some(folder) = module.folder.as_deref() else { continue };
        let is_plain_folder = !is_sub_project(project, folder);
        match index.repeats_in(module, &|other| is_above(other, folder), is_plain_folder) {
            Some(finding) => findings.push(finding),
            None if is_plain_folder => findings.extend(repeated_stack(project, module)),
            None => {}
        }
    }
    findings
}

fn is_above(file: &AuditedFile, folder: &str) -> bool {
    file.folder.as_deref().is_none_or(|home| home != folder && is_under(folder, home))
}

fn repeated_stack(project: &AuditedProject, module: &AuditedFile) -> Option<Finding> {
    let first = stack(module).next()?;
    let of_module = stack_names(module);
    for root in project.with_role(LoadRole::Root) {
        let shared: Vec<_> = of_module.intersection(&stack_names(root)).copied().collect();
        if shared.len() >= LEAST_SHARED && shared.len() * 3 >= of_module.len() * 2 {
            let message =
                format!("the stack ({}) is repeated from {}", shared.join(", "), root.path);
            let fix = "Name only what this folder adds.";
            return Some(Finding::at(module, first.span.clone(), Severity::Info, message, fix));
        }
    }
    None
}

/// The passages that list a file's technologies.
fn stack(file: &AuditedFile) -> impl Iterator<Item = &Passage> {
    let document = &file.document;
    file.prose().filter(|passage| {
        document.heading_words(passage).has(STACK_TITLES)
            || document.words(passage.span.clone()).first(3).has(STACK_TITLES)
    })
}

/// The capitalised words of a file's stack.
fn stack_names(file: &AuditedFile) -> BTreeSet<&str> {
    stack(file)
        .flat_map(|passage| {
            file.document.slice(&passage.span).split(|c: char| !c.is_alphanumeric())
        })
        .filter(|word| word.starts_with(char::is_uppercase))
        .filter(|word| !matches!(*word, "Stack" | "Tech" | "The" | "We"))
        .collect()
}
