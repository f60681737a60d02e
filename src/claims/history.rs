//! What git remembers: when files last changed, and which are gone.
//!
//! Comparing every commit with its parent takes seconds in a large repository. So a few commits
//! are compared to learn what is gone, and the exact commit is sought only for what is reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file_tree::FileTree;
use super::repo_path::{ends_with_segments, is_source, is_under, name_of, parent_of};
use crate::git;
use crate::sys::cache;

/// How many commits of the main line are read: at least the first, to find what is gone, and
/// up to the second, to date the watched files.
const LEAST_COMMITS: usize = 1_000;
const MOST_COMMITS: usize = 20_000;
/// Up to this many commits, each is compared with its parent.
const SHORT_HISTORY: usize = 200;
const YOUNG_HISTORY: usize = 10;
const SAMPLES: usize = 6;
const MOST_RENAMES: usize = 5;
const KEPT_FOR: std::time::Duration = std::time::Duration::from_hours(7 * 24);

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

/// How a file or folder went.
pub struct Removal {
    pub commit: Commit,
    /// Where it is now, if git saw it renamed.
    pub renamed_to: Option<String>,
}

type Renames = Arc<HashMap<String, String>>;

/// Empty without git.
#[derive(Default)]
pub struct History {
    root: PathBuf,
    /// None when answers are not to be kept.
    cache_key: Option<String>,
    /// The first-parent line, newest first.
    commits: Vec<Commit>,
    last_changes: HashMap<String, usize>,
    gone: OnceLock<Gone>,
    removed_code: OnceLock<String>,
    renames: Mutex<HashMap<String, Renames>>,
}

#[derive(Default)]
struct Gone {
    /// Each removed file, with a commit that lacks it and an older one that has it.
    files: BTreeMap<String, (usize, usize)>,
    /// Those files and their folders, by name.
    by_name: HashMap<String, BTreeSet<String>>,
}

impl History {
    pub(super) fn read(root: &Path, watched: &[String]) -> Self {
        let state = git::output(root, &["rev-parse", "--is-shallow-repository", "HEAD"], "");
        let Some((is_shallow, head)) = state.as_ref().and_then(|state| state.split_once('\n'))
        else {
            return Self::default();
        };
        // A shallow history can grow under the same HEAD.
        let cache_key = (is_shallow == "false" && !watched.is_empty()).then(|| head.to_owned());
        let history = Self { root: root.to_owned(), cache_key, ..Self::default() };
        let read = || Some(main_line(root, watched));
        let (commits, last_changes) =
            history.remembered(&watched.join("\0"), read).unwrap_or_default();
        Self { commits, last_changes, ..history }
    }

    /// The past of a commit never changes, so each answer about it is kept.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        ask: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let Some(head) = &self.cache_key else { return ask() };
        let entry = cache::Entry::new("history", &[head.as_bytes(), question.as_bytes()]);
        entry.load().or_else(|| {
            let answer = ask()?;
            entry.store(&answer);
            entry.prune_folder(KEPT_FOR);
            Some(answer)
        })
    }

    fn git(&self, args: &[&str], input: &str) -> Option<String> {
        self.remembered(&(args.join("\0") + input), || git::output(&self.root, args, input))
    }

    pub fn head(&self) -> Option<&Commit> {
        self.commits.first()
    }

    /// Whether there are too few commits to learn anything from.
    pub(super) fn is_young(&self) -> bool {
        self.commits.len() < YOUNG_HISTORY
    }

    /// The lines that source files have lost. Only for a small repository.
    pub(super) fn removed_code(&self) -> &str {
        self.removed_code.get_or_init(|| {
            let args = ["-p", "-U0", "--diff-filter=DM", "--no-ext-diff", "--no-textconv"];
            let (mut removed, mut in_source) = (String::new(), false);
            for line in self.compare(&self.samples(SAMPLES), &args).lines() {
                if let Some(file) = line.strip_prefix("--- a/") {
                    in_source = is_source(file.trim_end());
                } else if in_source && line.starts_with('-') {
                    removed += line;
                    removed.push('\n');
                }
            }
            removed
        })
    }

    /// What `git diff-tree` says of each of these commits and the next.
    fn compare(&self, samples: &[usize], args: &[&str]) -> String {
        let pair =
            |pair: &[usize]| format!("{} {}\n", self.commits[pair[0]].id, self.commits[pair[1]].id);
        let input: String = samples.windows(2).map(pair).collect();
        let args = [&["diff-tree", "--stdin", "-r"], args].concat();
        // Old code can hold secrets, so only names are kept.
        let ask = || {
            if args.contains(&"-p") {
                git::output(&self.root, &args, &input)
            } else {
                self.git(&args, &input)
            }
        };
        (!input.is_empty()).then(ask).flatten().unwrap_or_default()
    }

    /// The commit that last changed a file given to `Repo::watch`.
    pub fn last_change(&self, file: &str) -> Option<&Commit> {
        self.last_changes.get(file).map(|at| &self.commits[*at])
    }

    /// The files under `folder` that differ between a commit and `HEAD`.
    pub fn changed_since(&self, commit: &Commit, folder: &str) -> Vec<String> {
        let folder = if folder.is_empty() { "." } else { folder };
        let args = ["diff-tree", "-r", "-z", "--name-only", &commit.id, "HEAD", "--", folder];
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

    /// The removed files, and the folders that held one, whose path ends with `suffix`.
    pub(super) fn once_held(&self, suffix: &str) -> impl Iterator<Item = &str> {
        let named = self.gone().by_name.get(name_of(suffix)).into_iter().flatten();
        named.map(String::as_str).filter(move |path| ends_with_segments(path, suffix))
    }

    /// How a path from [`Self::once_held`] went. A folder is renamed if most of its files were.
    pub(super) fn removal(&self, path: &str, tree: &FileTree) -> Option<Removal> {
        let (commit, mut renamed_to) = self.step(path)?;
        for _ in 0..MOST_RENAMES {
            let Some(missing) = renamed_to.as_deref().filter(|path| !tree.exists(path)) else {
                break;
            };
            renamed_to = self.step(missing).and_then(|(_, next)| next);
        }
        Some(Removal { commit, renamed_to: renamed_to.filter(|path| tree.exists(path)) })
    }

    fn step(&self, path: &str) -> Option<(Commit, Option<String>)> {
        let from = self.gone().files.range(path.to_owned()..);
        let near = from.take_while(|(file, _)| file.starts_with(path));
        let held: Vec<_> = near.filter(|(file, _)| is_under(file, path)).collect();
        let last = *held.iter().map(|(_, between)| *between).min()?;
        let new = &self.commits[last.0];
        let commit = match last.1 - last.0 {
            1 => new.clone(),
            _ => self.latest_change(new, path)?,
        };
        let renames = self.renames_in(&commit);
        let files: Vec<_> = held.iter().filter(|(_, between)| **between == last).collect();
        let mut votes = BTreeMap::<&str, usize>::new();
        for (file, _) in &files {
            let moved = renames.get(*file).and_then(|to| to.strip_suffix(&file[path.len()..]));
            moved.into_iter().for_each(|to| *votes.entry(to).or_default() += 1);
        }
        let winner = votes.into_iter().find(|(_, votes)| votes * 2 > files.len());
        Some((commit, winner.map(|(to, _)| to.to_owned())))
    }

    fn renames_in(&self, commit: &Commit) -> Renames {
        let cache = || self.renames.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(known) = cache().get(&commit.id) {
            return known.clone();
        }
        let parent = format!("{}^", commit.id);
        let detect = |likeness| {
            let args =
                ["diff-tree", "-r", "-z", "--name-status", "--diff-filter=R", "-l300", likeness];
            self.git(&[&args[..], &[&parent, &commit.id]].concat(), "")
        };
        // A partial clone may lack the contents, which only exact renames can do without.
        let output = detect("-M60%").or_else(|| detect("-M100%")).unwrap_or_default();
        let fields: Vec<_> = output.split('\0').collect();
        let pairs = fields.as_chunks().0.iter().map(|[_, old, new]| ((*old).into(), (*new).into()));
        let renames = Arc::new(pairs.collect::<HashMap<_, _>>());
        cache().insert(commit.id.clone(), renames.clone());
        renames
    }

    /// The commits to compare: all of a few, or else an even spread and those at which a watched file was written.
    fn samples(&self, all_up_to: usize) -> Vec<usize> {
        let count = self.commits.len();
        let stride = if count <= all_up_to { 1 } else { count / SAMPLES };
        let written = self.last_changes.values().copied();
        let samples = (0..count).step_by(stride).chain(written).chain(count.checked_sub(1));
        samples.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn gone(&self) -> &Gone {
        self.gone.get_or_init(|| {
            let samples = self.samples(SHORT_HISTORY);
            let named = |pair: &[usize]| (self.commits[pair[0]].id.as_str(), (pair[0], pair[1]));
            let by_id: HashMap<_, _> = samples.windows(2).map(named).collect();
            let output = self.compare(&samples, &["-z", "--name-only", "--diff-filter=D"]);
            let (mut gone, mut between) = (Gone::default(), (0, 0));
            for field in output.split_terminator('\0') {
                match by_id.get(field) {
                    Some(pair) => between = *pair,
                    None => gone.add(field, between),
                }
            }
            gone
        })
    }
}

impl Gone {
    fn add(&mut self, file: &str, between: (usize, usize)) {
        self.files.entry(file.to_owned()).or_insert(between);
        let mut path = file;
        while !path.is_empty()
            && self.by_name.entry(name_of(path).to_owned()).or_default().insert(path.to_owned())
        {
            path = parent_of(path);
        }
    }
}

/// The first-parent line, and the place in it of each watched file's last change.
fn main_line(root: &Path, watched: &[String]) -> (Vec<Commit>, HashMap<String, usize>) {
    let (mut commits, mut last_changes) = (Vec::new(), HashMap::new());
    let mut args = vec!["log", "--first-parent", "--format=%x01%H %ct", "-z"];
    if !watched.is_empty() {
        args.extend(["--sparse", "--full-history", "--name-only", "--no-renames"]);
        args.extend(["--always", "--no-ext-diff", "HEAD", "--"]);
        args.extend(watched.iter().map(String::as_str));
    }
    let Some(log) = git::stream(root, &args) else { return (commits, last_changes) };
    for record in BufReader::new(log).split(0).map_while(Result::ok) {
        let record = String::from_utf8_lossy(&record);
        if let Some(commit) = record.strip_prefix('\u{1}').and_then(parse_commit) {
            let all_dated = last_changes.len() >= watched.len();
            if commits.len() >= if all_dated { LEAST_COMMITS } else { MOST_COMMITS } {
                break;
            }
            commits.push(commit);
        } else if let Some(at) = commits.len().checked_sub(1) {
            last_changes.entry(record.trim_start_matches('\n').to_owned()).or_insert(at);
        }
    }
    (commits, last_changes)
}

fn parse_commit(line: &str) -> Option<Commit> {
    let (id, seconds) = line.trim().split_once(' ')?;
    Some(Commit { id: id.to_owned(), time: Timestamp::from_second(seconds.parse().ok()?).ok()? })
}
