//! The rules, one file each. A rule's path is its name.

mod content;
mod file;
mod hierarchy;
mod import;
mod repeats;
mod rule;
mod secret;
mod size;
mod stale;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::finding::Finding;
use super::project::Project;

use super::file::{File, Level};
use super::finding::{Edit, Severity, quote};

pub const LOADED: &str = "size/loaded";
pub const COMMAND: &str = "stale/command";

pub struct Rule {
    pub id: &'static str,
    /// What it finds, as a sentence.
    pub finds: &'static str,
    /// What to do about its findings, taken together.
    pub action: &'static str,
    check: fn(&Project) -> Vec<Finding>,
}

pub fn all() -> Vec<Rule> {
    vec![
        secret::RULE,
        file::unreadable::RULE,
        file::git::RULE,
        file::outside::RULE,
        file::name::RULE,
        import::missing::RULE,
        import::cycle::RULE,
        import::depth::RULE,
        stale::path::RULE,
        stale::command::RULE,
        stale::version::RULE,
        stale::age::RULE,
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
    ]
}

/// Whether `name` is the rule `id` or its family.
pub fn is_named(id: &str, name: &str) -> bool {
    id == name
        || id.split_once('/').is_some_and(|(family, _)| family == name.trim_end_matches("/*"))
}

/// The findings of every rule that is on, in no order.
pub fn check(project: &Project) -> Vec<Finding> {
    let mut rules = all();
    rules.retain(|rule| !project.settings.is_off(rule.id));
    let is_wanted = rules.iter().any(|rule| rule.id.starts_with("stale/"));
    let files: Vec<_> = project.own_files().filter(|_| is_wanted).collect();
    // Checking claims is most of the work, and much of that is waiting for git.
    let next = AtomicUsize::new(0);
    let check_claims = || {
        while let Some(file) = files.get(next.fetch_add(1, Relaxed)) {
            project.contradictions(file);
        }
    };
    let run = |rule: &Rule| {
        let id = rule.id;
        (rule.check)(project).into_iter().map(move |finding| Finding { rule: id, ..finding })
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 0..cores.min(files.len()) {
            scope.spawn(check_claims);
        }
        rules.iter().rev().flat_map(run).collect()
    })
}
