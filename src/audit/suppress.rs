//! HTML comments that switch rules off. The client strips them, so they cost no tokens.
//!
//! `<!-- inctx-ignore [RULE…] -->` covers its line or, alone on a line, the passage below it.
//! `<!-- inctx-ignore-file [RULE…] -->` covers the file.

use std::ops::RangeInclusive;

use super::finding::Finding;
use super::rules;
use crate::text::markdown::Document;

const MARK: &str = "inctx-ignore";

/// One comment that switches rules off.
pub struct Suppression<'a> {
    lines: RangeInclusive<usize>,
    /// The rules and families that it names. With none it covers all.
    names: Vec<&'a str>,
}

impl Suppression<'_> {
    /// Whether it switches off a finding in its own file.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.lines.contains(&finding.line)
            && (self.names.is_empty()
                || self.names.iter().any(|name| rules::is_named(finding.rule, name)))
    }
}

/// The suppressions of one file.
pub fn find(document: &Document) -> Vec<Suppression<'_>> {
    document.text.match_indices(MARK).filter_map(|(at, _)| parse(document, at)).collect()
}

fn parse(document: &Document, at: usize) -> Option<Suppression<'_>> {
    let before = document.text[..at].trim_end_matches(' ').strip_suffix("<!--")?;
    let (inside, _) = document.text[at + MARK.len()..].split_once("-->")?;
    let (lines, names) = match inside.strip_prefix("-file") {
        Some(names) => (1..=usize::MAX, names),
        None => (covered_lines(document, before.len()), inside),
    };
    let names = names.split([' ', ',', ':']).filter(|name| !name.is_empty()).collect();
    Some(Suppression { lines, names })
}

fn covered_lines(document: &Document, comment: usize) -> RangeInclusive<usize> {
    let line = document.line_of(comment);
    let is_alone = document.text[document.lines.span(line).start..comment].trim_start().is_empty();
    let next = document.passages.partition_point(|passage| passage.span.start <= comment);
    match document.passages.get(next) {
        Some(below) if is_alone => line..=document.line_of(below.span.end - 1),
        _ => line..=line,
    }
}
