//! Indentation, quotes, semicolons, line length and import order cost tokens in every request,
//! and a formatter gets them right every time for nothing.

use super::formatting::{self, FormattingAdvice};
use crate::audit::finding::{Finding, Severity, quote};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "content/style",
    finds: "Formatting rules, which are a formatter's job.",
    action: "Hand the formatting rules to a formatter",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for FormattingAdvice { file, span, topic, set_by } in formatting::advice(project) {
        if set_by.is_none() {
            let sentence = quote(file.document.slice(&span));
            let message = format!("{sentence} sets {}, which is a formatter's job", topic.name());
            let fix = "Configure a formatter, and name its command here instead.";
            findings.push(Finding::at(file, span, Severity::Info, message, fix));
        }
    }
    findings
}
