//! The versions of one file that git has.

use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::checkout::Checkout;
use super::command::{bytes_within, output_within};

/// Only this many of the latest commits that changed a file are looked at.
const MAX_COMMITS: &str = "--max-count=200";

/// A file as one commit left it.
pub struct CommittedFile {
    pub commit: String,
    pub time: Timestamp,
    pub text: String,
}

/// The versions of the file at this real path on any branch, the latest first. There are none if
/// git does not have the file, or has not answered within `time`.
pub fn versions_of(path: &Path, time: Duration) -> Vec<CommittedFile> {
    read_versions(path, time).unwrap_or_default()
}

fn read_versions(path: &Path, time: Duration) -> Option<Vec<CommittedFile>> {
    let started = Instant::now();
    let root = Checkout::find(path.parent()?)?.root;
    let parts: Option<Vec<_>> = path.strip_prefix(&root).ok()?.iter().map(|p| p.to_str()).collect();
    let name = parts?.join("/");
    // Git reads the names of objects line by line.
    if name.contains(['\n', '\r']) {
        return None;
    }
    let args =
        ["log", MAX_COMMITS, "--format=%H %ct", "HEAD", "--branches", "--remotes", "--", &name];
    let log = output_within(&root, &args, "", time)?;
    let commits: Vec<_> = log.lines().filter_map(|line| line.split_once(' ')).collect();
    let wanted: String = commits.iter().map(|(commit, _)| format!("{commit}:{name}\n")).collect();
    let time_left = time.checked_sub(started.elapsed())?;
    let batch = bytes_within(&root, &["cat-file", "--batch=%(objectsize)"], &wanted, time_left)?;

    let mut rest = batch.as_slice();
    let mut versions = Vec::new();
    for (commit, seconds) in commits {
        let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
        rest = after;
        // A commit that deleted the file has the header "NAME missing", and no content.
        let Ok(size) = String::from_utf8_lossy(header).trim().parse::<usize>() else { continue };
        let text = String::from_utf8_lossy(rest.get(..size)?).into_owned();
        rest = rest.get(size + 1..)?;
        let time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        versions.push(CommittedFile {
            commit: commit.to_owned(),
            time: time.unwrap_or_default(),
            text,
        });
    }
    Some(versions)
}
