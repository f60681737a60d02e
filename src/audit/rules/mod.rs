//! The rules, one file each. A rule's path is its name.
//!
//! To add a rule, write its file with an [`AuditRule`] in it, add that to [`ALL`], and give it a row in
//! `docs/audit.md`.

mod conflict;
mod content;
mod definition;
mod file;
mod hierarchy;
mod import;
mod repeats;
mod rule;
mod secret;
mod size;
mod skill;
mod stale;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use definition::AuditRule;

use super::finding::Finding;
use super::project::AuditedProject;

/// The ids of the rules that code outside this folder treats specially.
pub const LOADED: &str = size::loaded::RULE.id;
pub const BUDGET: &str = size::budget::RULE.id;
pub const SECRET: &str = secret::RULE.id;
pub const COMMAND: &str = stale::command::RULE.id;

/// Every rule, in the order of the manual.
pub const ALL: &[AuditRule] = &[
    secret::RULE,
    file::unreadable::RULE,
    file::outside::RULE,
    file::git::RULE,
    file::name::RULE,
    file::shadowed::RULE,
    content::hidden::RULE,
    skill::unlisted::RULE,
    skill::description::RULE,
    import::missing::RULE,
    import::cycle::RULE,
    import::depth::RULE,
    stale::path::RULE,
    stale::command::RULE,
    stale::version::RULE,
    stale::skill::RULE,
    stale::agent::RULE,
    stale::hook::RULE,
    stale::age::RULE,
    conflict::RULE,
    rule::frontmatter::RULE,
    rule::dead_glob::RULE,
    rule::one_module::RULE,
    rule::duplicate::RULE,
    rule::short::RULE,
    hierarchy::duplicate::RULE,
    hierarchy::standalone::RULE,
    hierarchy::orphan::RULE,
    hierarchy::missing::RULE,
    content::style::RULE,
    content::linter::RULE,
    content::vague::RULE,
    content::basics::RULE,
    size::root::RULE,
    size::module::RULE,
    size::rule::RULE,
    size::loaded::RULE,
    size::budget::RULE,
];

/// Whether `name` is the rule `id` or its family.
pub fn is_named(id: &str, name: &str) -> bool {
    id == name
        || id.split_once('/').is_some_and(|(family, _)| family == name.trim_end_matches("/*"))
}

/// The findings of every rule that is on, in no order.
pub fn check(project: &AuditedProject, is_on: &dyn Fn(&str) -> bool) -> Vec<Finding> {
    let rules: Vec<_> = ALL.iter().filter(|rule| is_on(rule.id)).collect();
    let mut files = Vec::new();
    if rules.iter().any(|rule| is_named(rule.id, "stale")) {
        files.extend(project.own_files_and_definitions());
    }
    let next_file = AtomicUsize::new(0);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        // Checking claims is most of the work, and much of that is waiting for git. So threads
        // start on it now, and the rules that need their results run late.
        for _ in 0..cores.min(files.len()) {
            scope.spawn(|| {
                while let Some(file) = files.get(next_file.fetch_add(1, Relaxed)) {
                    project.contradictions(file);
                }
            });
        }
        let mut findings = Vec::new();
        for rule in rules.iter().rev() {
            let found = (rule.check)(project).into_iter();
            findings.extend(found.map(|finding| Finding { rule: rule.id, ..finding }));
        }
        findings
    })
}
