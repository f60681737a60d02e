//! Brings up to the root what loads in nearly every session and keeps being dropped.

use std::collections::{BTreeMap, BTreeSet};

use super::planner::{DraftAction, OwnFile, Planner};
use super::relink;
use crate::edit::Splice;
use crate::instructions::{Governs, Kind, Tree};
use crate::text::frontmatter;
use crate::trim::change::{NewTexts, Operation, TrimKind};
use crate::trim::project::folder_of;
use crate::trim::replay::Replayer;

/// The audit warns when more lines than this load at once in one folder.
const MAX_LOADED_LINES: usize = 200;

/// Offers to load at launch each file that most sessions load and then drop.
pub fn propose(planner: &mut Planner) {
    for source in planner.sources.clone() {
        let Some(bill) = planner.now.bill_of(&source.loaded.path) else { continue };
        if source.is_at_launch()
            || !planner.belongs_at_launch(bill)
            || !planner.operations_on(&source.name).is_empty()
        {
            continue;
        }
        let operation = match (&source.loaded.governs, source.loaded.kind) {
            (Governs::Globs { base, .. }, Kind::Rule) if *base == planner.replayer.project.root => {
                without_paths(&source.text)
                    .map(|splice| Operation::Splice(source.name.clone(), splice))
            }
            (Governs::Folder(_), Kind::ClaudeMd) => import_from_root(planner, &source),
            _ => None,
        };
        let Some(operation) = operation.filter(|operation| has_room(planner, operation)) else {
            continue;
        };
        let why = format!(
            "It loaded in {} of {} sessions, and a compaction dropped it in {} of them. A launch file is sent again.",
            bill.sessions,
            planner.replayer.past.sessions.len(),
            bill.sessions_dropped,
        );
        let kind = TrimKind::Promote;
        planner.offer(DraftAction {
            kind,
            file: source.name,
            why,
            operations: vec![operation],
            on_demand: None,
        });
    }
}

/// An import keeps the text beside its code, and under a path that says which folder it is about.
fn import_from_root(planner: &Planner, source: &OwnFile) -> Option<Operation> {
    let root_file = planner
        .sources
        .iter()
        .find(|file| file.is_at_launch() && file.loaded.kind == Kind::ClaudeMd)?;
    let path = relink::rebased(&source.name, "", folder_of(&root_file.name)).replace(' ', "\\ ");
    let prefix = if path.starts_with(|c: char| c.is_ascii()) { "@" } else { "@./" };
    let import = Operation::Append(root_file.name.clone(), format!("{prefix}{path}"));
    if root_file.is_handwritten() { Some(import) } else { None }
}

/// Takes out the `paths` field, and the whole frontmatter if it has no other.
fn without_paths(text: &str) -> Option<Splice> {
    let found = frontmatter::as_written(text)?;
    let mut field = None;
    let mut offset = found.yaml.start;
    for line in text[found.yaml.clone()].split_inclusive('\n') {
        let is_continuation = line.starts_with([' ', '\t', '-']);
        match &mut field {
            None if line.starts_with("paths:") => field = Some(offset..offset + line.len()),
            Some(field) if is_continuation => field.end += line.len(),
            Some(_) => break,
            None => {}
        }
        offset += line.len();
    }
    let mut bytes = field?;
    if text[bytes.clone()].trim() == text[found.yaml].trim() {
        bytes = 0..text.len() - text[found.body_start..].trim_start_matches(['\r', '\n']).len();
    }
    Some(Splice { bytes, text: String::new() })
}

/// Whether no folder would pass the audit's limit because of this and the earlier promotions.
fn has_room(planner: &Planner, operation: &Operation) -> bool {
    let earlier = planner.actions.iter().filter(|action| action.effect.kind == TrimKind::Promote);
    let operations: Vec<_> =
        earlier.flat_map(|action| &action.effect.operations).chain([operation]).collect();
    let after = NewTexts::of(&planner.originals, &operations, &[]).tree(planner.replayer.project);
    most_lines(planner, &after) <= MAX_LOADED_LINES
        || most_lines(planner, &Tree::default()) > MAX_LOADED_LINES
}

/// The most lines of the project's own that load at once for the files of one folder.
fn most_lines(planner: &Planner, tree: &Tree) -> usize {
    let project = planner.replayer.project;
    let loader = Replayer::loader(&project.root, tree);
    let paths: Vec<_> = project.files().iter().map(|name| project.root.join(name)).collect();
    let touches = loader.touch_each(&paths);
    let mut by_folder: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (name, loads) in project.files().iter().zip(&touches.by_path) {
        by_folder.entry(folder_of(name)).or_default().extend(loads.iter().map(|load| load.file));
    }
    let on_demand = by_folder
        .values()
        .map(|files| files.iter().map(|at| touches.files[*at].lines).sum::<usize>());
    let launch =
        loader.launch().files.into_iter().filter(|file| file.path.starts_with(&project.root));
    launch.map(|file| file.lines).sum::<usize>() + on_demand.max().unwrap_or(0)
}
