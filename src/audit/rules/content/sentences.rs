//! Finds sentences that teach nothing.

use crate::audit::finding::{Finding, Severity, quote};
use crate::audit::project::AuditedProject;
use crate::text::markdown::{PassageKind, PieceKind};

/// A finding for each sentence that `is_empty`, outside tables and passages with a link.
pub fn empty_sentences(
    project: &AuditedProject,
    is_empty: fn(&str) -> bool,
    verdict: &str,
    fix: &str,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in project.own_files() {
        for passage in file.prose() {
            let has_link = passage.spans_of(PieceKind::LinkTarget).next().is_some();
            if has_link || passage.kind == PassageKind::Row {
                continue;
            }
            for span in file.document.sentences(passage) {
                let sentence = file.document.slice(&span);
                if is_empty(sentence) {
                    let message = format!("{} {verdict}", quote(sentence));
                    findings.push(Finding::at(file, span, Severity::Info, message, fix));
                }
            }
        }
    }
    findings.dedup_by(|a, b| a.path == b.path && a.line == b.line);
    findings
}
