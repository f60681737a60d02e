//! A team can set its own limits in tokens, under `[audit.budgets]`. There are none by default.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::Governs;
use crate::ui::format::format_count;

pub const RULE: AuditRule = AuditRule {
    id: "size/budget",
    finds: "More tokens than a budget of the project allows.",
    action: "Bring the tokens back within the budget",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let budgets = project.limits.budgets;
    let heaviest = project.load_map.heaviest();
    let measures = [
        ("launch", budgets.launch, project.launch_tokens(), "in every session".to_owned()),
        ("loaded", budgets.loaded, heaviest.tokens, format!("at once {}", heaviest.place())),
    ];
    // The findings are filed under the first file of the launch, so that they stay in one place.
    let files = project.instruction_files();
    let first = files.iter().find(|file| file.governs == Governs::Everything).or(files.first());
    let mut findings = Vec::new();
    for (key, budget, tokens, place) in measures {
        if let (Some(budget), Some(file)) = (budget, first)
            && tokens > budget
        {
            let message = format!(
                "{} tokens load {place}, over the budget of {}",
                format_count(tokens),
                format_count(budget)
            );
            let fix = format!(
                "Shorten or scope the largest files with `inctx trim`, or raise `audit.budgets.{key}`."
            );
            findings.push(Finding::about(&file.path, Severity::Error, message, fix));
        }
    }
    findings
}
