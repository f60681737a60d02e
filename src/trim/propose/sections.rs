//! Moves a section that is about one folder or one kind of file to where it loads on demand.

use std::collections::HashMap;

use super::bench::{Bench, Draft, Source};
use super::destination::{Destination, sample_of};
use super::relink;
use crate::edit::Splice;
use crate::instructions::Kind;
use crate::text::markdown::{Document, Section};
use crate::trim::change::{ActionKind, Operation};
use crate::trim::paragraphs::is_distinctive;
use crate::trim::subject::{self, Area, Names};

/// The client puts a heading of about half this many tokens before each file.
const MIN_TOKENS: u64 = 50;

pub fn propose(bench: &mut Bench, names: &Names) {
    let mut copies: HashMap<u64, usize> = HashMap::new();
    for source in &bench.sources {
        let measure = bench.stage.measure(&source.loaded.text);
        let mut keys: Vec<_> = measure.paragraphs.iter().map(|paragraph| paragraph.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().for_each(|key| *copies.entry(key).or_default() += 1);
    }
    for source in bench.sources.clone() {
        // Any other import is a document that people read by itself.
        let is_instructions = source.loaded.kind != Kind::Import
            || source.is_for_all_agents()
            || source.name.ends_with("CLAUDE.md");
        let is_scoped = bench
            .actions
            .iter()
            .any(|own| own.file == source.name && own.effect.kind == ActionKind::Scope);
        if source.is_at_launch() && is_instructions && !is_scoped && source.is_handwritten() {
            move_out_of(bench, names, &source, &copies);
        }
    }
}

/// Tries each section, and the sections in it only if it stays. `copies` counts each paragraph's files.
fn move_out_of(bench: &mut Bench, names: &Names, source: &Source, copies: &HashMap<u64, usize>) {
    let document = Document::parse(&source.text);
    let mut settled_to = 0;
    for section in document.sections() {
        let is_whole_file =
            source.text[document.body_start..].trim() == document.slice(&section.span).trim();
        if section.span.start < settled_to || is_whole_file {
            continue;
        }
        if subject::is_binding_heading(document.slice(&section.heading)) {
            settled_to = section.span.end;
            continue;
        }
        let measure = bench.stage.measure(document.slice(&section.span));
        // Another file's copy may be about to go, on the strength of this one.
        let is_repeated = measure.paragraphs.iter().any(|paragraph| {
            is_distinctive(&paragraph.text)
                && copies.get(&paragraph.key).is_some_and(|files| *files > 1)
        });
        if measure.tokens >= MIN_TOKENS
            && !is_repeated
            && is_loose(bench, source, &document, &section)
            && let Some(draft) = draft(bench, names, source, &document, &section)
            && bench.offer(draft)
        {
            settled_to = section.span.end;
        }
    }
}

fn draft(
    bench: &Bench,
    names: &Names,
    source: &Source,
    document: &Document,
    section: &Section,
) -> Option<Draft> {
    let text = document.slice(&section.span);
    let title = document.slice(&section.heading).lines().next()?.trim_matches(['#', ' ']);
    let subject = subject::of(names, &Document::parse(text), title)?;
    // A part of a chapter or of a rule takes its meaning from that, unless its title gives it a place.
    let is_part = section.level > 2 || source.loaded.kind == Kind::Rule;
    if is_part && !(subject.is_titled && matches!(subject.area, Area::Folder(_))) {
        return None;
    }
    let destination = Destination::find(bench, names, source, &subject.area, text)?;
    let root = &bench.stage.project.root;
    let mut operations =
        destination.take(&relink::moved(text, root, &source.name, &destination.name));
    let cut = Splice { bytes: section.span.clone(), text: String::new() };
    operations.push(Operation::Splice(source.name.clone(), cut));
    Some(Draft {
        kind: ActionKind::Move,
        file: source.name.clone(),
        why: format!("\"{title}\" goes to {}: {}.", destination.name, subject.evidence),
        operations,
        on_demand: Some((destination.name, sample_of(&subject.area, names)?)),
    })
}

/// Whether nothing ties a section to its file: no link within the file, no tool and no other action.
fn is_loose(bench: &Bench, source: &Source, document: &Document, section: &Section) -> bool {
    let text = document.slice(&section.span);
    let title = document.slice(&section.heading).trim_matches(['#', ' ']).to_lowercase();
    let anchor =
        title.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-");
    let is_linked = bench.sources.iter().any(|own| own.text.contains(&format!("#{anchor})")));
    let has_references =
        ["](#", "][", "]: ", "<!--", "href=", "src="].iter().any(|mark| text.contains(mark));
    let points_nearby = ["see above", "see below", "section above", "section below"]
        .iter()
        .any(|phrase| text.to_lowercase().contains(phrase));
    // A tool rewrites whatever stands between its two comments.
    let last_comment = source.text[..section.span.start]
        .rsplit_once("<!--")
        .and_then(|(_, rest)| rest.split("-->").next());
    let is_managed = last_comment.is_some_and(|comment| {
        ["begin", "start"].iter().any(|word| comment.to_lowercase().contains(word))
    });
    let is_taken = bench.operations_on(&source.name).iter().any(|operation| match operation {
        Operation::Splice(_, splice) => {
            splice.bytes.start < section.span.end && section.span.start < splice.bytes.end
        }
        _ => true,
    });
    !(is_linked || has_references || points_nearby || is_managed || is_taken)
}
