//! Moves a section that is about one folder or one kind of file to where it loads on demand.

use std::collections::HashMap;
use std::ops::Range;

use super::destination::{self, sample_of};
use super::planner::{DraftAction, OwnFile, Planner};
use crate::edit::Splice;
use crate::instructions::Kind;
use crate::text::markdown::{BlockKind, Document, Section};
use crate::trim::change::{Operation, TrimKind};
use crate::trim::paragraphs::is_distinctive;
use crate::trim::subject::{self, Area, Names, TextSubject};

/// The client puts a heading of about half this many tokens before each file.
const MIN_TOKENS: u64 = 50;

/// Offers to move each section of a launch file that is about some files only.
pub fn propose(planner: &mut Planner, names: &Names) {
    let mut copies: HashMap<u64, usize> = HashMap::new();
    for source in &planner.sources {
        let measure = planner.replayer.measure(&source.loaded.text);
        let mut keys: Vec<_> = measure.paragraphs.iter().map(|paragraph| paragraph.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().for_each(|key| *copies.entry(key).or_default() += 1);
    }
    for source in planner.sources.clone() {
        let is_scoped = planner
            .actions
            .iter()
            .any(|action| action.file == source.name && action.effect.kind == TrimKind::Scope);
        if source.is_at_launch()
            && source.is_instructions()
            && !is_scoped
            && source.is_handwritten()
        {
            move_out_of(planner, names, &source, &copies);
        }
    }
}

/// Tries each section, and the sections in it only if it stays. `copies` counts each paragraph's files.
fn move_out_of(
    planner: &mut Planner,
    names: &Names,
    source: &OwnFile,
    copies: &HashMap<u64, usize>,
) {
    let document = Document::parse(&source.text);
    let min_tokens = planner.worthwhile_tokens().max(MIN_TOKENS);
    let mut settled_to = 0;
    for section in document.sections() {
        let is_whole_file =
            source.text[document.body_start..].trim() == document.slice(&section.span).trim();
        // The title of a root file is the project's name, which says nothing about its sections.
        if section.span.start < settled_to || is_whole_file && source.loaded.kind != Kind::Rule {
            continue;
        }
        if subject::is_binding_heading(document.slice(&section.heading)) {
            settled_to = section.span.end;
            continue;
        }
        let measure = planner.replayer.measure(document.slice(&section.span));
        // Another file's copy may be about to go, on the strength of this one.
        let is_repeated = measure.paragraphs.iter().any(|paragraph| {
            is_distinctive(&paragraph.text)
                && copies.get(&paragraph.key).is_some_and(|files| *files > 1)
        });
        if measure.tokens >= min_tokens
            && !is_whole_file
            && !is_repeated
            && is_loose(planner, source, &document, &section)
            && let Some(draft) = draft(planner, names, source, &document, &section)
            && planner.offer(draft)
        {
            settled_to = section.span.end;
        }
    }
}

fn draft(
    planner: &Planner,
    names: &Names,
    source: &OwnFile,
    document: &Document,
    section: &Section,
) -> Option<DraftAction> {
    let text = document.slice(&section.span);
    let title = document.slice(&section.heading).lines().next()?.trim_matches(['#', ' ']);
    let alone = Document::parse(text);
    let subject = subject::of_section(names, &alone, title)?;
    if !stands_alone(source, document, section, &subject) {
        return None;
    }
    let mut leaving = subject::parts(&alone);
    leaving.retain(|part| !subject.staying.contains(part));
    let moved: String = leaving.iter().map(|part| alone.slice(part)).collect();
    let mut operations = destination::place(planner, names, source, &subject.area, &moved)?;
    let holder = operations[0].file().to_owned();
    let mut why = format!("\"{title}\" goes to {holder}: {}.", subject.evidence);
    if !subject.staying.is_empty() {
        why += &format!(
            " What is needed before any file is touched stays: {}.",
            titles_of(&alone, &subject.staying)
        );
        // The title is needed in both places.
        leaving[0].start = alone.lines.span(alone.line_of(alone.blocks.get(1)?.span.start)).start;
    }
    for part in leaving.into_iter().filter(|part| !part.is_empty()) {
        let bytes = section.span.start + part.start..section.span.start + part.end;
        operations
            .push(Operation::Splice(source.name.clone(), Splice { bytes, text: String::new() }));
    }
    Some(DraftAction {
        kind: TrimKind::Move,
        file: source.name.clone(),
        why,
        operations,
        on_demand: Some((holder, sample_of(&subject.area, names)?)),
    })
}

/// Whether a section would mean the same, and leave no gap, away from the text around it.
fn stands_alone(
    source: &OwnFile,
    document: &Document,
    section: &Section,
    subject: &TextSubject,
) -> bool {
    let is_in_rule = source.loaded.kind == Kind::Rule;
    if !subject.is_titled {
        return section.level <= 2 && !is_in_rule;
    }
    let is_folder = matches!(subject.area, Area::Folder(_));
    // A rule has one topic, which can only be divided by language or by folder.
    if is_in_rule && !is_folder && !subject.is_language {
        return false;
    }
    // A folder in brackets only says where the title's subject lies.
    if is_folder && !document.slice(&section.heading).contains(['(', '（']) {
        return true;
    }
    // The "CSS" of one feature belongs with the rest of that feature.
    let sections = document.sections();
    let chapter = sections.iter().rfind(|outer| {
        (2..section.level).contains(&outer.level) && outer.span.contains(&section.span.start)
    });
    chapter.is_none_or(|chapter| subject::is_collection(document.slice(&chapter.heading)))
}

/// The titles of some sections, quoted in a list.
pub fn titles_of(document: &Document, sections: &[Range<usize>]) -> String {
    let headings = sections.iter().filter_map(|span| document.slice(span).lines().next());
    let titles = headings.map(|heading| format!("\"{}\"", heading.trim_matches(['#', ' '])));
    titles.collect::<Vec<_>>().join(", ")
}

/// Whether the prose in a span has a comment, or a link that would not work in another file.
pub fn has_references(document: &Document, span: &Range<usize>) -> bool {
    let blocks = document.blocks.iter().filter(|block| block.kind == BlockKind::Code);
    let code: Vec<_> = blocks.map(|block| &block.span).chain(&document.code_spans).collect();
    ["](#", "][", "]: ", "<!--", "href=", "src="].iter().any(|mark| {
        let mut found = document.slice(span).match_indices(mark);
        found.any(|(at, _)| !code.iter().any(|code_span| code_span.contains(&(span.start + at))))
    })
}

/// Whether nothing ties a section to its file: no link within the file, no tool and no other action.
pub fn is_loose(
    planner: &Planner,
    source: &OwnFile,
    document: &Document,
    section: &Section,
) -> bool {
    let text = document.slice(&section.span);
    let title = document.slice(&section.heading).trim_matches(['#', ' ']).to_lowercase();
    let anchor =
        title.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-");
    let pointers = [format!("#{anchor})"), format!("\"{title}\""), format!("{title} section")];
    let is_linked = planner.sources.iter().any(|file| {
        let text = file.text.to_lowercase();
        pointers.iter().any(|pointer| text.contains(pointer))
    });
    let has_references = has_references(document, &section.span);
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
    let is_taken = planner.operations_on(&source.name).iter().any(|operation| match operation {
        Operation::Splice(_, splice) => {
            splice.bytes.start < section.span.end && section.span.start < splice.bytes.end
        }
        _ => true,
    });
    !(is_linked || has_references || points_nearby || is_managed || is_taken)
}
