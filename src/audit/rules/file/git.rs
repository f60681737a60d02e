//! Without git's history the audit cannot tell a deleted path from one that never was, so a report
//! made without it would look cleaner than the project is.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::git::{self, Checkout, Refusal};
use crate::text::shell;

pub const RULE: AuditRule = AuditRule {
    id: "file/git",
    finds: "A repository that git refuses to read.",
    action: "Let git read the repository",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let Some(checkout) = Checkout::find(&project.dir) else { return Vec::new() };
    let Some(refusal) = git::refusal(&checkout.root) else { return Vec::new() };
    let (cause, fix) = match refusal {
        Refusal::NotOwned => (
            "git refuses this repository, which another user owns (safe.directory)".to_owned(),
            format!(
                "If you trust it, run `git config --global --add safe.directory {}`.",
                shell::quote(&checkout.root.to_string_lossy())
            ),
        ),
        Refusal::TimedOut => (
            "git did not answer in time".to_owned(),
            "See whether `git status` hangs, as it does on an ignore file that is a FIFO."
                .to_owned(),
        ),
        Refusal::Failed(message) => {
            (format!("git fails here ({message})"), "Run `git status` to see why.".to_owned())
        }
    };
    let message = format!("{cause}, so the checks that need its history are left out");
    vec![Finding::about(".git", Severity::Warning, message, fix)]
}
