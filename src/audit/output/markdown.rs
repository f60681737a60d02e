//! `--format markdown`: a comment on a pull request, or the summary of a job.

use std::io::{self, Write};

use super::summary;
use crate::audit::assessment::Audit;
use crate::ui::term::{plural, printable, shorten};

/// GitHub takes 65,536 characters in a comment, which these two limits stay under.
const MOST_FINDINGS: usize = 40;
const WIDEST_TEXT: usize = 300;

/// Writes the audit as Markdown, for a comment or a job summary.
pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "## inctx audit\n")?;
    for (label, text) in summary::lines(audit) {
        writeln!(out, "- **{label}:** {}", inline(&text))?;
    }
    let score = audit.score();
    writeln!(out, "- **Score:** {} / 100, {}", score.points, summary::losses(audit))?;
    let count = audit.new_findings().count();
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "\n| Severity | Where | Finding | Fix |\n|---|---|---|---|")?;
    for finding in audit.new_findings().take(MOST_FINDINGS) {
        let place = format!("{}:{}", audit.project.path_from_root(&finding.path), finding.line);
        writeln!(
            out,
            "| {} | {} | {} (`{}`) | {} |",
            finding.severity.name(),
            code(&shortened(&place.replace('`', "'"))),
            inline(&finding.message),
            finding.rule,
            inline(&finding.fix),
        )?;
    }
    if count > MOST_FINDINGS {
        writeln!(out, "\n`inctx audit` lists {}.", plural(count - MOST_FINDINGS, "more finding"))?;
    }
    Ok(())
}

fn shortened(text: &str) -> String {
    shorten(&printable(text), WIDEST_TEXT, "…")
}

/// A message as Markdown. What it has in backticks stays code, and nothing of the audited files can
/// become a link, an image, a tag or a mention of somebody.
fn inline(message: &str) -> String {
    let message = shortened(message);
    let parts: Vec<_> = message.split('`').collect();
    let mut markdown = String::new();
    for (at, part) in parts.iter().enumerate() {
        let is_in_backticks = at % 2 == 1 && at + 1 < parts.len() && !part.is_empty();
        if !is_in_backticks {
            markdown += &escaped(part);
            continue;
        }
        // Two code spans that touch would run into one another.
        if markdown.ends_with('`') {
            markdown.push(' ');
        }
        markdown += &code(part);
    }
    markdown
}

/// A code span for a table, where a `|` would end the cell and a backslash could undo its escape.
fn code(text: &str) -> String {
    format!("`{}`", text.replace("\\|", "\\ |").replace('|', "\\|"))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for word in text.split_inclusive(' ') {
        // GitHub links a bare address, `@name` and `#12` even if they are escaped, but not in code.
        if ["@", "#", "://", "www."].iter().any(|mark| word.contains(mark)) {
            escaped += &format!(" {} ", code(word.trim_end()));
            continue;
        }
        for c in word.chars() {
            if "\\*_[]<>|&~$".contains(c) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
    }
    escaped
}
