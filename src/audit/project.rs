//! The audited folder as the rules see it: its files, its skills and agents, and its repository.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::file::{AuditedFile, LoadRole};
use super::glob_matches::GlobMatches;
use super::limits::Limits;
use super::load_map::LoadMap;
use super::relative_path::relative_path;
use super::secrets::Secrets;
use crate::claims::{self, Contradiction, Repo, parent_of};
use crate::cost::tokens;
use crate::instructions::listing::Definition;
use crate::instructions::{Governs, Skipped, Tree};

/// All that a rule can look at. `reading::read` makes one.
pub struct AuditedProject {
    /// The audited folder, with symlinks resolved.
    pub dir: PathBuf,
    /// The same folder, from the repository's root.
    pub folder: String,
    /// Where files are read from: the disk, or a commit. A rule must not ask the disk itself.
    pub tree: Tree,
    pub repo: Repo,
    pub limits: Limits,
    /// They are in the order of their roles, so the instruction files come first.
    pub files: Vec<AuditedFile>,
    /// The project's skills, commands and agents, whether or not the client lists them.
    pub definitions: Vec<Definition>,
    /// What somebody could expect to load, and does not.
    pub skipped: Vec<Skipped>,
    /// The files that link out of the project, each with its real path. No rule sees their text.
    pub outside: BTreeMap<PathBuf, PathBuf>,
    /// The client's settings files that could not be read.
    pub problems: Vec<String>,
    pub secrets: Secrets,
    /// What each scoped rule matches, by its index in `files`.
    pub glob_matches: HashMap<usize, GlobMatches>,
    pub load_map: LoadMap,
    pub(super) by_real_path: HashMap<PathBuf, usize>,
    pub(super) by_path: HashMap<String, usize>,
}

impl AuditedProject {
    /// The file with this real path.
    pub fn file_at(&self, real: &Path) -> Option<&AuditedFile> {
        self.by_real_path.get(real).map(|at| &self.files[*at])
    }

    /// The file with this path from the audited folder.
    pub fn file_named(&self, path: &str) -> Option<&AuditedFile> {
        self.by_path.get(path).map(|at| &self.files[*at])
    }

    /// The files that describe this project, with these roles.
    pub fn with_role(&self, role: LoadRole) -> impl Iterator<Item = &AuditedFile> {
        self.own_files().filter(move |file| file.role == role)
    }

    /// The files that load without being asked for.
    pub fn instruction_files(&self) -> &[AuditedFile] {
        &self.files[..self.files.partition_point(|file| file.role.loads())]
    }

    /// The instruction files that describe this project, which test data and templates do not.
    pub fn own_files(&self) -> impl Iterator<Item = &AuditedFile> {
        self.instruction_files().iter().filter(|file| !file.is_sample())
    }

    /// The same, with the skills, commands and agents, and each `AGENTS.md` that never loads.
    pub fn own_files_and_definitions(&self) -> impl Iterator<Item = &AuditedFile> {
        self.files.iter().filter(|file| !file.is_sample())
    }

    /// The tokens of the files that load in every session.
    pub fn launch_tokens(&self) -> u64 {
        let files = self.instruction_files().iter();
        files.filter(|file| file.governs == Governs::Everything).map(AuditedFile::tokens).sum()
    }

    /// The tokens of the lines with which every session lists the skills, commands and agents.
    pub fn listing_tokens(&self) -> u64 {
        let at_launch = self.definitions.iter().filter(|one| one.governs == Governs::Everything);
        let entries: Vec<_> = at_launch.filter_map(|one| one.entry.as_deref()).collect();
        if entries.is_empty() { 0 } else { tokens::count_cached(&entries.join("\n")) }
    }

    /// The files that the audit has read one by one, from the repository's root.
    pub fn files_read(&self) -> HashSet<String> {
        let mut paths = self.repo.files_read();
        paths.extend(self.files.iter().filter_map(|file| self.repo.relative(file.real())));
        paths
    }

    /// A path from the audited folder.
    pub fn shown(&self, path: &Path) -> String {
        relative_path(path, &self.dir)
    }

    /// A folder of the repository, from the audited folder.
    pub fn shown_folder(&self, folder: &str) -> String {
        self.shown(&self.repo.root().join(folder))
    }

    /// A path from the audited folder as code hosts want it, from the repository's root.
    pub fn path_from_root(&self, path: &str) -> String {
        claims::join(&self.folder, path).unwrap_or_else(|| path.to_owned())
    }

    /// The file's claims that the repository contradicts.
    pub fn contradictions<'a>(&self, file: &'a AuditedFile) -> &'a [Contradiction] {
        file.contradictions.get_or_init(|| {
            let Some(folder) = &file.folder else { return Vec::new() };
            let name = self.repo.relative(file.real()).unwrap_or_default();
            claims::check_from(&self.repo, &file.document, folder, parent_of(&name))
        })
    }

    /// When the file last changed: by git, or else by the file system.
    pub fn date_of(&self, file: &AuditedFile) -> Option<Timestamp> {
        let committed = self
            .repo
            .relative(file.real())
            .and_then(|path| Some(self.repo.history().last_change(&path)?.time));
        committed.or_else(|| file.real().metadata().ok()?.modified().ok()?.try_into().ok())
    }
}
