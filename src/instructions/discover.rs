//! Finds every file that a touch could load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use ignore::{DirEntry, WalkState};

use super::pass::Pass;
use super::{Instruction, Loader, Skipped};
use crate::git::Checkout;
use crate::git::ignore::Ignores;
use crate::sys::{dirs, paths};

/// The walk's limits. Files do not count, since they cost no more than their directory entry.
const MAX_FOLDERS: usize = 250_000;
const MAX_FOLDERS_FROM_HOME: usize = 10_000;
const MAX_TIME: Duration = Duration::from_secs(20);

/// A folder with one of these may hold instructions.
const NAMES: [&str; 4] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"];

#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// Nested files and scoped rules with their imports; none that loads at launch.
    pub files: Vec<Instruction>,
    pub skipped: Vec<Skipped>,
    /// The walk stopped at a limit, so there may be more.
    pub capped: bool,
}

impl Loader {
    /// Walks the folders below the working directory that git does not ignore.
    pub fn discover(&self) -> Discovery {
        let holds_home = dirs::home().is_some_and(|home| paths::real(&home).starts_with(&self.cwd));
        let limit = if holds_home { MAX_FOLDERS_FROM_HOME } else { MAX_FOLDERS };
        let (folders, capped) = walk(&self.cwd, limit);
        Discovery { capped, ..self.discover_in(&folders) }
    }

    /// The same without a walk, for a caller that knows which folders may hold instructions.
    pub fn discover_in(&self, folders: &BTreeSet<PathBuf>) -> Discovery {
        let mut pass = Pass::on_demand(self);
        let mut found = self.personal_scoped_rules(&mut pass);
        found.extend(self.scoped_rules_above(&mut pass));
        let mut skipped = pass.skipped;
        for folder in folders.iter().filter(|folder| **folder != self.cwd) {
            let mut pass = Pass::on_demand(self);
            found.extend(self.nested_files(&mut pass, folder));
            skipped.extend(pass.skipped);
        }
        // A file that is also imported from elsewhere keeps its own role.
        found.sort_by_key(|file| !file.imported_by.is_empty());
        let loads = self.on_demand_answer(found, skipped);
        Discovery { files: loads.files, skipped: loads.skipped, capped: false }
    }
}

/// The folders that hold one of [`NAMES`], and whether the walk stopped early.
fn walk(root: &Path, max_folders: usize) -> (BTreeSet<PathBuf>, bool) {
    let (visited, capped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let deadline = Instant::now() + MAX_TIME;
    let ignores = Ignores::as_git_sees(root);
    let (holders, received) = mpsc::channel();
    let visit = |entry: DirEntry| {
        let is_below = entry.depth() > 0;
        if is_below && NAMES.iter().any(|name| entry.file_name() == *name) {
            let _ = holders.send(entry.path().with_file_name(""));
            return WalkState::Skip;
        }
        // The names come first, so that an ignored `CLAUDE.local.md` is found.
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_below && (!is_folder || ignores.ignore(entry.path(), true)) {
            return WalkState::Skip;
        }
        if visited.fetch_add(1, Relaxed) >= max_folders || Instant::now() > deadline {
            capped.store(true, Relaxed);
            return WalkState::Quit;
        }
        let is_foreign = entry.file_name() == ".git" || is_worktree(entry.path());
        if is_below && is_foreign { WalkState::Skip } else { WalkState::Continue }
    };
    Ignores::unfiltered_walk(root)
        .build_parallel()
        .run(|| Box::new(|entry| entry.map_or(WalkState::Continue, visit)));
    (received.try_iter().map(|folder| paths::normalize(&folder)).collect(), capped.into_inner())
}

/// A submodule also has a `.git` file, and is part of the project.
fn is_worktree(folder: &Path) -> bool {
    folder.join(".git").is_file()
        && Checkout::find(folder).is_some_and(|checkout| checkout.main_root() != checkout.root)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::instructions::{Kind, Options};

    fn tree(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn the_walk_finds_ignored_names_but_enters_no_ignored_folder_or_worktree() {
        let root = tree(&[
            (".gitignore", "built/\nCLAUDE.local.md\n.claude/"),
            (".git/worktrees/w/commondir", "../.."),
            (".git/modules/sub/HEAD", ""),
            ("a/CLAUDE.local.md", ""),
            ("b/.claude/rules/r.md", ""),
            (".hidden/deep/AGENTS.md", ""),
            ("built/CLAUDE.md", ""),
            ("plain/README.md", ""),
            ("sub/.git", "gitdir: ../.git/modules/sub"),
            ("sub/CLAUDE.md", ""),
            ("w/.git", "gitdir: ../.git/worktrees/w"),
            ("w/CLAUDE.md", ""),
        ]);
        let expected = [".hidden/deep", "a", "b", "sub"].map(|name| root.path().join(name));
        assert_eq!(walk(root.path(), 100), (expected.into(), false));
    }

    #[test]
    fn discovery_lists_what_a_touch_could_load_and_nothing_from_launch() {
        let root = tree(&[
            ("CLAUDE.md", "@a/at-launch.md"),
            (".claude/rules/always.md", "always"),
            (".claude/rules/scoped.md", "---\npaths: nowhere\n---\nscoped"),
            ("a/CLAUDE.md", "@at-launch.md @own.md @../b/CLAUDE.md"),
            ("a/at-launch.md", "launch"),
            ("a/own.md", "own"),
            ("b/CLAUDE.md", "b"),
            ("c/AGENTS.md", "shadowed"),
        ]);
        let loader =
            Loader::with(root.path(), Options { project_only: true, ..Options::default() });
        let found = loader.discover().files;
        let name = |file: &Instruction| file.path.strip_prefix(loader.cwd()).unwrap().to_owned();
        let roles: Vec<_> = found.iter().map(|file| (name(file), file.kind)).collect();
        let expected = [
            (".claude/rules/scoped.md", Kind::Rule),
            ("a/CLAUDE.md", Kind::ClaudeMd),
            ("b/CLAUDE.md", Kind::ClaudeMd),
            ("a/own.md", Kind::Import),
        ];
        assert_eq!(roles, expected.map(|(name, kind)| (PathBuf::from(name), kind)));
    }

    #[test]
    fn the_walk_says_when_it_stops_at_the_cap() {
        let root = tree(&[("a/b/c/CLAUDE.md", "")]);
        assert_eq!(walk(root.path(), 3), (BTreeSet::new(), true));
        assert!(!walk(root.path(), 4).1);
    }
}
