//! What ESLint, Prettier, Ruff, Biome, rustfmt or EditorConfig sets needs no second copy, which
//! can only go out of date.

use super::formatting::{self, Instruction};
use crate::audit::rules::{Finding, Project, Rule, Severity, quote};

pub const RULE: Rule = Rule {
    id: "content/linter",
    finds: "A formatting rule that a tool's configuration already sets.",
    action: "Delete the formatting rules that a tool already enforces",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let finding = |Instruction { file, span, topic, set_by }| {
        let config = project.shown_folder(&set_by?);
        let message = format!(
            "{} sets {}, which {config} already sets",
            quote(&file.text()[span.clone()]),
            topic.name()
        );
        Some(Finding::at(
            file,
            span,
            Severity::Info,
            message,
            format!("Delete it, and leave it to {config}."),
        ))
    };
    formatting::instructions(project).into_iter().filter_map(finding).collect()
}
