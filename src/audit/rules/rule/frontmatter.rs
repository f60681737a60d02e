//! The client scopes a rule by `paths` alone, and takes any other frontmatter for none. A rule
//! with no frontmatter, or with `paths` beside `globs`, is as its writer meant it.

use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::edit::{Splice, spliced};
use crate::instructions::frontmatter::{self, Unscoped};

pub const RULE: AuditRule = AuditRule {
    id: "rule/frontmatter",
    finds: "A rule that was meant to be scoped and loads always.",
    action: "Scope the rules that load in every session",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    project.with_role(LoadRole::Rule).filter_map(unscoped).collect()
}

fn unscoped(file: &AuditedFile) -> Option<Finding> {
    let (line, cause) = file.frontmatter.unscoped.as_ref()?;
    let head = &file.text()[..frontmatter::body_start(file.text())];
    // Cursor's way to say that the rule is for everything, whatever its globs.
    if head.contains("alwaysApply: true") || *cause == Unscoped::MatchesEverything {
        return None;
    }
    let Unscoped::WrongKey(key) = cause else {
        let message = format!("`{}` is always loaded: {cause}", file.path);
        let fix =
            "Start the file with `---`, `paths:`, a line such as `  - \"src/**\"`, and `---`.";
        return Some(Finding::at(
            file,
            file.document.lines.span(*line),
            Severity::Warning,
            message,
            fix,
        ));
    };
    let span = file.find_on_line(*line, key);
    let edit = Splice { bytes: span.clone(), text: "paths".to_owned() };
    let renamed = frontmatter::analyse(&spliced(file.text(), [&edit]));
    if matches!(renamed.unscoped, Some((_, Unscoped::MatchesEverything))) {
        return None;
    }
    let message = format!("`{key}:` does not scope a rule, so this one is always loaded");
    let finding = Finding::at(
        file,
        span,
        Severity::Warning,
        message,
        format!("Write `paths:` for `{key}:`."),
    );
    Some(finding.with_edit((!renamed.globs.is_empty()).then_some(edit)))
}
