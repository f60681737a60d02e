//! What the loader answers with.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::imports::Site;
use super::kind::Kind;
use super::skipped::Skipped;
use crate::client::settings;
use crate::client::sources::SettingSources;

/// Files in the order in which the client sends them, each once, and the near misses.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    pub files: Vec<Instruction>,
    pub skipped: Vec<Skipped>,
}

/// What each of many paths loads, apart from the launch files.
pub struct Touches {
    pub files: Vec<Instruction>,
    /// This has one list for each of the paths, in their order.
    pub by_path: Vec<Vec<Triggered>>,
}

/// One file that a path loads.
#[derive(Clone, Copy)]
pub struct Triggered {
    /// Its index in the list of files.
    pub file: usize,
    /// It comes only with a Read that succeeds, as an `AGENTS.md` does.
    pub needs_read: bool,
}

/// A file that loads, with the text that is sent and the reason.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// Its absolute path, with symlinks resolved.
    pub path: PathBuf,
    /// The path by which the client found it, which differs for a symlink.
    pub found_as: PathBuf,
    pub kind: Kind,
    pub scope: Scope,
    pub reason: Reason,
    pub governs: Governs,
    /// The `@` lines that lead to an import, outermost first.
    pub imported_by: Vec<Site>,
    /// The touched path that loads it.
    pub trigger: Option<PathBuf>,
    /// Its text as the client sends it; see [`super::sent::Sent`].
    pub text: String,
    /// The number of lines in `text`.
    pub lines: usize,
    /// The client sends only the start of the file.
    pub cut: bool,
}

impl Instruction {
    /// The file that imports this one.
    pub fn parent(&self) -> Option<&Path> {
        self.imported_by.last().map(|site| site.file.as_path())
    }
}

/// Whose file it is. An import has its importer's scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Managed,
    User,
    Project,
    Local,
    AutoMemory,
}

impl Scope {
    /// Whether a client that was started with these sources loads the files of this scope.
    pub fn is_among(self, sources: &SettingSources) -> bool {
        match self {
            Self::Managed | Self::AutoMemory => true,
            Self::User => sources.include(settings::SettingsScope::User),
            Self::Project => sources.include(settings::SettingsScope::Project),
            Self::Local => sources.include(settings::SettingsScope::Local),
        }
    }
}

/// What makes the client load a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Launch,
    /// It is in a folder between the working directory and a touched file.
    Nested,
    /// Its `paths` match a touched file.
    Glob,
    Import,
}

/// The files whose touch loads an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Governs {
    /// It loads at launch.
    Everything,
    /// Any file below this folder loads it.
    Folder(PathBuf),
    /// A file that matches one of `globs` from `base` loads it. Their braces are expanded.
    Globs { base: PathBuf, globs: Vec<String> },
}
