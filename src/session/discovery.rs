//! Finds the instruction files that a project has on disk, and records what is new of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use super::store::Session;
use crate::client::folders;
use crate::client::sources::SettingSources;
use crate::cost::tokens;
use crate::instructions::{Governs, Instruction, Loader};
use crate::lifecycle::{Event, FoundFile, Hash, Observation, State, Witness};
use crate::sys::paths;
use crate::sys::platform::Platform;

/// A session is taken to have been open this long after its last row.
const STILL_OPEN: Duration = Duration::from_secs(600);
/// The files of a folder that a touch below it can load, beside its rules.
const NESTED_FILES: [&str; 5] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/AGENTS.md"];

/// One walk of a project, which can serve many sessions.
#[derive(Clone, Debug)]
pub struct Survey {
    pub files: Vec<FoundFile>,
    is_capped: bool,
}

impl Survey {
    /// Walks the tree and counts tokens, so nothing that the client waits for may call it.
    pub fn of(project: &Path) -> Self {
        Self::with(project, &SettingSources::All)
    }

    /// The same, without the files that the client which runs this hook was told to leave out.
    pub(super) fn for_hook(project: &Path) -> Self {
        Self::with(project, &sources_of_hook())
    }

    fn with(project: &Path, sources: &SettingSources) -> Self {
        let loader = Loader::new(project);
        let (launch, discovery) = (loader.launch(), loader.discover());
        let files = launch.files.iter().chain(&discovery.files);
        let files = files.filter(|file| file.scope.is_among(sources)).map(describe).collect();
        Self { files, is_capped: discovery.capped }
    }

    /// The survey without the files that were made after a session had ended.
    pub(super) fn older_than(mut self, end: SystemTime) -> Self {
        let end = end + STILL_OPEN;
        self.files.retain(|file| {
            let Ok(metadata) = Path::new(&file.path).metadata() else { return false };
            [metadata.created(), metadata.modified()].into_iter().flatten().any(|time| time <= end)
        });
        self
    }
}

fn sources_of_hook() -> SettingSources {
    SettingSources::of_running_client().unwrap_or(SettingSources::All)
}

/// One walk for each project, which threads can share.
#[derive(Default)]
pub struct Surveys(Mutex<HashMap<PathBuf, Arc<OnceLock<Survey>>>>);

impl Surveys {
    /// The walk of this project, which is made only for the first caller that asks.
    pub fn of(&self, project: &Path) -> Survey {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let survey = Arc::clone(all.entry(project.to_owned()).or_default());
        drop(all);
        survey.get_or_init(|| Survey::of(project)).clone()
    }
}

/// A file as the ledger records it.
pub fn describe(file: &Instruction) -> FoundFile {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let (folder, globs) = match &file.governs {
        Governs::Everything => (None, Vec::new()),
        Governs::Folder(folder) => (Some(name(folder)), Vec::new()),
        Governs::Globs { base, globs } => (Some(name(base)), globs.clone()),
    };
    FoundFile {
        path: name(&file.path),
        kind: file.kind,
        importer: file.parent().map(name),
        tokens: tokens::count_cached(&file.text),
        hash: Hash(tokens::fingerprint(&file.text)),
        launch: folder.is_none(),
        cut: file.cut,
        folder,
        globs,
    }
}

impl Session {
    /// Records those of some files on disk that are new or have changed.
    pub fn record_found(&mut self, found: Vec<FoundFile>) {
        if !found.is_empty() {
            let events = self.inventory().news_of(found);
            self.record_disk_events(events);
        }
    }

    /// Records the launch files alone, which takes no walk.
    pub(super) fn record_launch_files(&mut self) {
        let Some(project) = self.state().project() else { return };
        let launch = Loader::new(Path::new(project)).launch();
        self.record_found(launch.files.iter().map(describe).collect());
    }

    /// Records how a walk differs from the last. A walk that stopped early proves no file gone.
    pub(super) fn record_survey(&mut self, survey: Survey) {
        let inventory = self.inventory();
        let mut events =
            if survey.is_capped { Vec::new() } else { inventory.losses_of(&survey.files) };
        events.extend(inventory.news_of(survey.files));
        drop(inventory);
        let disk = &self.state().disk;
        if !disk.is_surveyed || disk.is_capped != survey.is_capped {
            events.push(Event::Surveyed { cut: survey.is_capped });
        }
        self.record_disk_events(events);
    }

    fn record_disk_events(&mut self, events: Vec<Event>) {
        if events.is_empty() {
            return;
        }
        if let Some(mut inventory) = self.inventory.take() {
            let updated = Rc::make_mut(&mut inventory);
            events.iter().for_each(|event| updated.apply(event));
            self.save_inventory(updated);
            self.inventory = Some(inventory);
        }
        self.record(Witness::Disk, events.into_iter().map(Observation::Plain));
    }

    /// Records the files that govern these paths and that the walk missed, as it does those in an
    /// ignored folder and those made since.
    pub(super) fn discover_governing(&mut self, changed: &[PathBuf]) {
        let Some(project) = self.state().project().map(Path::new) else { return };
        if changed.is_empty()
            || (self.state().disk.is_surveyed && knows_all(self.state(), project, changed))
        {
            return;
        }
        let sources = sources_of_hook();
        let mut governing = Loader::new(project).touch(changed).files;
        governing.retain(|file| {
            file.scope.is_among(&sources)
                && self.state().disk.kind_of(&file.path.to_string_lossy()).is_none()
        });
        self.record_found(governing.iter().map(describe).collect());
    }
}

/// Whether every file that could govern these paths is known. It lists names and opens no file.
fn knows_all(state: &State, project: &Path, changed: &[PathBuf]) -> bool {
    let mut folders: Vec<_> = changed.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    folders.retain(|folder| folder.starts_with(project));
    folders.sort_unstable();
    folders.dedup();
    let user_rules = folders::config_dir().map(|folder| folder.join("rules"));
    folders.iter().all(|folder| knows_folder(state, folder, *folder == project))
        && user_rules.is_none_or(|rules| knows_rules(state, &rules))
}

/// The files at the top of the project load at launch, so only its rules matter.
fn knows_folder(state: &State, folder: &Path, is_top: bool) -> bool {
    let mut files = NESTED_FILES.iter().map(|name| folder.join(name));
    (is_top || files.all(|file| is_known(state, &file) || !file.exists()))
        && knows_rules(state, &folder.join(".claude/rules"))
}

fn knows_rules(state: &State, folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().all(|entry| {
        let path = entry.path();
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => knows_rules(state, &path),
            Ok(kind) if kind.is_file() => {
                path.extension().is_none_or(|end| end != "md") || is_known(state, &path)
            }
            _ => false,
        }
    })
}

fn is_known(state: &State, path: &Path) -> bool {
    let is_listed = |path: &Path| state.disk.kind_of(&path.to_string_lossy()).is_some();
    is_listed(path)
        || (Platform::THIS.has_many_spellings()
            && paths::canonical(path).is_some_and(|real| is_listed(&real)))
}
