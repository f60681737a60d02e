//! Tells an edit from a file that git wrote, by what the file holds.
//!
//! A script can run git, so the command's words do not settle it. Only git's plumbing is used, and
//! none of it that converts a file, since that would run the repository's filters.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;

use super::times::{FileTimes, RunPeriod};
use crate::git::{self, Checkout};

/// A long rebase moves `HEAD` once for each commit. Older moves than these are not looked at.
const MAX_MOVES: &str = "--max-count=100";

/// The files of one checkout, less those that git wrote in the window. `None` if git cannot say.
pub fn edits_among(
    files: Vec<PathBuf>,
    root: &Path,
    window: RunPeriod,
    deadline: Instant,
) -> Option<Vec<PathBuf>> {
    let Some(checkout) = Checkout::find(root) else { return Some(files) };
    let git = Git { checkout, window, deadline };
    if !git.has_written("index") && !git.has_moved_head() {
        return Some(files);
    }
    // Git takes one name a line, so a name with a line end stays an edit unasked.
    let (mut edits, mut asked) = (Vec::new(), Vec::new());
    for path in files {
        match path.strip_prefix(&git.checkout.root).ok().and_then(Path::to_str) {
            Some(name) if !name.contains(['\n', '\r']) => {
                asked.push((name.replace(std::path::MAIN_SEPARATOR, "/"), path));
            }
            _ => edits.push(path),
        }
    }
    let names: Vec<_> = asked.iter().map(|(name, _)| name.as_str()).collect();
    let staged = git.blobs_at("", &names)?;
    let contents = git.contents(&names, &staged)?;
    let mut is_gits = vec![false; names.len()];

    let history = git.history();
    for revision in &history.snapshots {
        for (at, blob) in git.blobs_at(revision, &names)?.into_iter().enumerate() {
            is_gits[at] |= blob.is_some_and(|blob| blob.id == contents[at]);
        }
    }
    for (from, to) in &history.moves {
        let before = git.blobs_at(from, &names)?;
        for (at, blob) in git.blobs_at(to, &names)?.into_iter().enumerate() {
            is_gits[at] |= blob != before[at] && blob.is_some_and(|blob| blob.id == contents[at]);
        }
    }
    let newest_pack = git.newest_pack();
    for (at, (_, path)) in asked.into_iter().enumerate() {
        let is_staged = staged[at].as_ref().is_some_and(|blob| blob.id == contents[at]);
        if !is_gits[at] && !git.had_stored(&contents[at], &path, is_staged, newest_pack) {
            edits.push(path);
        }
    }
    Some(edits)
}

struct Git {
    checkout: Checkout,
    window: RunPeriod,
    deadline: Instant,
}

#[derive(PartialEq)]
struct StagedBlob {
    id: String,
    size: u64,
}

/// What git did since the window began.
#[derive(Default)]
struct GitWork {
    /// Revisions that hold no edit of the window: `HEAD` before it, and the result of a merge.
    snapshots: Vec<String>,
    /// The commits between which `HEAD` moved other than by a commit of the work tree.
    moves: Vec<(String, String)>,
}

impl Git {
    fn run(&self, args: &[&str], input: &str) -> Option<String> {
        let time_left = self.deadline.checked_duration_since(Instant::now())?;
        git::output_within(&self.checkout.root, args, input, time_left)
    }

    /// A later write hides one in the window, so it counts too.
    fn has_written(&self, name: &str) -> bool {
        let times = FileTimes::of(&self.checkout.git_dir.join(name));
        times.is_some_and(|times| self.window.had_started_by(times.modified))
    }

    fn has_moved_head(&self) -> bool {
        ["HEAD", "logs/HEAD", "reftable/tables.list"].iter().any(|name| self.has_written(name))
    }

    fn history(&self) -> GitWork {
        let mut history = GitWork::default();
        // A merge, a rebase and `stash pop` leave here what they wrote, conflict markers included.
        if self.has_written("AUTO_MERGE") {
            history.snapshots.push("AUTO_MERGE".to_owned());
        }
        if !self.has_moved_head() {
            history.snapshots.push("HEAD".to_owned());
            return history;
        }
        let args = [
            "log",
            "--walk-reflogs",
            MAX_MOVES,
            "--date=unix",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ];
        // A branch with no commit yet has no log. If time ran out instead, the next call says so.
        let log = self.run(&args, "").unwrap_or_default();
        let entries: Vec<_> = log.lines().filter_map(ReflogEntry::parse).collect();
        let recent = entries
            .iter()
            .take_while(|entry| entry.second >= self.window.started.as_second())
            .count();
        for (at, entry) in entries[..recent].iter().enumerate() {
            if !entry.is_commit {
                let from = entries.get(at + 1).map_or(NO_COMMIT, |earlier| earlier.commit);
                history.moves.push((from.to_owned(), entry.commit.to_owned()));
            }
        }
        // With no recent entry the log's dates were set by hand, and its last commit may be the run's.
        if recent > 0 {
            history.snapshots.extend(entries.get(recent).map(|entry| entry.commit.to_owned()));
        }
        history.moves.retain(|(from, to)| from != to);
        history
    }

    /// The blob of each name in a revision, or in the index if the revision is empty.
    fn blobs_at(&self, revision: &str, names: &[&str]) -> Option<Vec<Option<StagedBlob>>> {
        let input: String = names.iter().map(|name| format!("{revision}:./{name}\n")).collect();
        let output = self.run(&["cat-file", "--batch-check"], &input)?;
        let blobs = output.lines().map(|line| {
            let (id, size) = line.split_once(" blob ")?;
            Some(StagedBlob { id: id.to_owned(), size: size.parse().ok()? })
        });
        Some(blobs.collect::<Vec<_>>()).filter(|blobs| blobs.len() == names.len())
    }

    /// The id of the blob that each file holds.
    fn contents(&self, names: &[&str], staged: &[Option<StagedBlob>]) -> Option<Vec<String>> {
        let input: String = names.iter().map(|name| format!("./{name}\n")).collect();
        let output = self.run(&["hash-object", "--no-filters", "--stdin-paths"], &input)?;
        let mut ids: Vec<_> = output.lines().map(str::to_owned).collect();
        if ids.len() != names.len() {
            return None;
        }
        // With CRLF or LFS a file differs from its blob, and only the index knows that it holds it.
        let mut index = None;
        for ((name, id), blob) in names.iter().zip(&mut ids).zip(staged) {
            let Some(blob) = blob else { continue };
            let metadata = self.checkout.root.join(name).metadata().ok()?;
            if metadata.len() == blob.size {
                continue;
            }
            if index.is_none() {
                index = Some(self.index_stamps()?);
            }
            let stamp = (FileTimes::from_metadata(&metadata)?.modified.as_second(), metadata.len());
            if index.as_ref()?.get(*name) == Some(&stamp) {
                id.clone_from(&blob.id);
            }
        }
        Some(ids)
    }

    /// The second of modification and the size that the index remembers of each file.
    fn index_stamps(&self) -> Option<HashMap<String, (i64, u64)>> {
        let output = self.run(&["ls-files", "--debug", "-z"], "")?;
        let mut stamps = HashMap::new();
        let mut records = output.split('\0');
        let mut name = records.next()?;
        // After each name come five lines about it, and then the next name.
        for record in records {
            let lines: Vec<_> = record.splitn(6, '\n').collect();
            let [_, modified, _, _, size, next_name] = lines[..] else { return None };
            let second = modified.split(':').nth(1)?.trim().parse().ok()?;
            let size = size.split_whitespace().nth(1)?.parse().ok()?;
            stamps.insert(name.to_owned(), (second, size));
            name = next_name;
        }
        Some(stamps)
    }

    /// Whether git had this content before the file did. `git add` comes after an edit, and renews
    /// the time of the object or its pack, while `git restore` and `git stash pop` only read it.
    fn had_stored(
        &self,
        id: &str,
        file: &Path,
        is_staged: bool,
        newest_pack: Option<Timestamp>,
    ) -> bool {
        let (Some(file), Some((folder, rest))) = (FileTimes::of(file), id.split_at_checked(2))
        else {
            return false;
        };
        match FileTimes::of(&self.objects().join(folder).join(rest)) {
            Some(object) => {
                let was_stashed = self.window.holds(object.modified);
                object.modified < file.changed && (is_staged || was_stashed)
            }
            None => is_staged && newest_pack.is_none_or(|packed| packed < file.changed),
        }
    }

    fn newest_pack(&self) -> Option<Timestamp> {
        let packs = self.objects().join("pack").read_dir().ok()?.flatten();
        packs.filter_map(|pack| Some(FileTimes::of(&pack.path())?.modified)).max()
    }

    fn objects(&self) -> PathBuf {
        self.checkout.common_dir().join("objects")
    }
}

/// A revision in which every file is missing, for what came before a clone.
const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

struct ReflogEntry<'a> {
    commit: &'a str,
    second: i64,
    is_commit: bool,
}

impl<'a> ReflogEntry<'a> {
    /// A line is `ID HEAD@{SECOND} what happened`.
    fn parse(line: &'a str) -> Option<Self> {
        let (commit, rest) = line.split_once(" HEAD@{")?;
        let (second, subject) = rest.split_once('}')?;
        let is_commit = subject.trim_start().starts_with("commit");
        Some(Self { commit, second: second.parse().ok()?, is_commit })
    }
}
