//! What ESLint, Prettier, Ruff, Biome, rustfmt or EditorConfig sets needs no second copy, which
//! can only go out of date.

use super::formatting::{self, FormattingAdvice};
use crate::audit::finding::{Finding, Severity, quote};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "content/linter",
    finds: "A formatting rule that a tool's configuration already sets.",
    action: "Delete the formatting rules that a tool already enforces",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for FormattingAdvice { file, span, topic, set_by } in formatting::advice(project) {
        let Some(config) = set_by.map(|path| project.shown_folder(&path)) else { continue };
        let sentence = quote(file.document.slice(&span));
        let message = format!("{sentence} sets {}, which {config} already sets", topic.name());
        let fix = format!("Delete it, and leave it to {config}.");
        findings.push(Finding::at(file, span, Severity::Info, message, fix));
    }
    findings
}
