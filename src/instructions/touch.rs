//! What loads when the client reads or edits a file.
//!
//! - A Read of a missing file is a touch too, but a touch that `permissions.deny` refuses is none.
//! - Folders that git ignores, such as `node_modules`, load like any other.
//! - Once Claude has itself read or written a nested `CLAUDE.md`, even one line of it, the client
//!   no longer loads that file.
//! - A path that leaves the working directory through a symlink loads nothing.
//! - A path in an added folder loads the matching rules of the folders above the working directory,
//!   and none of the added folder's own files.
//! - From the main checkout, the client takes `.claude/worktrees/NAME/` for the project's root. So
//!   the files at the top of that folder do not load, while deeper ones do.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::agents_md;
use super::found::{self, Found};
use super::launch::Launch;
use super::loads::{Loads, Touches, Triggered};
use super::pass::Pass;
use super::setup::{Setup, WORKTREES};
use super::skipped::{SkipCause, Skipped};
use super::touched::{Touched, is_worktree_top};

/// A client that has loaded its launch files, and loads the others on demand.
pub struct OnDemand<'a> {
    pub setup: &'a Setup,
    pub launch: &'a Launch,
}

impl OnDemand<'_> {
    /// What touching these paths adds to the launch files.
    pub fn touch(&self, paths: &[PathBuf]) -> Loads {
        let mut found = Vec::new();
        let mut skipped = Vec::new();
        // For each touched folder, the files that a path in it could load and none has so far.
        let mut waiting: BTreeMap<PathBuf, Vec<Found>> = BTreeMap::new();
        for path in paths {
            let touched = Touched::new(self.setup, path);
            if touched.is_denied {
                skipped.push(Skipped {
                    path: touched.path,
                    cause: SkipCause::Denied,
                    importer: None,
                });
                continue;
            }
            if touched.is_out_of_reach {
                skipped.extend(self.out_of_reach(&touched.folder, &touched.files));
                continue;
            }
            let candidates = waiting.entry(touched.folder.clone()).or_insert_with(|| {
                let mut pass = Pass::on_demand(self.setup);
                let candidates = self.candidates(&mut pass, &touched.folder);
                skipped.extend(pass.skipped);
                candidates
            });
            // An `AGENTS.md` comes only with a Read that succeeds.
            let can_be_read = self.setup.tree().exists(&touched.path);
            let loaded = candidates.extract_if(.., |file| {
                (can_be_read || !file.origin.is_agents_md) && applies(file, &touched.files)
            });
            found.extend(loaded.map(|file| Found { trigger: Some(touched.path.clone()), ..file }));
        }
        let explained: HashSet<_> = skipped.iter().map(|miss| miss.path.clone()).collect();
        for file in waiting.values().flatten() {
            if !explained.contains(&file.parsed.real) {
                skipped.push(still_waiting(file));
            }
        }
        self.answer(&found, &skipped)
    }

    /// What each of these paths loads by itself. Every folder is looked at only once.
    pub fn touch_each(&self, paths: &[PathBuf]) -> Touches {
        let mut touches = Touches { files: Vec::new(), by_path: vec![Vec::new(); paths.len()] };
        if self.setup.settings.on_demand_off().is_some() {
            return touches;
        }
        let mut pass = Pass::on_demand(self.setup);
        let mut rules = self.machine_scoped_rules(&mut pass);
        rules.extend(self.scoped_rules_above(&mut pass));
        let at_launch: HashSet<_> =
            self.launch.files.iter().map(|file| &file.parsed.real).collect();
        let mut nested: HashMap<PathBuf, Vec<Found>> = HashMap::new();
        let mut numbers = HashMap::new();
        for (path, loads) in paths.iter().zip(&mut touches.by_path) {
            let touched = Touched::new(self.setup, path);
            if touched.is_denied || touched.is_out_of_reach {
                continue;
            }
            let folders = self.setup.folders_down_to(&touched.folder);
            for folder in &folders {
                if !nested.contains_key(*folder) {
                    let files = self.nested_files(&mut Pass::on_demand(self.setup), folder);
                    nested.insert(folder.to_path_buf(), files);
                }
            }
            for file in folders.iter().flat_map(|folder| &nested[*folder]).chain(&rules) {
                if applies(file, &touched.files) && !at_launch.contains(&file.parsed.real) {
                    let number = *numbers.entry(file.parsed.real.clone()).or_insert_with(|| {
                        touches.files.push(file.instruction(self.setup.options.window));
                        touches.files.len() - 1
                    });
                    loads.push(Triggered { file: number, needs_read: file.origin.is_agents_md });
                }
            }
        }
        touches
    }

    /// The scoped rules at and above the working directory, as near misses.
    pub fn untouched(&self) -> Loads {
        let waiting = self.candidates(&mut Pass::on_demand(self.setup), &self.setup.cwd);
        self.answer(&[], &waiting.iter().map(still_waiting).collect::<Vec<_>>())
    }

    /// Turns files that load on demand into an answer, unless a switch keeps them from loading.
    pub fn answer(&self, found: &[Found], skipped: &[Skipped]) -> Loads {
        let Some(switch) = self.setup.settings.on_demand_off() else {
            return found::answer(self.setup, found, skipped, &self.launch.files);
        };
        let refused: Vec<_> =
            found.iter().map(|file| file.skipped(SkipCause::SwitchedOff(switch))).collect();
        found::answer(self.setup, &[], &refused, &self.launch.files)
    }

    /// The files and rules of one folder below the working directory.
    pub fn nested_files(&self, pass: &mut Pass, folder: &Path) -> Vec<Found> {
        let mut files = Vec::new();
        if is_worktree_top(folder) || folder.ends_with(WORKTREES) {
            pass.pass_over(&SkipCause::WorktreeTop, |pass| claude_files(pass, folder));
        } else {
            files = claude_files(pass, folder);
        }
        let shadow =
            self.launch.shadow.clone().or_else(|| agents_md::shadow_in(self.setup, folder));
        let in_context = [self.launch.files.as_slice(), &files];
        let agents =
            agents_md::that_load(pass, folder, Some(folder), shadow.as_deref(), &in_context);
        files.extend(agents);
        files
    }

    /// The scoped rules of the organisation and the user.
    pub fn machine_scoped_rules(&self, pass: &mut Pass) -> Vec<Found> {
        let dirs = self.setup.machine_dirs();
        scoped_only(pass, |pass| {
            dirs.iter().flat_map(|(scope, dir)| pass.machine_rules(*scope, dir)).collect()
        })
    }

    /// The scoped rules of the folders at and above the working directory.
    pub fn scoped_rules_above(&self, pass: &mut Pass) -> Vec<Found> {
        let mut folders = self.setup.folders_above();
        folders.retain(|folder| !self.launch.main_checkout.iter().any(|main| main == folder));
        scoped_only(pass, |pass| {
            folders.iter().flat_map(|folder| pass.project_rules(folder, None)).collect()
        })
    }

    /// All that a file in `folder` can load, in the client's order, with the globs still untried.
    fn candidates(&self, pass: &mut Pass, folder: &Path) -> Vec<Found> {
        let mut found = self.machine_scoped_rules(pass);
        for nested in self.setup.folders_down_to(folder) {
            found.extend(self.nested_files(pass, nested));
        }
        if !folder.starts_with(&self.setup.cwd) {
            pass.skipped.extend(self.out_of_reach(folder, &[]));
        }
        found.extend(self.scoped_rules_above(pass));
        found
    }

    /// What these files of `folder` would load if the client had been started above it.
    fn out_of_reach(&self, folder: &Path, files: &[PathBuf]) -> Vec<Skipped> {
        let mut pass = Pass::on_demand(self.setup);
        let mut rules = self.scoped_rules_above(&mut pass);
        rules.retain(|rule| applies(rule, files));
        pass.refuse(rules, &SkipCause::OutsideWorkingDir);
        let real = self.setup.tree().real(folder);
        for outside in real.ancestors().take_while(|ancestor| !self.setup.cwd.starts_with(ancestor))
        {
            pass.pass_over(&SkipCause::OutsideWorkingDir, |pass| self.nested_files(pass, outside));
        }
        pass.skipped
    }
}

/// All of a nested folder's files but its `AGENTS.md`. The order is not the one at launch.
fn claude_files(pass: &mut Pass, folder: &Path) -> Vec<Found> {
    let mut files = pass.shared_files(folder, Some(folder));
    files.extend(pass.local_file(folder, Some(folder)));
    files.extend(pass.project_rules(folder, Some(folder)));
    files
}

/// Why a candidate has not loaded, though its folder was touched.
fn still_waiting(file: &Found) -> Skipped {
    file.skipped(match &file.glob_base {
        Some(base) => {
            SkipCause::NoGlobMatches { base: base.clone(), globs: file.parsed.patterns() }
        }
        None => SkipCause::NothingToRead,
    })
}

/// The scoped rules among those that `look` finds. The launch read the same folders and has
/// reported their near misses, so those are dropped here.
fn scoped_only(pass: &mut Pass, look: impl FnOnce(&mut Pass) -> Vec<Found>) -> Vec<Found> {
    let skipped_before = pass.skipped.len();
    let mut rules = look(pass);
    pass.skipped.truncate(skipped_before);
    rules.retain(|rule| rule.glob_base.is_some());
    rules
}

/// Whether a candidate has no globs, or they match one of the files.
fn applies(candidate: &Found, files: &[PathBuf]) -> bool {
    let Some(base) = &candidate.glob_base else { return true };
    let mut relative = files.iter().filter_map(|file| file.strip_prefix(base).ok());
    relative.any(|file| candidate.parsed.matches(file))
}
