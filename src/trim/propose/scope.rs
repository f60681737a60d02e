//! Gives `paths` to a rule that is about some files only.

use super::bench::{Bench, Draft, Source};
use super::destination::{globs_of, paths_field, sample_of};
use crate::edit::Splice;
use crate::instructions::Kind;
use crate::text::frontmatter;
use crate::text::markdown::Document;
use crate::trim::change::{ActionKind, Operation, line_end_of, with_line_ends};
use crate::trim::project::last_part;
use crate::trim::subject::{self, Names};

pub fn propose(bench: &mut Bench, names: &Names) {
    for source in bench.sources.clone() {
        let is_free =
            !bench.pinned.contains(&source.name) && bench.operations_on(&source.name).is_empty();
        if source.loaded.kind == Kind::Rule
            && source.is_at_launch()
            && source.is_handwritten()
            && is_free
            && let Some(draft) = draft(&source, names)
        {
            bench.offer(draft);
        }
    }
}

fn draft(source: &Source, names: &Names) -> Option<Draft> {
    let document = Document::parse(&source.text);
    let heading = document.sections().first().map(|section| document.slice(&section.heading));
    let stem = last_part(&source.name).trim_end_matches(".md").replace(['-', '_'], " ");
    let subject = subject::of(names, &document, &format!("{stem}\n{}", heading.unwrap_or("")))?;
    let globs = globs_of(&subject.area, names)?;
    let splice = with_paths(&source.text, &globs)?;
    Some(Draft {
        kind: ActionKind::Scope,
        file: source.name.clone(),
        why: format!("The rule loads in every session, but {}.", subject.evidence),
        operations: vec![Operation::Splice(source.name.clone(), splice)],
        on_demand: Some((source.name.clone(), sample_of(&subject.area, names)?)),
    })
}

/// It is `None` if the frontmatter already says when the rule is to load.
fn with_paths(text: &str, globs: &[String]) -> Option<Splice> {
    let field = paths_field(globs);
    let (at, added) = match frontmatter::as_written(text) {
        Some(found) => {
            let mut fields =
                text[found.yaml.clone()].lines().filter_map(frontmatter::key_and_value);
            if fields.any(|field| matches!(field, ("paths", _) | ("alwaysApply", "true"))) {
                return None;
            }
            (found.yaml.start, field)
        }
        None => {
            (text.len() - text.trim_start_matches('\u{feff}').len(), format!("---\n{field}---\n\n"))
        }
    };
    Some(Splice { bytes: at..at, text: with_line_ends(&added, line_end_of(text)) })
}
