//! Discovery: the instruction files that a project has on disk.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::cost::tokens;
use crate::instructions::{Governs, Instruction, Loader};
use crate::lifecycle::{Found, Observation, OnDisk};

/// How long after its last row a session is taken to have been open.
const STILL_OPEN: Duration = Duration::from_secs(600);

/// One walk of a project, which can serve many sessions.
#[derive(Clone, Debug)]
pub struct Survey {
    files: Vec<Found>,
    capped: bool,
}

impl Survey {
    /// Walks the tree and counts tokens, so nothing that the client waits for may call it.
    pub fn of(project: &Path) -> Self {
        let loader = Loader::new(project);
        let (launch, discovery) = (loader.launch(), loader.discover());
        let files = launch.files.iter().chain(&discovery.files).map(describe).collect();
        Self { files, capped: discovery.capped }
    }

    /// Without the files that were made after a session had ended.
    pub(super) fn older_than(mut self, end: SystemTime) -> Self {
        let end = end + STILL_OPEN;
        self.files.retain(|file| {
            let Ok(metadata) = Path::new(&file.path).metadata() else { return false };
            [metadata.created(), metadata.modified()].into_iter().flatten().any(|time| time <= end)
        });
        self
    }

    pub(super) fn into_observation(self) -> Observation {
        Observation::Survey { files: self.files, capped: self.capped }
    }
}

/// The launch files alone, which takes no walk.
pub(super) fn launch_files(project: &Path) -> Observation {
    Observation::Found(Loader::new(project).launch().files.iter().map(describe).collect())
}

pub fn describe(file: &Instruction) -> Found {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let (folder, globs) = match &file.governs {
        Governs::Everything => (None, Vec::new()),
        Governs::Folder(folder) => (Some(name(folder)), Vec::new()),
        Governs::Globs { base, globs } => (Some(name(base)), globs.clone()),
    };
    let (tokens, hash) = (tokens::count_cached(&file.text), tokens::fingerprint(&file.text));
    Found {
        path: name(&file.path),
        kind: file.kind,
        importer: file.parent().map(name),
        on_disk: OnDisk { tokens, hash, cut: file.cut, folder, globs },
    }
}
