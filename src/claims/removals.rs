//! The files and folders that a repository once had, and what became of them.
//!
//! Comparing every commit with its parent takes seconds in a large repository. There, a few commits
//! are compared to learn what is gone, and the exact commit is sought only for what is reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::file_tree::FileTree;
use super::history::{Commit, GitHistory};
use super::repo_path::{ancestors, ends_with_segments, is_under, name_of};

/// In a large tree, each commit is compared with its parent only if there are at most so many.
const SHORT_HISTORY: usize = 200;
/// A path is followed through no more than so many renames.
const MOST_RENAMES: usize = 5;

/// How a file or folder went.
pub struct PathRemoval {
    /// The commit that removed it, or `None` if that is not committed yet.
    pub commit: Option<Commit>,
    /// Where it is now, if git saw it renamed.
    pub renamed_to: Option<String>,
}

/// When a file went, in the order of the newest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RemovalTime {
    Uncommitted,
    /// These are the indexes of a commit that lacks the file, and of an older one that has it.
    Between {
        lacking: usize,
        having: usize,
    },
}

/// The new path of each file that one commit renamed, by its old path.
type Renames = HashMap<String, String>;

/// Every removed file that the history shows.
#[derive(Default)]
pub struct Removals {
    files: BTreeMap<String, RemovalTime>,
    /// Those files and their folders, by name.
    by_name: HashMap<String, BTreeSet<String>>,
    renames_by_commit: Mutex<HashMap<String, Arc<Renames>>>,
}

impl Removals {
    /// Asks git which files were deleted or renamed, in commits and since.
    pub fn read(tree: &FileTree, history: &GitHistory) -> Self {
        let mut removals = Self::default();
        for file in tree.staged_deletions() {
            removals.add(&file, RemovalTime::Uncommitted);
        }
        let samples = history.samples(if tree.is_large() { SHORT_HISTORY } else { usize::MAX });
        if samples.len() < 2 {
            return removals;
        }
        let mut departures = HashMap::new();
        for pair in samples.windows(2) {
            let departure = RemovalTime::Between { lacking: pair[0], having: pair[1] };
            departures.insert(history.commits()[pair[0]].id.as_str(), departure);
        }
        let args = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--diff-filter=D"];
        let output = history.git(&args, &history.pairs(&samples)).unwrap_or_default();
        // Git prints the id of a commit, and then the files that it lacks.
        let mut current = RemovalTime::Uncommitted;
        for field in output.split_terminator('\0') {
            match departures.get(field) {
                Some(departure) => current = *departure,
                None => removals.add(field, current),
            }
        }
        removals
    }

    fn add(&mut self, file: &str, departure: RemovalTime) {
        self.files.entry(file.to_owned()).or_insert(departure);
        for path in ancestors(file).filter(|path| !path.is_empty()) {
            let is_new =
                self.by_name.entry(name_of(path).to_owned()).or_default().insert(path.into());
            if !is_new {
                break;
            }
        }
    }

    /// The removed files, and the folders that held one, whose path ends with `suffix`.
    pub fn ending_with(&self, suffix: &str) -> Vec<&str> {
        let named = self.by_name.get(name_of(suffix)).into_iter().flatten();
        named.map(String::as_str).filter(|path| ends_with_segments(path, suffix)).collect()
    }

    /// How a path from [`Self::ending_with`] went, following it through later renames.
    pub fn of(&self, path: &str, tree: &FileTree, history: &GitHistory) -> Option<PathRemoval> {
        let mut removal = self.last_step(path, history)?;
        for _ in 0..MOST_RENAMES {
            match &removal.renamed_to {
                Some(next) if !tree.exists(next) => {
                    removal.renamed_to =
                        self.last_step(next, history).and_then(|step| step.renamed_to);
                }
                _ => return Some(removal),
            }
        }
        removal.renamed_to.take_if(|path| !tree.exists(path));
        Some(removal)
    }

    /// The commit in which a path last went. A folder was renamed if most of its files were.
    fn last_step(&self, path: &str, history: &GitHistory) -> Option<PathRemoval> {
        let near =
            self.files.range(path.to_owned()..).take_while(|(file, _)| file.starts_with(path));
        let mut held: Vec<_> = near.filter(|(file, _)| is_under(file, path)).collect();
        let last = held.iter().map(|(_, departure)| **departure).min()?;
        let RemovalTime::Between { lacking, having } = last else {
            return Some(PathRemoval { commit: None, renamed_to: None });
        };
        let mut commit = history.commits()[lacking].clone();
        if having > lacking + 1 {
            commit = history.latest_change(&commit, path)?;
        }
        held.retain(|(_, departure)| **departure == last);
        let renames = self.renames_in(&commit, history);
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (file, _) in &held {
            if let Some(to) = renames.get(*file).and_then(|to| to.strip_suffix(&file[path.len()..]))
            {
                *votes.entry(to).or_default() += 1;
            }
        }
        let winner = votes.into_iter().find(|(_, votes)| votes * 2 > held.len());
        Some(PathRemoval { commit: Some(commit), renamed_to: winner.map(|(to, _)| to.to_owned()) })
    }

    fn renames_in(&self, commit: &Commit, history: &GitHistory) -> Arc<Renames> {
        let mut known = self.renames_by_commit.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(commit.id.clone())
            .or_insert_with(|| Arc::new(read_renames(commit, history)))
            .clone()
    }
}

fn read_renames(commit: &Commit, history: &GitHistory) -> Renames {
    let parent = format!("{}^", commit.id);
    // A partial clone may lack the contents, which only exact renames can do without.
    let output = ["-M60%", "-M100%"].into_iter().find_map(|likeness| {
        let args = ["diff-tree", "-r", "-z", "--name-status", "--diff-filter=R", "-l300", likeness];
        history.git(&[&args[..], &[&parent, &commit.id]].concat(), "")
    });
    let output = output.unwrap_or_default();
    let fields: Vec<_> = output.split('\0').collect();
    fields.as_chunks().0.iter().map(|[_, old, new]| ((*old).into(), (*new).into())).collect()
}
