//! What loads when the client reads or edits a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::pass::{Found, Pass, first_claude_md};
use super::{Cause, Loader, Loads, Skipped};
use crate::sys::paths;

impl Loader {
    /// What touching these files adds to the launch files. They need not exist, and may be
    /// relative to the working directory. A folder stands for the files directly in it.
    pub fn touch(&self, touched: &[PathBuf]) -> Loads {
        let (mut found, mut skipped) = (Vec::new(), Vec::new());
        let mut by_folder: HashMap<PathBuf, Vec<Found>> = HashMap::new();
        for path in touched {
            let path = self.spelled_from_cwd(path);
            let is_folder = path.is_dir();
            let folder = if is_folder { &path } else { path.parent().unwrap_or(&path) };
            if !self.may_work_in(&path) {
                skipped.extend(self.out_of_reach(folder));
                continue;
            }
            let files = if is_folder { files_in(folder) } else { vec![path.clone()] };
            let waiting = by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let mut pass = Pass::on_demand(self);
                let candidates = self.candidates(&mut pass, folder);
                skipped.extend(pass.skipped);
                candidates
            });
            let loaded = waiting.extract_if(.., |candidate| applies(candidate, &files));
            found.extend(loaded.map(|file| Found { trigger: Some(path.clone()), ..file }));
        }
        let mut unmatched: Vec<_> = by_folder.into_values().flatten().collect();
        unmatched.sort_by(|a, b| a.source.real.cmp(&b.source.real));
        let no_match = |rule: &Found| rule.skipped(Cause::NoGlobMatches(rule.source.patterns()));
        skipped.extend(unmatched.iter().map(no_match));
        self.on_demand_answer(found, skipped)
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

    /// A path must be in a working folder both as it is spelled and as it resolves.
    fn may_work_in(&self, path: &Path) -> bool {
        let from_settings =
            self.settings.extra_folders.iter().map(|f| paths::resolve(&self.cwd, f));
        let mut folders: Vec<_> = from_settings.chain([self.cwd.clone()]).collect();
        folders.extend_from_slice(&self.options.added_dirs);
        [path, &paths::real(path)].iter().all(|path| folders.iter().any(|f| path.starts_with(f)))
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
            pass.skipped.extend(self.out_of_reach(folder));
        }
        found.extend(self.scoped_rules_above(pass));
        found
    }

    pub(super) fn nested_files(&self, pass: &mut Pass, folder: &Path) -> Vec<Found> {
        let (launch, here) = (self.launched(), Some(folder));
        let mut files = [pass.shared_files(folder, here), pass.local_file(folder, here)].concat();
        let shadow = launch.shadow.clone().or_else(|| first_claude_md(&files));
        files.extend(pass.project_rules(folder, here));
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

    /// The files that a touch in `folder` would load if the client had been started above it.
    fn out_of_reach(&self, folder: &Path) -> Vec<Skipped> {
        let mut pass = Pass::on_demand(self);
        for folder in paths::real(folder).ancestors().take_while(|own| !self.cwd.starts_with(own)) {
            pass.pass_over(&Cause::OutsideWorkingDir, |pass| self.nested_files(pass, folder));
        }
        pass.skipped
    }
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
