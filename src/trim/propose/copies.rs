//! Takes a section out of a launch file where a file on demand already has all of its text.
//!
//! Whoever made that copy has said which files the text is about.

use std::collections::HashSet;

use super::destination::sample_of;
use super::planner::{DraftAction, OwnFile, Planner};
use super::sections::is_loose;
use crate::edit::Splice;
use crate::instructions::Governs;
use crate::text::markdown::{Document, Section};
use crate::trim::change::{Operation, TrimKind};
use crate::trim::subject::{self, Area, Names};

/// A shorter section may be a reminder that is meant to be in both places.
const MIN_TOKENS: u64 = 100;

/// Offers to remove each section of a launch file that a file on demand holds too.
pub fn propose(planner: &mut Planner, names: &Names) {
    let mut sources = planner.sources.clone();
    sources.retain(|file| file.is_at_launch() && file.is_instructions() && file.is_handwritten());
    for source in sources {
        let document = Document::parse(&source.text);
        let mut settled_to = 0;
        for section in document.sections() {
            if section.span.start < settled_to || section.level == 1 {
                continue;
            }
            if subject::is_binding_heading(document.slice(&section.heading)) {
                settled_to = section.span.end;
            } else if let Some((draft, holder)) =
                draft(planner, names, &source, &document, &section)
                && planner.offer(draft)
            {
                planner.pinned.insert(holder);
                settled_to = section.span.end;
            }
        }
    }
}

/// The draft, and the file that keeps the text.
fn draft(
    planner: &Planner,
    names: &Names,
    source: &OwnFile,
    document: &Document,
    section: &Section,
) -> Option<(DraftAction, String)> {
    let text = document.slice(&section.span);
    let measure = planner.replayer.measure(text);
    if measure.tokens < MIN_TOKENS {
        return None;
    }
    let holder = planner.sources.iter().find(|other| {
        let theirs = planner.replayer.measure(&other.loaded.text);
        let keys: HashSet<_> = theirs.paragraphs.iter().map(|paragraph| paragraph.key).collect();
        !other.is_at_launch()
            && (other.is_for_all_agents() || !source.is_for_all_agents())
            && measure.paragraphs.iter().all(|paragraph| keys.contains(&paragraph.key))
    })?;
    let project = planner.replayer.project;
    let area = match &holder.loaded.governs {
        Governs::Folder(folder) => Area::Folder(project.name_of(folder)?),
        Governs::Globs { base, globs } if *base == project.root => {
            Area::Kind { name: String::new(), globs: globs.clone() }
        }
        _ => return None,
    };
    let title = document.slice(&section.heading).lines().next()?.trim_matches(['#', ' ']);
    if !is_loose(planner, source, document, section)
        || subject::is_needed_first(names, &Document::parse(text), title, &area)
    {
        return None;
    }
    let cut = Splice { bytes: section.span.clone(), text: String::new() };
    let draft = DraftAction {
        kind: TrimKind::Move,
        file: source.name.clone(),
        why: format!("All of \"{title}\" is in {} too, which loads for its files.", holder.name),
        operations: vec![Operation::Splice(source.name.clone(), cut)],
        on_demand: Some((holder.name.clone(), sample_of(&area, names)?)),
    };
    Some((draft, holder.name.clone()))
}
