//! What loads when the client reads or edits a file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::found::Found;
use super::pass::Pass;
use super::{Cause, Loader, Loads, Skipped};
use crate::sys::paths;

/// Where the client puts its own worktrees. It takes each for a copy of the folder that holds them.
const WORKTREES: &str = ".claude/worktrees";

impl Loader {
    /// What touching these files adds to the launch files. They need not exist, and may be
    /// relative to the working directory. A folder stands for the files directly in it.
    pub fn touch(&self, touched: &[PathBuf]) -> Loads {
        let (mut found, mut skipped) = (Vec::new(), Vec::new());
        let mut by_folder: BTreeMap<PathBuf, Vec<Found>> = BTreeMap::new();
        for path in touched {
            let path = self.spelled_from_cwd(path);
            let is_folder = path.is_dir();
            let folder = if is_folder { &path } else { path.parent().unwrap_or(&path) };
            let files = if is_folder { files_in(folder) } else { vec![path.clone()] };
            let files: Vec<_> = files.into_iter().map(|file| self.out_of_worktrees(file)).collect();
            let real = paths::real(&path);
            if self.is_denied(&path) || self.is_denied(&real) {
                skipped.push(Skipped { path, cause: Cause::Denied, importer: None });
                continue;
            }
            if !self.may_work_in(&path) || !self.may_work_in(&real) {
                skipped.extend(self.out_of_reach(folder, &files));
                continue;
            }
            let waiting = by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let mut pass = Pass::on_demand(self);
                let candidates = self.candidates(&mut pass, folder);
                skipped.extend(pass.skipped);
                candidates
            });
            let exists = path.exists();
            let loads =
                |file: &mut Found| (exists || !file.origin.is_agents_md) && applies(file, &files);
            let loaded = waiting.extract_if(.., loads);
            found.extend(loaded.map(|file| Found { trigger: Some(path.clone()), ..file }));
        }
        let explained: HashSet<_> = skipped.iter().map(|miss| miss.path.clone()).collect();
        let waiting =
            by_folder.values().flatten().filter(|file| !explained.contains(&file.source.real));
        skipped.extend(waiting.map(still_waiting));
        self.on_demand_answer(found, skipped)
    }

    /// The scoped rules at and above the working directory, as near misses of no touch at all.
    pub fn untouched(&self) -> Loads {
        let waiting = self.candidates(&mut Pass::on_demand(self), &self.cwd);
        self.on_demand_answer(Vec::new(), waiting.iter().map(still_waiting).collect())
    }

    pub(super) fn on_demand_answer(
        &self,
        mut found: Vec<Found>,
        mut skipped: Vec<Skipped>,
    ) -> Loads {
        if let Some(switch) = self.settings.on_demand_off() {
            skipped =
                found.drain(..).map(|file| file.skipped(Cause::SwitchedOff(switch))).collect();
        }
        self.answer(&found, &skipped, &self.launched().files)
    }

    /// The client goes by a path's spelling, so only a link above the working directory is resolved.
    fn spelled_from_cwd(&self, path: &Path) -> PathBuf {
        let path = self.absolute(path);
        if path.starts_with(&self.cwd) {
            return path;
        }
        let alias = path.ancestors().find(|above| paths::real(above) == self.cwd);
        let rest = alias.and_then(|alias| path.strip_prefix(alias).ok());
        rest.map_or_else(|| path.clone(), |rest| self.absolute(rest))
    }

    /// The path that globs see: `.claude/worktrees/fix/api/a.ts` is matched as `api/a.ts`.
    fn out_of_worktrees(&self, file: PathBuf) -> PathBuf {
        let mut below_cwd = file.ancestors().skip(1).take_while(|folder| *folder != self.cwd);
        let mirrored = below_cwd
            .find(|folder| is_worktree_top(folder))
            .and_then(|top| Some(top.ancestors().nth(3)?.join(file.strip_prefix(top).ok()?)));
        mirrored.unwrap_or(file)
    }

    fn may_work_in(&self, path: &Path) -> bool {
        let from_settings =
            self.settings.extra_folders.iter().map(|f| paths::resolve(&self.cwd, f));
        let mut folders: Vec<_> = from_settings.chain([self.cwd.clone()]).collect();
        folders.extend_from_slice(&self.options.added_dirs);
        folders.iter().any(|folder| path.starts_with(folder))
    }

    /// All that a file in `folder` can load, in the client's order, with the globs still untried.
    fn candidates(&self, pass: &mut Pass, folder: &Path) -> Vec<Found> {
        let mut found = self.personal_scoped_rules(pass);
        if folder.starts_with(&self.cwd) {
            let below: Vec<_> = folder.ancestors().take_while(|own| *own != self.cwd).collect();
            for folder in below.into_iter().rev() {
                found.extend(self.nested_files(pass, folder));
            }
        } else {
            pass.skipped.extend(self.out_of_reach(folder, &[]));
        }
        found.extend(self.scoped_rules_above(pass));
        found
    }

    pub(super) fn nested_files(&self, pass: &mut Pass, folder: &Path) -> Vec<Found> {
        let (launch, here) = (self.launched(), Some(folder));
        let own_files = |pass: &mut Pass| {
            [
                pass.shared_files(folder, here),
                pass.local_file(folder, here),
                pass.project_rules(folder, here),
            ]
            .concat()
        };
        let files = if is_worktree_top(folder) || folder.ends_with(WORKTREES) {
            pass.pass_over(&Cause::WorktreeTop, own_files);
            Vec::new()
        } else {
            own_files(pass)
        };
        let shadow = launch.shadow.clone().or_else(|| self.claude_md_in(folder));
        let agents = pass.agents_beside(folder, here, shadow.as_deref(), &[&launch.files, &files]);
        [files, agents].concat()
    }

    pub(super) fn personal_scoped_rules(&self, pass: &mut Pass) -> Vec<Found> {
        scoped_only(pass, |pass| {
            let rules = |(scope, dir): (_, PathBuf)| self.personal_rules(pass, scope, &dir);
            self.personal_dirs().flat_map(rules).collect()
        })
    }

    pub(super) fn scoped_rules_above(&self, pass: &mut Pass) -> Vec<Found> {
        let mut folders = self.folders_above();
        folders.retain(|folder| !self.launched().main_tree.iter().any(|own| own == folder));
        scoped_only(pass, |pass| folders.iter().flat_map(|f| pass.project_rules(f, None)).collect())
    }

    /// What these files of `folder` would load if the client had been started above it.
    fn out_of_reach(&self, folder: &Path, files: &[PathBuf]) -> Vec<Skipped> {
        let mut pass = Pass::on_demand(self);
        let mut rules = self.scoped_rules_above(&mut pass);
        rules.retain(|rule| applies(rule, files));
        pass.refuse(rules, &Cause::OutsideWorkingDir);
        for folder in paths::real(folder).ancestors().take_while(|own| !self.cwd.starts_with(own)) {
            pass.pass_over(&Cause::OutsideWorkingDir, |pass| self.nested_files(pass, folder));
        }
        pass.skipped
    }
}

fn is_worktree_top(folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| parent.ends_with(WORKTREES))
}

fn still_waiting(file: &Found) -> Skipped {
    file.skipped(match &file.glob_base {
        Some(base) => Cause::NoGlobMatches { base: base.clone(), globs: file.source.patterns() },
        None => Cause::NothingToRead,
    })
}

/// These folders were read at launch too, which has told of all but the scoped rules' own fate.
fn scoped_only(pass: &mut Pass, look: impl FnOnce(&mut Pass) -> Vec<Found>) -> Vec<Found> {
    let told = pass.skipped.len();
    let mut rules = look(pass);
    pass.skipped.truncate(told);
    rules.retain(|rule| rule.glob_base.is_some());
    rules
}

fn applies(candidate: &Found, files: &[PathBuf]) -> bool {
    let Some(base) = &candidate.glob_base else { return true };
    let mut relative = files.iter().filter_map(|file| file.strip_prefix(base).ok());
    relative.any(|file| candidate.source.matches(file))
}

/// With one name that no glob spells out, so that `src/**` applies to a folder with no file yet.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
    files.map(|entry| entry.path()).chain([folder.join("\u{fffd}")]).collect()
}
