//! Visits the folders of a tree on several threads.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MAX_THREADS: usize = 8;
/// Starting a thread takes about as long as listing this many folders.
const FOLDERS_WORTH_A_THREAD: usize = 16;

/// Calls `visit` with `root`, and then with each folder that a visit returns. It goes level by level,
/// so a caller that stops at a limit has seen the folders nearest to the root.
pub fn level_by_level(root: &Path, visit: impl Fn(&Path) -> Vec<PathBuf> + Sync) {
    let mut level = vec![root.to_owned()];
    while !level.is_empty() {
        level = visit_all(&level, &visit);
    }
}

fn visit_all(level: &[PathBuf], visit: &(dyn Fn(&Path) -> Vec<PathBuf> + Sync)) -> Vec<PathBuf> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut below = Vec::new();
        while let Some(folder) = level.get(next.fetch_add(1, Ordering::Relaxed)) {
            below.extend(visit(folder));
        }
        below
    };
    thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let others: Vec<_> = (1..threads_for(level.len()))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns).ok())
            .collect();
        let mut below = take_turns();
        for other in others {
            below.extend(other.join().expect("a visit does not panic"));
        }
        below
    })
}

fn threads_for(folders: usize) -> usize {
    let wanted = (folders / FOLDERS_WORTH_A_THREAD).min(MAX_THREADS);
    // Counting the processors reads several files, which a small tree is spared.
    if wanted <= 1 {
        1
    } else {
        thread::available_parallelism().map_or(1, NonZero::get).min(wanted)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn every_folder_is_visited_once_and_none_before_a_higher_one() {
        let visited = Mutex::new(Vec::new());
        level_by_level(Path::new("r"), |folder| {
            visited.lock().unwrap().push(folder.to_owned());
            let children = if folder.iter().count() < 3 { 40 } else { 0 };
            (0..children).map(|child| folder.join(child.to_string())).collect()
        });
        let mut visited = visited.into_inner().unwrap();
        assert!(visited.is_sorted_by_key(|folder| folder.iter().count()));
        visited.sort();
        visited.dedup();
        assert_eq!(visited.len(), 1 + 40 + 40 * 40);
    }
}
