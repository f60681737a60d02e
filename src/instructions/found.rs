//! The files that a pass has found, and how they become an answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::imports::Site;
use super::kind::Kind;
use super::loads::{Governs, Instruction, Loads, Reason, Scope};
use super::parsed::ParsedFile;
use super::sent::{self, ContextWindow, When};
use super::setup::Setup;
use super::skipped::{SkipCause, Skipped};

/// A file, and the way by which the client came to it. Unlike an [`Instruction`] it shares its
/// text, so it is cheap to copy.
#[derive(Clone)]
pub struct Found {
    pub parsed: Rc<ParsedFile>,
    pub found_as: PathBuf,
    pub origin: ImportRoot,
    pub imported_by: Vec<Site>,
    /// The folder from which its own globs are matched, if they decide whether it loads.
    pub glob_base: Option<PathBuf>,
    /// The touched path that loads it.
    pub trigger: Option<PathBuf>,
}

/// What a file shares with everything that it imports.
#[derive(Clone)]
pub struct ImportRoot {
    pub kind: Kind,
    pub scope: Scope,
    /// The folder whose touch loads it; `None` at or above the working directory.
    pub nested_in: Option<PathBuf>,
    /// A plugin delivers an `AGENTS.md`, by rules of its own.
    pub is_agents_md: bool,
}

impl ImportRoot {
    /// The origin of any file but an `AGENTS.md`.
    pub fn new(kind: Kind, scope: Scope, nested_in: Option<&Path>) -> Self {
        Self { kind, scope, nested_in: nested_in.map(Path::to_owned), is_agents_md: false }
    }
}

impl Found {
    /// A file that the client found by itself under the name `found_as`, and not through an import.
    pub fn new(parsed: Rc<ParsedFile>, found_as: &Path, origin: ImportRoot) -> Self {
        Self {
            parsed,
            found_as: found_as.to_owned(),
            origin,
            imported_by: Vec::new(),
            glob_base: None,
            trigger: None,
        }
    }

    /// Whether the client came to the file through an `@` line.
    pub fn is_import(&self) -> bool {
        !self.imported_by.is_empty()
    }

    /// This file as a near miss with the given cause.
    pub fn skipped(&self, cause: SkipCause) -> Skipped {
        let importer = self.imported_by.last().cloned();
        Skipped { path: self.parsed.real.clone(), cause, importer }
    }

    fn governs(&self) -> Governs {
        match (&self.glob_base, &self.origin.nested_in) {
            (Some(base), _) => Governs::Globs { base: base.clone(), globs: self.parsed.patterns() },
            (None, Some(folder)) => Governs::Folder(folder.clone()),
            (None, None) => Governs::Everything,
        }
    }

    /// The file as the loader's callers get it, with its text cut as it is for this context window.
    pub fn instruction(&self, window: ContextWindow) -> Instruction {
        let governs = self.governs();
        let reason = match governs {
            _ if self.is_import() => Reason::Import,
            Governs::Globs { .. } => Reason::Glob,
            Governs::Folder(_) => Reason::Nested,
            Governs::Everything => Reason::Launch,
        };
        // The plugin that delivers an `AGENTS.md` never cuts it.
        let is_sent_whole = governs == Governs::Everything || self.origin.is_agents_md;
        let when = if is_sent_whole { When::Launch } else { When::OnDemand(window) };
        let sent = sent::shape(&self.parsed.body, self.origin.kind, when);
        Instruction {
            path: self.parsed.real.clone(),
            found_as: self.found_as.clone(),
            kind: if self.is_import() { Kind::Import } else { self.origin.kind },
            scope: self.origin.scope,
            reason,
            governs,
            imported_by: self.imported_by.clone(),
            trigger: self.trigger.clone(),
            lines: sent.text.trim().lines().count(),
            text: sent.text,
            cut: sent.cut,
        }
    }

    /// The ways in which it loads other than its writer meant.
    fn surprises(&self, instruction: &Instruction) -> Vec<Skipped> {
        let mut surprises = Vec::new();
        if instruction.kind == Kind::Rule
            && let Some((_, why)) = &self.parsed.frontmatter.unscoped
        {
            surprises.push(self.skipped(SkipCause::LoadsAlways(why.clone())));
        }
        if instruction.cut {
            let of = self.parsed.body.trim().lines().count();
            surprises.push(self.skipped(SkipCause::CutShort { kept: instruction.lines, of }));
        }
        if self.parsed.is_utf16 {
            surprises.push(self.skipped(SkipCause::Utf16));
        }
        surprises
    }
}

/// Turns what the passes found into an answer: each file once, none that is `in_context` already,
/// and no near miss for a file that loads by another way.
pub fn answer(setup: &Setup, found: &[Found], skipped: &[Skipped], in_context: &[Found]) -> Loads {
    let mut loaded: HashSet<_> = in_context.iter().map(|file| &file.parsed.real).collect();
    let mut loads = Loads::default();
    for file in found {
        let is_new = loaded.insert(&file.parsed.real);
        if is_new {
            let instruction = file.instruction(setup.options.window);
            loads.skipped.extend(file.surprises(&instruction));
            loads.files.push(instruction);
        }
    }
    let mut reported = HashSet::new();
    for miss in skipped {
        let is_new = reported.insert(miss);
        if is_new && !loaded.contains(&setup.tree().real(&miss.path)) {
            loads.skipped.push(miss.clone());
        }
    }
    loads
}
