//! HTML comments that switch rules off. The client strips them, so they cost no tokens.

use super::finding::Finding;
use super::project::Project;
use super::rules;

const MARK: &str = "inctx-ignore";

/// `<!-- inctx-ignore [RULE…] -->` covers its line or, alone on a line, the passage below it.
/// `<!-- inctx-ignore-file [RULE…] -->` covers the file.
pub fn is_suppressed(project: &Project, finding: &Finding) -> bool {
    let Some(file) = project.file_named(&finding.path) else { return false };
    let (text, document) = (file.text(), &file.document);
    text.match_indices(MARK).any(|(at, _)| {
        let Some(before) = text[..at].trim_end_matches(' ').strip_suffix("<!--") else {
            return false;
        };
        let Some((inside, _)) = text[at + MARK.len()..].split_once("-->") else { return false };
        let (whole_file, names) =
            inside.strip_prefix("-file").map_or((false, inside), |rest| (true, rest));
        let mut names = names.split([' ', ',', ':']).filter(|name| !name.is_empty()).peekable();
        if names.peek().is_some() && !names.any(|name| rules::is_named(finding.rule, name)) {
            return false;
        }
        let line = document.line_of(at);
        let is_alone = before[document.lines.span(line).start..].trim().is_empty();
        let below = document.passages.iter().find(|passage| passage.span.start > at);
        let last = match below {
            Some(below) if is_alone => document.line_of(below.span.end - 1),
            _ => line,
        };
        whole_file || (line..=last).contains(&finding.line)
    })
}
