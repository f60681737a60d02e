//! One finding with the line that it is about.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::ui::term::printable;

/// A longer line is cut around its subject.
const WIDTH: usize = 110;
/// Only so many bytes on each side of the subject are laid out, or a line with many findings would
/// be laid out whole for each of them.
const REACH: usize = 600;

/// A finding as the terminal shows it, with the line that it is about.
pub fn render(project: &AuditedProject, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let name = format!("{} {}", finding.severity.symbol(), finding.severity.name());
    let title = level.with_name(name).primary_title(printable(&finding.message)).id(finding.rule);
    let path = printable(&finding.path);
    let group = match pieces(project, finding) {
        Some([before, subject, after]) => {
            let marked = AnnotationKind::Primary.span(before.len()..before.len() + subject.len());
            let line = Snippet::source([before, subject, after].concat()).line_start(finding.line);
            title.element(line.path(path).annotation(marked))
        }
        None => title.element(Origin::path(path)),
    };
    let label = if finding.edit.is_some() { "fix (--fix does it)" } else { "fix" };
    let fix = Level::HELP.with_name(label).message(printable(&finding.fix));
    Renderer::styled().term_width(WIDTH).render(&[group.element(fix)])
}

/// The finding's line, before, at and after its subject.
fn pieces(project: &AuditedProject, finding: &Finding) -> Option<[String; 3]> {
    let file = project.file_named(&finding.path)?;
    let span = finding.span.as_ref()?;
    let text = file.text();
    let line = file.document.lines.span(finding.line);
    let from = span.start.min(line.end);
    let to = span.end.min(line.end);
    let start = text.ceil_char_boundary(from.saturating_sub(REACH)).max(line.start);
    let end = text.floor_char_boundary(to + REACH).min(line.end);
    let parts = [start..from, from..to, to..end];
    Some(parts.map(|part| printable(&text[part].replace('\t', "    ")).into_owned()))
}
