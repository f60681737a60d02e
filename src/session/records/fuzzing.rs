//! Drives the catalog for the fuzz target `records`, with no tokenizer and no state folder.

use std::fs::File;

use super::{Catalog, Measured};
use crate::client::transcript::{Fact, Injected, Reader, RowFinder};
use crate::lifecycle::{Bundle, Hash};
use crate::sys::lines::Lines;

/// Checks each request of a transcript. What a record is said to carry must add up to the digest by
/// which it is compared, and a catalog must come back from a checkpoint as it was.
pub fn check_every_record(file: &File, end: u64) {
    let mut lines = Lines::new(file, 0, end).unwrap();
    let (mut reader, mut finder) = (Reader::new(false, 0), RowFinder::new(file));
    let mut catalog = Catalog::default();
    while let Some(line) = lines.next_line().unwrap() {
        let (mut facts, mut places) = (Vec::new(), Vec::new());
        reader.read(&line, &mut finder, &mut facts, &mut places).unwrap();
        let spans =
            places.iter().flat_map(|(place, count)| std::iter::repeat_n(place.span, *count));
        for (fact, span) in facts.into_iter().zip(spans) {
            match fact {
                Fact::Recorded(row) => catalog.note(row, span),
                Fact::Unreadable => catalog.note_gap(),
                Fact::Compaction { .. } => catalog.compact(span.offset),
                Fact::Injected(text) => {
                    catalog.announce(&text.wire, &measure(&text), text.is_message, span.offset)
                }
                Fact::Request { record: Some(id), .. } => {
                    catalog.begin_reply(span.offset);
                    check(&mut catalog, id, file);
                }
                _ => {}
            }
        }
    }
    let saved = postcard::to_stdvec(&catalog).unwrap();
    assert_eq!(
        postcard::to_stdvec(&postcard::from_bytes::<Catalog>(&saved).unwrap()).unwrap(),
        saved
    );
}

fn check(catalog: &mut Catalog, id: u64, file: &File) {
    let mut compare = |expected| {
        let verdict = catalog.check(id, Some(expected), 0, file, &mut |text| Ok(measure(&text)));
        verdict.ok().expect("the file can be read")?.difference
    };
    if let Some(carried) = compare(0) {
        let digest =
            carried.iter().fold(0, |sum: u64, text| sum.wrapping_add(text.content.digest()));
        assert_eq!(compare(digest), None);
    }
}

fn measure(text: &Injected) -> Measured {
    let hash = Hash(text.wire.first().map_or(1, |wire| wire.key));
    let bundle = Bundle { hash, tokens: text.rest.len() as u64, ..Bundle::default() };
    Measured {
        loads: Vec::new(),
        bundles: vec![(bundle, Vec::new())],
        has_names: !text.parts.is_empty(),
    }
}
