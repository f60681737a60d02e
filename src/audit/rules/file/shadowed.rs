//! Where there is a CLAUDE.md the client reads no AGENTS.md, so what only that file says never
//! reaches Claude. A copy of the CLAUDE.md passes, and so does a pointer to it.

use std::collections::HashSet;

use crate::audit::file::{LoadRole, lies_in_a_sample};
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::{SkipCause, Skipped};
use crate::text::markdown::{Document, PassageKind};
use crate::text::prose::Words;
use crate::ui::term::plural;

pub const RULE: AuditRule = AuditRule {
    id: "file/shadowed",
    finds: "An AGENTS.md with content of its own that never loads.",
    action: "Import the AGENTS.md files that never load",
    check,
};

/// A file with fewer passages of its own is a pointer, or a note for another tool.
const LEAST_OWN_PASSAGES: usize = 5;
/// A passage with fewer words says too little to be compared.
const LEAST_WORDS: usize = 3;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut shadowed: Vec<_> = project
        .skipped
        .iter()
        .filter(|skipped| matches!(skipped.cause, SkipCause::Shadowed(_)))
        .collect();
    shadowed.retain(|skipped| {
        let file = project.file_at(&project.tree.real(&skipped.path));
        file.is_none_or(|file| file.level == LoadRole::Shadowed)
    });
    if shadowed.is_empty() {
        return Vec::new();
    }
    let texts: Vec<_> =
        project.instruction_files().iter().map(|file| Words::new(file.text())).collect();
    let said: HashSet<_> = texts.iter().flat_map(word_pairs).collect();
    shadowed.into_iter().filter_map(|skipped| finding(project, skipped, &said)).collect()
}

/// Each two words that stand side by side. A text that is reworded keeps many of them.
fn word_pairs(words: &Words) -> impl Iterator<Item = (&str, &str)> {
    words.iter().zip(words.iter().skip(1))
}

fn finding(
    project: &AuditedProject,
    skipped: &Skipped,
    said: &HashSet<(&str, &str)>,
) -> Option<Finding> {
    let SkipCause::Shadowed(by) = &skipped.cause else { return None };
    let path = project.shown(&skipped.path);
    if lies_in_a_sample(&path) {
        return None;
    }
    let document = Document::parse(&project.repo.read(&project.repo.relative(&skipped.path)?)?);
    let mut compared = 0;
    let mut unshared = 0;
    for passage in document.prose_passages().filter(|passage| passage.kind != PassageKind::Heading)
    {
        let words = Words::new(document.slice(&passage.span));
        if words.count() >= LEAST_WORDS {
            compared += 1;
            let known = word_pairs(&words).filter(|pair| said.contains(pair)).count();
            unshared += usize::from(known * 2 < words.count() - 1);
        }
    }
    if unshared < LEAST_OWN_PASSAGES || unshared * 2 < compared {
        return None;
    }
    // If either file names the other, their writer knows of both and has shared out the text.
    let knows_of_both = document.text.contains("CLAUDE.md")
        || project.own_files().any(|file| file.text().contains("AGENTS.md"));
    let message = format!(
        "`{path}` never loads, since there is {}. It has {} that no loaded file repeats",
        project.shown(by),
        plural(unshared, "passage")
    );
    let fix = "Import it with a line `@AGENTS.md` in a CLAUDE.md beside it.";
    Some(Finding::about(&path, Severity::warning_if(!knows_of_both), message, fix))
}
