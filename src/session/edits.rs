//! Blind edits: a file changes while an instruction file that governs it is not in context.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::Session;
use crate::client::transcript::ToolCall;
use crate::instructions::Coverage;
use crate::lifecycle::{File, Observation};
use crate::sys::paths;
use crate::text::shell;

/// A file's time comes from a coarser clock than a row's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_millis(20);

#[derive(Default)]
pub(super) struct Judge(Coverage);

impl Judge {
    /// The blind edits of a call that ran `during` that time. `asked` is the offset of the reply that
    /// made it, since what the client loads afterwards came too late.
    pub fn blind_edits(
        &mut self,
        session: &Session,
        call: &ToolCall,
        during: Option<RangeInclusive<Timestamp>>,
        asked: Option<u64>,
    ) -> Vec<Observation> {
        let is_absent = |file: &&File| {
            file.on_disk.as_ref().is_some_and(|disk| disk.folder.is_some())
                && !session.was_authored(&file.path)
                && match asked {
                    Some(asked) => file.copies.iter().all(|copy| copy.id.offset > asked),
                    None => !file.is_in_context(),
                }
        };
        let absent = || session.state().files.iter().filter(is_absent);
        if matches!(call, ToolCall::Read { .. }) || absent().next().is_none() {
            return Vec::new();
        }
        let mut edits = Vec::new();
        for path in candidates(call) {
            let name = session.spelled_from_project(&path);
            let governs = |file: &&File| {
                let Some(disk) = file.on_disk.as_ref().filter(|_| file.path != name) else {
                    return false;
                };
                disk.folder.as_ref().is_some_and(|folder| self.0.covers(folder, &disk.globs, &name))
            };
            let missing: Vec<_> = absent().filter(governs).map(|file| file.path.clone()).collect();
            let by_shell = call.path().is_none();
            if !missing.is_empty() && (!by_shell || was_changed(&path, during.as_ref())) {
                edits.push(Observation::BlindEdit { path: name.into(), missing, by_shell });
            }
        }
        edits
    }
}

impl Session {
    pub fn was_authored(&self, path: &str) -> bool {
        self.memory.cursor.notes.authored.iter().any(|own| own == path)
    }

    /// Our paths are real, and the client's may lead through a link above the project.
    fn spelled_from_project<'p>(&self, path: &'p Path) -> Cow<'p, str> {
        let name = path.to_str().map_or_else(|| path.to_string_lossy(), Cow::Borrowed);
        let rest = self.state().project.as_deref().and_then(|project| name.strip_prefix(project));
        if rest.is_some_and(|rest| rest.starts_with(std::path::is_separator)) {
            return name;
        }
        paths::real(path).to_string_lossy().into_owned().into()
    }
}

/// The files that a call changed. A shell command's are those that it names and whose
/// modification time falls `during` its run.
pub fn changed_paths(call: &ToolCall, during: &RangeInclusive<Timestamp>) -> Vec<PathBuf> {
    let mut paths = candidates(call);
    paths.retain(|path| call.path().is_some() || was_changed(path, Some(during)));
    paths
}

fn candidates(call: &ToolCall) -> Vec<PathBuf> {
    match call {
        ToolCall::Read { .. } => Vec::new(),
        ToolCall::Edit { path } | ToolCall::Write { path } => {
            vec![paths::normalize(Path::new(path))]
        }
        ToolCall::Shell { command, cwd } => shell::writable_paths(command, Path::new(cwd))
            .into_iter()
            .flat_map(shell::expand)
            .collect(),
    }
}

fn was_changed(path: &Path, during: Option<&RangeInclusive<Timestamp>>) -> bool {
    let modified = || {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        Timestamp::try_from(file.modified().ok()?).ok()
    };
    during.and_then(|during| Some((during, modified()?))).is_some_and(|(during, modified)| {
        during.start().duration_since(modified) <= CLOCK_SLACK
            && modified.duration_since(*during.end()) <= CLOCK_SLACK
    })
}
