//! Files and folders that a text names and the repository lacks.

use std::collections::{HashMap, HashSet};

use super::contradiction::Contradiction;
use super::mention::{Mention, Spelling};
use super::missing_path::MissingPath;
use super::named_paths::{self, NamedPath};
use super::resolve::Resolver;
use super::shell_commands::NamedCommand;
use super::{empty_folders, wrong_dots};
use crate::text::markdown::{Document, Passage};

/// The missing paths of a text. `drawings` are the passages that hold a drawn tree.
pub fn check(
    document: &Document,
    resolver: &Resolver,
    commands: &[NamedCommand],
    drawings: &HashSet<usize>,
) -> Vec<Contradiction> {
    let mut named = named_paths::in_text(document);
    named.extend(named_paths::in_commands(document, commands, resolver));
    named.retain(|named| !drawings.contains(&named.passage));

    // For each list and table, this is how many of its entries are there, less how many are not.
    let mut balance: HashMap<usize, isize> = HashMap::new();
    let mut missing = Vec::new();
    let mut found = Vec::new();
    for named in &named {
        let is_present = resolver.with_first_base(named.cwd.as_deref()).is_present(&named.mention);
        if let Some(listing) = listing_of(document, named) {
            *balance.entry(listing).or_default() += if is_present { 1 } else { -1 };
        }
        if let Some(contradiction) = wrong_dots::check(document, named, resolver) {
            found.push(contradiction);
        } else if !is_present {
            missing.push(named);
        }
    }

    let empty_by_design = empty_folders::among(document, &missing);
    missing.retain(|named| !empty_by_design.contains(named.mention.path));

    for named in missing {
        let passage = &document.passages[named.passage];
        let introduced = introduced_folder(document, passage, resolver);
        let listing = listing_of(document, named);
        let case = MissingPath {
            document,
            named,
            resolver: resolver
                .with_first_base(introduced.as_deref())
                .with_first_base(named.cwd.as_deref()),
            sentence: document.around(passage, &document.span_of(named.mention.written)),
            heads_an_entry: listing.is_some(),
            is_among_real_paths: listing.is_some_and(|listing| balance[&listing] > 0),
        };
        found.extend(case.contradiction());
    }
    found
}

/// The list or table whose entry starts with this mention.
fn listing_of(document: &Document, named: &NamedPath) -> Option<usize> {
    let passage = &document.passages[named.passage];
    let start = document.span_of(named.mention.written).start;
    let before = document.text.get(passage.span.start..start)?;
    if before.chars().all(|c| "`*[ ".contains(c)) { passage.group } else { None }
}

/// The folder that the passage's introduction or heading names.
fn introduced_folder(
    document: &Document,
    passage: &Passage,
    resolver: &Resolver,
) -> Option<String> {
    document
        .introductions(passage)
        .flat_map(|introduction| introduction.pieces.iter().rev())
        .filter_map(|piece| Mention::parse(document.slice(&piece.span)))
        .filter(|mention| mention.shape != Spelling::File)
        .find_map(|mention| resolver.find(mention.path))
}
