//! Text that stands in a rule and in a CLAUDE.md that loads with it is paid for twice, and the
//! copies drift apart.

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::audit::rules::repeats::LinesByText;
use crate::claims::is_under;

pub const RULE: AuditRule = AuditRule {
    id: "rule/duplicate",
    finds: "A rule that repeats a module or root file.",
    action: "Keep each instruction in one place: the rule or the CLAUDE.md",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let index = LinesByText::of(
        project.with_role(LoadRole::Root).chain(project.with_role(LoadRole::Module)),
    );
    let mut findings = Vec::new();
    for (at, rule) in project.files.iter().enumerate() {
        if rule.role == LoadRole::Rule && !rule.is_sample() {
            findings.extend(index.repeats_in(
                rule,
                &|other| load_together(project, at, other),
                true,
            ));
        }
    }
    findings
}

/// Whether the rule at an index of the project's files is ever in context with a CLAUDE.md.
fn load_together(project: &AuditedProject, rule: usize, other: &AuditedFile) -> bool {
    let home = other.folder.as_deref().unwrap_or("");
    if let Some(matches) = project.glob_matches.get(&rule) {
        return matches.folders.iter().any(|folder| is_under(folder, home));
    }
    let rule_folder = project.files[rule].folder.as_deref().unwrap_or("");
    is_under(home, rule_folder) || is_under(rule_folder, home)
}
