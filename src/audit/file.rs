//! One instruction file, as the rules see it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;

use crate::claims::{Contradiction, parent_of};
use crate::cost::tokens;
use crate::instructions::frontmatter::Frontmatter;
use crate::instructions::imports::Import;
use crate::instructions::{Governs, Instruction, Kind, Scope};
use crate::text::markdown::{Document, Passage, PassageKind};

/// What lies in a subfolder of one of these describes some other project.
#[rustfmt::skip]
const SAMPLE_FOLDERS: &[&str] = &[
    "archive", "vendor", "third_party", "fixtures", "__fixtures__", "testdata", "templates",
    "template", "output", "__snapshots__",
];

/// The part that a file plays in what the client loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// In a folder above the audited one.
    Parent,
    Root,
    Local,
    Module,
    Rule,
    Import,
}

impl Level {
    pub fn of(loaded: &Instruction, dir: &Path) -> Self {
        match loaded.kind {
            Kind::Import => Self::Import,
            Kind::Rule => Self::Rule,
            _ if loaded.scope == Scope::Local => Self::Local,
            _ if loaded.governs != Governs::Everything => Self::Module,
            _ if loaded.found_as.starts_with(dir) => Self::Root,
            _ => Self::Parent,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Parent => "parent",
            Self::Root => "root",
            Self::Local => "local",
            Self::Module => "module",
            Self::Rule => "rule",
            Self::Import => "import",
        }
    }
}

pub struct AuditedFile {
    pub loaded: Instruction,
    /// From the audited folder.
    pub path: String,
    pub level: Level,
    /// The level whose job it does: an `AGENTS.md` that a `CLAUDE.md` imports does that one's.
    pub role: Level,
    /// The folder that it speaks of, from the repository's root. None above the root.
    pub folder: Option<String>,
    /// The whole file with its secrets masked, byte for byte, so that no rule can leak one.
    pub document: Document,
    /// Where the secrets were, and of what kind.
    pub secrets: Vec<(Range<usize>, &'static str)>,
    pub frontmatter: Frontmatter,
    pub imports: Vec<Import>,
    pub(super) contradictions: OnceLock<Vec<Contradiction>>,
    pub(super) tokens: OnceLock<u64>,
}

impl AuditedFile {
    pub fn real(&self) -> &PathBuf {
        &self.loaded.path
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// The lines that the client sends: no frontmatter, no comments, no blank ends.
    pub fn lines(&self) -> usize {
        self.loaded.lines
    }

    pub fn tokens(&self) -> u64 {
        *self.tokens.get_or_init(|| tokens::count_cached(&self.loaded.text))
    }

    /// Whether it is test data, a template or a copy, which describes some other project.
    pub fn is_sample(&self) -> bool {
        let folder = parent_of(&self.path);
        matches!(self.loaded.governs, Governs::Folder(_) | Governs::Globs { .. })
            && !self.path.starts_with('.')
            && parent_of(folder).split('/').any(|name| SAMPLE_FOLDERS.contains(&name))
    }

    /// The paragraphs, list items and table rows.
    pub fn prose(&self) -> impl Iterator<Item = &Passage> {
        self.document.prose_passages().filter(|passage| passage.kind != PassageKind::Heading)
    }

    pub fn headings(&self) -> impl Iterator<Item = &Passage> {
        self.document.passages.iter().filter(|passage| passage.kind == PassageKind::Heading)
    }

    /// The bytes of `part` on a line, or else of the whole line.
    pub fn find_on_line(&self, line: usize, part: &str) -> Range<usize> {
        let whole = self.document.lines.span(line);
        let found = self.text()[whole.clone()].find(part).map(|at| whole.start + at);
        found.map_or(whole, |start| start..start + part.len())
    }
}
