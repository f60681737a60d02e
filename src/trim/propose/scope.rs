//! Gives `paths` to a rule that is about some files only.

use std::ops::Range;

use super::destination::{globs_of, paths_field, sample_of};
use super::planner::{DraftAction, OwnFile, Planner};
use super::{new_rules, relink, sections};
use crate::edit::Splice;
use crate::instructions::Kind;
use crate::text::frontmatter;
use crate::text::markdown::Document;
use crate::trim::change::{Operation, TrimKind, line_end_of, with_line_ends};
use crate::trim::project::last_part;
use crate::trim::subject::{self, Names};

/// A rule is divided only if what stays at launch fits in this many new ones.
const MAX_RULES_AT_LAUNCH: usize = 2;

/// Offers `paths` to each rule at launch that is about some files only.
pub fn propose(planner: &mut Planner, names: &Names) {
    for source in planner.sources.clone() {
        let is_free = !planner.pinned.contains(&source.name)
            && planner.operations_on(&source.name).is_empty();
        if source.loaded.kind == Kind::Rule
            && source.is_at_launch()
            && source.is_handwritten()
            && is_free
            && let Some(draft) = draft(planner, &source, names)
        {
            planner.offer(draft);
        }
    }
}

fn draft(planner: &Planner, source: &OwnFile, names: &Names) -> Option<DraftAction> {
    let document = Document::parse(&source.text);
    let stem = last_part(&source.name).trim_end_matches(".md");
    let subject = subject::of_rule(names, &document, stem)?;
    let globs = globs_of(&subject.area, names)?;
    let mut why = format!("The rule loads in every session, but {}.", subject.evidence);
    let mut splices = vec![with_paths(&source.text, &globs)?];
    let mut operations = Vec::new();
    if !subject.staying.is_empty() {
        operations = keep_at_launch(planner, source, &document, &subject.staying)?;
        why += &format!(
            " What is needed before any file is touched goes to {}: {}.",
            operations[0].file(),
            sections::titles_of(&document, &subject.staying),
        );
        let cuts = subject.staying.into_iter().map(|bytes| Splice { bytes, text: String::new() });
        splices.extend(cuts);
    }
    operations
        .extend(splices.into_iter().map(|splice| Operation::Splice(source.name.clone(), splice)));
    Some(DraftAction {
        kind: TrimKind::Scope,
        file: source.name.clone(),
        why,
        operations,
        on_demand: Some((source.name.clone(), sample_of(&subject.area, names)?)),
    })
}

/// Puts some sections of a rule under its title in a new rule, which has no `paths`.
fn keep_at_launch(
    planner: &Planner,
    source: &OwnFile,
    document: &Document,
    staying: &[Range<usize>],
) -> Option<Vec<Operation>> {
    // The two halves would lose a link from one to the other.
    if sections::has_references(document, &(document.body_start..source.text.len())) {
        return None;
    }
    let mut text = String::new();
    if let Some(first) = document.sections().first()
        && first.span.start < subject::parts(document)[0].end
    {
        text = format!("{}{}", document.slice(&first.heading), line_end_of(&source.text).repeat(2));
    }
    text.extend(staying.iter().map(|part| document.slice(part)));
    let stem = format!("{}-always", last_part(&source.name).trim_end_matches(".md"));
    let text =
        relink::moved(&text, &planner.replayer.project.root, &source.name, ".claude/rules/new.md");
    new_rules::create(planner, &stem, "", &text).filter(|rules| rules.len() <= MAX_RULES_AT_LAUNCH)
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
