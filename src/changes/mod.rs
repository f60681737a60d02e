//! The files that changed while a shell command ran, however it changed them.
//!
//! Nothing is recorded before the command, so the answer comes from the files' own times. A file
//! that was deleted is not found, and one that changed again counts for the later command alone.

mod command;
mod git_work;
#[cfg(all(test, unix))]
mod tests;
mod times;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use self::command::may_change_files;
pub use self::times::CLOCK_SLACK;
use self::times::{FileTimes, RunPeriod};
use self::walk::WalkAllowance;
use crate::git::Checkout;
use crate::sys::paths;

/// The budget of one call, for the walk and git together. The walk may use half of the time.
const MAX_TIME: Duration = Duration::from_secs(4);
const MAX_ENTRIES: usize = 500_000;

/// One shell command, with the times of its call and its result.
#[derive(Clone, Debug)]
pub struct ShellRun {
    pub command: String,
    pub cwd: String,
    pub started: Timestamp,
    pub ended: Timestamp,
}

/// The answer of [`during`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changes {
    /// For each run, its files by their real paths, sorted. No file stands under two runs.
    pub by_run: Vec<Vec<PathBuf>>,
    /// False if the budget ran out or git failed, so that files may be missing.
    pub is_complete: bool,
}

/// The regular files that each run edited in the checkout around `project`, or in the worktree of it
/// in which the run was. Ignored files and the work of git are no edits.
pub fn during(project: &Path, runs: &[ShellRun]) -> Changes {
    within(project, runs, MAX_ENTRIES)
}

fn within(project: &Path, runs: &[ShellRun], max_entries: usize) -> Changes {
    let mut changes = Changes { by_run: vec![Vec::new(); runs.len()], is_complete: true };
    let mut runs_by_root: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        if may_change_files(&run.command) {
            runs_by_root.entry(root_of(project, run)).or_default().push(index);
        }
    }

    let start = Instant::now();
    let mut budget = WalkAllowance { entries: max_entries, deadline: start + MAX_TIME / 2 };
    let mut touched: BTreeMap<(usize, PathBuf), Vec<PathBuf>> = BTreeMap::new();
    for (root, indices) in &runs_by_root {
        let candidates: Vec<_> =
            indices.iter().map(|&index| SuspectRun::new(index, &runs[index])).collect();
        let walk = walk::files(root, &mut budget, |path, times| {
            run_that_changed(path, times, &candidates)
        });
        changes.is_complete &= walk.is_complete;
        for file in walk.found {
            touched.entry((file.value, file.checkout_root)).or_default().push(file.path);
        }
    }

    for ((index, root), files) in touched {
        match git_work::edits_among(files, &root, RunPeriod::of(&runs[index]), start + MAX_TIME) {
            Some(edits) => changes.by_run[index].extend(edits),
            None => changes.is_complete = false,
        }
    }
    changes.by_run.iter_mut().for_each(|files| files.sort());
    changes
}

/// The folder to search for a run's edits.
fn root_of(project: &Path, run: &ShellRun) -> PathBuf {
    let project = paths::real(project);
    let Some(checkout) = Checkout::find(&project) else { return project };
    match Checkout::find(&paths::real(Path::new(&run.cwd))) {
        Some(of_run)
            if of_run.root != of_run.main_root() && of_run.main_root() == checkout.main_root() =>
        {
            of_run.root
        }
        _ => checkout.root,
    }
}

/// A run that may have changed files.
struct SuspectRun {
    index: usize,
    window: RunPeriod,
    /// The files and folders whose mode or owner it sets.
    modes_set: Vec<PathBuf>,
}

impl SuspectRun {
    fn new(index: usize, run: &ShellRun) -> Self {
        Self { index, window: RunPeriod::of(run), modes_set: command::modes_set(run) }
    }
}

/// `mv` and `cp -p` keep a file's old modification time, and only its change time tells of them.
/// `chmod` leaves the same trace, so the command's words must tell it apart.
fn run_that_changed(path: &Path, times: FileTimes, candidates: &[SuspectRun]) -> Option<usize> {
    if let Some(run) = nearest(candidates, times.changed)
        && !run.modes_set.iter().any(|set| path.starts_with(set))
    {
        return Some(run.index);
    }
    nearest(candidates, times.modified).map(|run| run.index)
}

/// Of runs that overlap, the one that started last is taken.
fn nearest(candidates: &[SuspectRun], time: Timestamp) -> Option<&SuspectRun> {
    let near = candidates.iter().filter(|run| run.window.holds(time));
    near.min_by_key(|run| (run.window.distance(time), std::cmp::Reverse(run.window.started)))
}
