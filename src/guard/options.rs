//! The `[guard]` table of the configuration.

use std::path::Path;

use serde::Deserialize;

use crate::config::Config;
use crate::instructions::{Coverage, Instruction};

/// What the user can set about the guard.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardOptions {
    /// The most tokens sent between two compactions.
    pub max_tokens: u64,
    /// A dropped file is sent again only if it was used within this many turns.
    pub recent_turns: u32,
    /// Whether a blind Edit or Write is refused once.
    pub hold_edits: bool,
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Default for GuardOptions {
    fn default() -> Self {
        Self {
            max_tokens: 20_000,
            recent_turns: 10,
            hold_edits: false,
            include: Vec::new(),
            exclude: Vec::new(),
        }
    }
}

impl GuardOptions {
    /// Reads the table. A key that is missing has its default.
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        config.get("guard")
    }

    /// Whether the path filters allow this file, and each file through which it is imported.
    pub(super) fn allow_with_importers(&self, file: &Instruction, project: &Path) -> bool {
        self.allow(&file.path, project)
            && file.imported_by.iter().all(|site| self.allow(&site.file, project))
    }

    /// Whether the path filters let the guard act on this instruction file. Patterns start from the
    /// project, or from the root for a file outside it.
    pub(super) fn allow(&self, file: &Path, project: &Path) -> bool {
        let base = if file.starts_with(project) { Some(project) } else { file.ancestors().last() };
        let (base, file) = (base.unwrap_or(project).to_string_lossy(), file.to_string_lossy());
        let matches =
            |globs: &[String]| !globs.is_empty() && Coverage::default().covers(&base, globs, &file);
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}
