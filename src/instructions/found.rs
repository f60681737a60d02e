//! A file that a pass has found, before it becomes an answer.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::sent::{self, When, Window};
use super::sources::Source;
use super::{Cause, Governs, Instruction, Kind, Reason, Scope, Site, Skipped};

/// Cheap to copy, unlike an [`Instruction`].
#[derive(Clone)]
pub struct Found {
    pub source: Rc<Source>,
    pub found_as: PathBuf,
    pub origin: Origin,
    pub imported_by: Vec<Site>,
    /// The folder from which its own globs are matched, if they decide whether it loads.
    pub glob_base: Option<PathBuf>,
    pub trigger: Option<PathBuf>,
}

/// What a file shares with everything that it imports.
#[derive(Clone)]
pub struct Origin {
    pub kind: Kind,
    pub scope: Scope,
    /// The folder whose touch loads it; `None` at or above the working directory.
    pub nested_in: Option<PathBuf>,
    /// A plugin delivers an `AGENTS.md`, by rules of its own.
    pub is_agents_md: bool,
}

impl Origin {
    pub fn new(kind: Kind, scope: Scope, nested_in: Option<&Path>) -> Self {
        Self { kind, scope, nested_in: nested_in.map(Path::to_owned), is_agents_md: false }
    }
}

impl Found {
    pub fn new(source: Rc<Source>, found_as: &Path, origin: Origin) -> Self {
        Self {
            source,
            found_as: found_as.to_owned(),
            origin,
            imported_by: Vec::new(),
            glob_base: None,
            trigger: None,
        }
    }

    pub fn instruction(&self, window: Window) -> Instruction {
        let (reason, governs) = match (&self.glob_base, &self.origin.nested_in) {
            (Some(base), _) => {
                (Reason::Glob, Governs::Globs { base: base.clone(), globs: self.source.patterns() })
            }
            (None, Some(folder)) => (Reason::Nested, Governs::Folder(folder.clone())),
            (None, None) => (Reason::Launch, Governs::Everything),
        };
        let is_whole = reason == Reason::Launch || self.origin.is_agents_md;
        let when = if is_whole { When::Launch } else { When::OnDemand(window) };
        let sent = sent::shape(&self.source.body, self.origin.kind, when);
        let is_import = !self.imported_by.is_empty();
        Instruction {
            path: self.source.real.clone(),
            found_as: self.found_as.clone(),
            kind: if is_import { Kind::Import } else { self.origin.kind },
            scope: self.origin.scope,
            reason: if is_import { Reason::Import } else { reason },
            governs,
            imported_by: self.imported_by.clone(),
            trigger: self.trigger.clone(),
            lines: sent.text.trim().lines().count(),
            text: sent.text,
            cut: sent.cut,
        }
    }

    /// The ways in which it loads other than its writer meant.
    pub fn faults(&self, sent: &Instruction) -> Vec<Skipped> {
        let unscoped =
            self.source.frontmatter.unscoped.as_ref().filter(|_| sent.kind == Kind::Rule);
        let of = || self.source.body.trim().lines().count();
        let causes = [
            unscoped.map(|(_, why)| Cause::LoadsAlways(why.clone())),
            sent.cut.then(|| Cause::CutShort { kept: sent.lines, of: of() }),
            self.source.is_utf16.then_some(Cause::Utf16),
        ];
        causes.into_iter().flatten().map(|cause| self.skipped(cause)).collect()
    }

    pub fn skipped(&self, cause: Cause) -> Skipped {
        Skipped {
            path: self.source.real.clone(),
            cause,
            importer: self.imported_by.last().cloned(),
        }
    }
}
