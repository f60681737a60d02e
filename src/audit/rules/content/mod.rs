//! Lines that cost tokens and teach Claude nothing. These rules read English.

pub mod basics;
mod formatting;
pub mod linter;
pub mod style;
pub mod vague;

use super::{File, Finding, Project, Severity, quote};
use crate::claims::{Block, Form, Passage};

/// A finding for each sentence that `is_empty`, outside tables and passages with a link.
fn empty_sentences(
    project: &Project,
    is_empty: fn(&str) -> bool,
    verdict: &str,
    fix: &str,
) -> Vec<Finding> {
    let in_file = |file: &File| {
        let is_plain = |passage: &&Passage| {
            passage.block != Block::Row
                && passage.pieces.iter().all(|(form, _)| *form != Form::Link)
        };
        let sentences =
            file.prose().filter(is_plain).flat_map(|passage| file.document.sentences(passage));
        let finding = |span: std::ops::Range<usize>| {
            let message = format!("{} {verdict}", quote(&file.text()[span.clone()]));
            Finding::at(file, span, Severity::Info, message, fix)
        };
        let mut found: Vec<_> =
            sentences.filter(|span| is_empty(&file.text()[span.clone()])).map(finding).collect();
        found.dedup_by_key(|finding| finding.line);
        found
    };
    project.own_files().flat_map(in_file).collect()
}
