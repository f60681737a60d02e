//! Makes new rules of a text, each short enough for the audit.

use super::planner::Planner;
use crate::text::markdown::{BlockKind, Document};
use crate::text::prose::Words;
use crate::trim::change::{Operation, line_end_of, with_line_ends};
use crate::trim::subject;

/// The audit warns of a rule with more lines than this.
const MAX_RULE_LINES: usize = 50;
/// A text that needs more rules than this is better left whole.
const MAX_RULES: usize = 4;

/// The operations that create them. The first is called `stem`, and has the text's title. Each
/// later one begins with a subsection, and is called after it too.
pub fn create(
    planner: &Planner,
    stem: &str,
    frontmatter: &str,
    text: &str,
) -> Option<Vec<Operation>> {
    let mut bodies: Vec<String> = Vec::new();
    for piece in pieces(planner, text)? {
        match bodies.last_mut() {
            Some(last) if planner.size_of(&format!("{last}{piece}")) <= MAX_RULE_LINES => {
                last.push_str(&piece);
            }
            _ => bodies.push(piece),
        }
    }
    if bodies.len() > MAX_RULES {
        return None;
    }
    let mut operations: Vec<Operation> = Vec::new();
    for body in bodies {
        let mut own_stem = stem.to_owned();
        if !operations.is_empty()
            && let Some(ending) = stem_of(&body)
            && !stem.ends_with(&ending)
        {
            own_stem = format!("{stem}-{ending}");
        }
        let numbered = (2..10).map(|number| format!("{own_stem}-{number}"));
        let stems = [own_stem.clone()].into_iter().chain(numbered);
        let name = stems.map(|stem| format!(".claude/rules/{stem}.md")).find(|name| {
            planner.is_free(name)
                && planner.operations_on(name).is_empty()
                && operations.iter().all(|earlier| earlier.file() != name)
        })?;
        let whole = format!("{frontmatter}{}\n", body.trim_end_matches(['\r', '\n']));
        operations.push(Operation::Create(name, with_line_ends(&whole, line_end_of(text))));
    }
    Some(operations)
}

/// A file's name from the first words of a text's heading, if they are plain enough.
pub fn stem_of(text: &str) -> Option<String> {
    let heading = text.lines().next()?.split(['(', '—', ':']).next()?.replace('/', " ");
    let heading = heading.trim_start_matches(|c: char| c.is_ascii_digit() || "#. ".contains(c));
    let words = Words::new(heading).without(&["_", "(", "→", "bad"]).first(3);
    let stem = words.as_str().replace(' ', "-");
    if stem.is_empty() || !stem.is_ascii() { None } else { Some(stem) }
}

/// A text cut at its headings, as far as it must be. It is `None` if a piece is still too long.
fn pieces(planner: &Planner, text: &str) -> Option<Vec<String>> {
    if planner.size_of(text) <= MAX_RULE_LINES {
        return Some(vec![text.to_owned()]);
    }
    let parts = subject::parts(&Document::parse(text));
    if parts.len() == 1 {
        return halves(planner, text);
    }
    let mut found = Vec::new();
    for part in parts {
        found.extend(pieces(planner, &text[part])?);
    }
    // A heading with nothing under it must not end a rule.
    if found[0].trim().lines().count() == 1 {
        let heading = found.remove(0);
        found[0].insert_str(0, &heading);
    }
    if planner.size_of(&found[0]) <= MAX_RULE_LINES { Some(found) } else { None }
}

/// A section without subsections, cut before the paragraph or item that is nearest to its middle.
/// Both halves have its heading.
fn halves(planner: &Planner, text: &str) -> Option<Vec<String>> {
    let document = Document::parse(text);
    let heading = document.slice(&document.sections().first()?.heading);
    let openers = document.blocks.iter().skip(2).filter(|block| match block.parent {
        None => block.kind == BlockKind::Paragraph,
        Some(list) => block.kind == BlockKind::Item && document.blocks[list].parent.is_none(),
    });
    let starts = openers.map(|block| document.lines.span(document.line_of(block.span.start)).start);
    let cut = starts.min_by_key(|at| at.abs_diff(text.len() / 2))?;
    let second = format!("{heading}{}{}", line_end_of(text).repeat(2), &text[cut..]);
    if planner.size_of(&text[..cut]).max(planner.size_of(&second)) > MAX_RULE_LINES {
        return None;
    }
    Some(vec![text[..cut].to_owned(), second])
}
