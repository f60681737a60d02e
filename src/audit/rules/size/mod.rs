//! Long instructions cost tokens on every request, and are followed less well.
//! Lines are counted as the client sends them: without frontmatter and comments.

pub mod loaded;
pub mod module;
pub mod root;
pub mod rule;

use super::{File, Finding, Severity};
use crate::audit::settings::Limit;

/// The severity of so many lines, and the limit that they pass.
fn over(lines: usize, limit: Limit) -> Option<(Severity, usize)> {
    [(Severity::Error, limit.error), (Severity::Warning, limit.warning)]
        .into_iter()
        .find(|(_, most)| lines > *most)
}

fn too_long<'a>(files: impl Iterator<Item = &'a File>, limit: Limit, fix: &str) -> Vec<Finding> {
    let finding = |file: &File| {
        let (severity, most) = over(file.lines(), limit)?;
        let message =
            format!("`{}` has {} lines, over the limit of {most}", file.path, file.lines());
        Some(Finding::about(&file.path, severity, message, fix))
    };
    files.filter_map(finding).collect()
}
