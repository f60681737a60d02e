//! Each file reaches the model under a header of its own, which a few lines do not repay.

use crate::audit::rules::{File, Finding, Level, Project, Rule, Severity};
use crate::ui::term::plural;

pub const RULE: Rule = Rule {
    id: "rule/short",
    finds: "A rule of 5 lines or fewer.",
    action: "Fold the shortest rules into other files",
    check,
};

const FEW_LINES: usize = 5;

fn check(project: &Project) -> Vec<Finding> {
    let is_short = |file: &&File| {
        file.lines() <= FEW_LINES && !file.imports.iter().any(|import| import.looks_like_a_file())
    };
    let finding = |file: &File| {
        let message = format!("`{}` has only {}", file.path, plural(file.lines(), "line"));
        Finding::about(
            &file.path,
            Severity::Info,
            message,
            "Fold it into a related rule, or into CLAUDE.md.",
        )
    };
    project.with_role(Level::Rule).filter(is_short).map(finding).collect()
}
