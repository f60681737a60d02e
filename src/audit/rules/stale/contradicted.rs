//! Turns what `crate::claims` finds into findings.

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::claims::{Certainty, Claim, Contradiction, Replacement, is_source};
use crate::edit::Splice;
use crate::text::frontmatter::key_and_value;

/// A definition with more lines may be a tutorial.
const LONG_DEFINITION: usize = 150;
/// One with so many commands is a list of the project's own.
const MANY_COMMANDS: usize = 20;

/// A finding for each contradicted claim of one kind. `otherwise` is the fix when no replacement is
/// known.
pub fn contradicted(project: &AuditedProject, claim: Claim, otherwise: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in project.own_files_and_definitions() {
        for found in project.contradictions(file).iter().filter(|found| found.claim == claim) {
            findings.extend(finding(file, found, otherwise));
        }
    }
    findings
}

fn finding(file: &AuditedFile, found: &Contradiction, otherwise: &str) -> Option<Finding> {
    let severity = severity(file, found)?;
    let mut edit = None;
    let fix = match &found.replacement {
        Some(Replacement { text, certain: true }) => {
            edit = Some(Splice { bytes: found.span.clone(), text: text.clone() });
            format!("Write `{text}`.")
        }
        Some(Replacement { text, .. }) => {
            format!("Did you mean `{text}`? If not: {}", otherwise.to_lowercase())
        }
        None => otherwise.to_owned(),
    };
    let message = format!("`{}` {}", found.subject, found.evidence);
    Some(Finding::at(file, found.span.clone(), severity, message, fix).with_edit(edit))
}

fn severity(file: &AuditedFile, found: &Contradiction) -> Option<Severity> {
    if file.level.loads() {
        return Some(Severity::warning_if(found.certainty > Certainty::Doubtful));
    }
    // Skills, agents and the files that other tools install are often written for any project, so a
    // claim in one needs more evidence.
    let is_sure = match (found.certainty, found.claim) {
        (Certainty::Doubtful, _) => return None,
        // Any project may once have had a `NOTES.md` or a `commands/`.
        (Certainty::Proven, Claim::Path) if !found.subject.trim_end_matches('/').contains('/') => {
            is_source(&found.subject)
        }
        (Certainty::Proven, _) => true,
        _ if is_published(file) => false,
        (Certainty::Likely, Claim::Path | Claim::Symbol) => false,
        (Certainty::Likely, _) => !is_a_tutorial(file),
        (Certainty::Direct, _) => true,
    };
    Some(Severity::warning_if(is_sure))
}

/// Whether a definition seems to have been installed from elsewhere: it has the frontmatter of a
/// published one, or lies in `.agents`, where installers put theirs.
fn is_published(file: &AuditedFile) -> bool {
    let mut fields = file.text()[..file.document.body_start].lines().filter_map(key_and_value);
    file.path.starts_with(".agents/")
        || fields.any(|(key, _)| {
            matches!(key, "license" | "version" | "author" | "metadata" | "origin" | "source")
        })
}

/// Whether the commands and versions of a definition are likely to be those of its examples.
fn is_a_tutorial(file: &AuditedFile) -> bool {
    file.document.lines.count() > LONG_DEFINITION && file.command_count() < MANY_COMMANDS
}
