//! Compares sizes with their limits.

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::limits::Limit;

/// The severity of so many lines, and the limit that they pass.
pub fn over(lines: usize, limit: Limit) -> Option<(Severity, usize)> {
    [(Severity::Error, limit.error), (Severity::Warning, limit.warning)]
        .into_iter()
        .find(|(_, most)| lines > *most)
}

pub fn too_long<'a>(
    files: impl Iterator<Item = &'a AuditedFile>,
    limit: Limit,
    fix: &str,
) -> Vec<Finding> {
    let finding = |file: &AuditedFile| {
        let (severity, most) = over(file.lines(), limit)?;
        let message =
            format!("`{}` has {} lines, over the limit of {most}", file.path, file.lines());
        Some(Finding::about(&file.path, severity, message, fix))
    };
    files.filter_map(finding).collect()
}
