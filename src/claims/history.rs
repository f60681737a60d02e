//! The main line of commits, and the questions that git is asked about it.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::git;
use crate::sys::cache;

/// No more commits than this are read, even if a watched file is older.
const MOST_COMMITS: usize = 20_000;
const YOUNG_HISTORY: usize = 10;
/// A history that is too long to compare commit by commit is cut into so many equal stretches.
const STRETCHES: usize = 6;
const CACHE_LIFE: Duration = Duration::from_hours(7 * 24);

/// A commit of the main line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub time: Timestamp,
}

impl std::fmt::Display for Commit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.8} ({})", self.id, self.time.strftime("%Y-%m-%d"))
    }
}

/// The first-parent line that leads to one commit. It is empty without git.
#[derive(Default)]
pub struct GitHistory {
    root: PathBuf,
    /// What the cached answers are filed under, or `None` if they are not to be kept.
    cache_key: Option<String>,
    /// The newest comes first.
    commits: Vec<Commit>,
    /// The index of the commit that last changed each watched file.
    last_changes: HashMap<String, usize>,
}

impl GitHistory {
    /// Reads `depth` commits back from `tip`, and further if that is needed to date the `watched`
    /// files.
    pub(super) fn read(root: &Path, tip: &str, depth: usize, watched: &[String]) -> Self {
        let state = git::output(root, &["rev-parse", "--is-shallow-repository", tip], "");
        let Some((is_shallow, tip)) =
            state.as_ref().and_then(|state| state.trim().split_once('\n'))
        else {
            return Self::default();
        };
        // A shallow history can grow under the same tip.
        let cache_key = (is_shallow == "false" && !watched.is_empty()).then(|| tip.to_owned());
        let mut history = Self { root: root.to_owned(), cache_key, ..Self::default() };
        let question = format!("{depth}\0{}", watched.join("\0"));
        let line = history.remembered(&question, || main_line(root, tip, depth, watched));
        (history.commits, history.last_changes) = line.unwrap_or_default();
        history
    }

    /// The answer to a question about the past, which never changes and so is kept in the cache.
    pub(super) fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        ask: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let Some(tip) = &self.cache_key else { return ask() };
        let entry = cache::CacheSlot::new("history", &[tip.as_bytes(), question.as_bytes()]);
        entry.load().or_else(|| {
            let answer = ask()?;
            entry.store(&answer);
            entry.prune_folder(CACHE_LIFE);
            Some(answer)
        })
    }

    /// What git prints for a command, by way of the cache. It must print names and no contents,
    /// since old code can hold secrets.
    pub(super) fn git(&self, args: &[&str], input: &str) -> Option<String> {
        self.remembered(&(args.join("\0") + input), || git::output(&self.root, args, input))
    }

    /// The commits of the first-parent line.
    pub(super) fn commits(&self) -> &[Commit] {
        &self.commits
    }

    /// The newest commit.
    pub fn head(&self) -> Option<&Commit> {
        self.commits.first()
    }

    /// Whether there are too few commits to learn anything from.
    pub(super) fn is_young(&self) -> bool {
        self.commits.len() < YOUNG_HISTORY
    }

    /// The commit that last changed a watched file.
    pub fn last_change(&self, file: &str) -> Option<&Commit> {
        self.last_changes.get(file).map(|at| &self.commits[*at])
    }

    /// The files under `folder` that differ between a commit and the newest.
    pub fn changed_since(&self, commit: &Commit, folder: &str) -> Vec<String> {
        let Some(head) = self.head() else { return Vec::new() };
        let folder = if folder.is_empty() { "." } else { folder };
        let args = ["diff-tree", "-r", "-z", "--name-only", &commit.id, &head.id, "--", folder];
        let output = self.git(&args, "").unwrap_or_default();
        output.split_terminator('\0').map(str::to_owned).collect()
    }

    /// The last commit up to `from` that changed a file or folder.
    pub fn latest_change(&self, from: &Commit, path: &str) -> Option<Commit> {
        // With a range, git would walk all of it before it printed the first commit.
        let path = if path.is_empty() { "." } else { path };
        let args = ["log", "--first-parent", "-1", "--format=%H %ct", &from.id, "--", path];
        parse_commit(&self.git(&args, "")?)
    }

    /// The indexes of the commits to compare with one another. That is every commit if there are at
    /// most `all_up_to`. Otherwise it is an even spread, some recent ones, and those at which a
    /// watched file was written, when what it names was probably there.
    pub(super) fn samples(&self, all_up_to: usize) -> Vec<usize> {
        let count = self.commits.len();
        let stride = if count <= all_up_to { 1 } else { (count / STRETCHES).max(1) };
        let mut samples: BTreeSet<_> = (0..count).step_by(stride).collect();
        samples.extend([1, 8, 64].into_iter().filter(|recent| *recent < count));
        samples.extend(self.last_changes.values());
        samples.extend(count.checked_sub(1));
        samples.into_iter().collect()
    }

    /// The input on which `git diff-tree --stdin` compares each sample with the next older one.
    pub(super) fn pairs(&self, samples: &[usize]) -> String {
        let mut input = String::new();
        for pair in samples.windows(2) {
            input += &format!("{} {}\n", self.commits[pair[0]].id, self.commits[pair[1]].id);
        }
        input
    }
}

/// The first-parent line, and the place in it of each watched file's last change. It is `None`
/// if git fails, so that a part of the line is never used or cached as the whole.
fn main_line(
    root: &Path,
    tip: &str,
    depth: usize,
    watched: &[String],
) -> Option<(Vec<Commit>, HashMap<String, usize>)> {
    let (mut commits, last_changes) = back_to_last_changes(root, tip, watched)?;
    // The rest is listed by a run that compares no trees, which is several times as fast.
    if commits.len() < depth {
        let start = commits.pop().map_or_else(|| tip.to_owned(), |commit| commit.id);
        let count = format!("--max-count={}", depth - commits.len());
        let args = ["log", "--first-parent", "--format=%H %ct", &count, &start, "--"];
        let log = git::output(root, &args, "")?;
        commits.extend(log.lines().filter_map(parse_commit));
    }
    Some((commits, last_changes))
}

/// The first-parent line as far as it takes to meet the last change of each watched file, and the
/// place of each such change in it.
fn back_to_last_changes(
    root: &Path,
    tip: &str,
    watched: &[String],
) -> Option<(Vec<Commit>, HashMap<String, usize>)> {
    let mut commits = Vec::new();
    let mut last_changes = HashMap::new();
    if watched.is_empty() {
        return Some((commits, last_changes));
    }
    let mut args = vec!["log", "--first-parent", "--format=%x01%H %ct", "-z", tip];
    args.extend(["--sparse", "--full-history", "--name-only", "--no-renames"]);
    args.extend(["--always", "--no-ext-diff", "--"]);
    args.extend(watched.iter().map(String::as_str));
    let log = git::stream(root, &args)?;
    for record in BufReader::new(log).split(0).map_while(Result::ok) {
        let record = String::from_utf8_lossy(&record);
        if let Some(commit) = record.strip_prefix('\u{1}').and_then(parse_commit) {
            if last_changes.len() >= watched.len() || commits.len() >= MOST_COMMITS {
                break;
            }
            commits.push(commit);
        } else if let Some(at) = commits.len().checked_sub(1) {
            last_changes.entry(record.trim_start_matches('\n').to_owned()).or_insert(at);
        }
    }
    Some((commits, last_changes))
}

fn parse_commit(line: &str) -> Option<Commit> {
    let (id, seconds) = line.trim().split_once(' ')?;
    Some(Commit { id: id.to_owned(), time: Timestamp::from_second(seconds.parse().ok()?).ok()? })
}
