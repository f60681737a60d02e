//! Indentation, quotes, semicolons, line length and import order cost tokens in every request,
//! and a formatter gets them right every time for nothing.

use super::formatting::{self, Instruction};
use crate::audit::rules::{Finding, Project, Rule, Severity, quote};

pub const RULE: Rule = Rule {
    id: "content/style",
    finds: "Formatting rules, which are a formatter's job.",
    action: "Hand the formatting rules to a formatter",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let finding = |Instruction { file, span, topic, .. }| {
        let message = format!(
            "{} sets {}, which is a formatter's job",
            quote(&file.text()[span.clone()]),
            topic.name()
        );
        Finding::at(
            file,
            span,
            Severity::Info,
            message,
            "Configure a formatter, and name its command here instead.",
        )
    };
    formatting::instructions(project)
        .into_iter()
        .filter(|found| found.set_by.is_none())
        .map(finding)
        .collect()
}
