//! What loads when the client starts.

use std::path::{Path, PathBuf};

use super::found::{Found, Origin};
use super::pass::Pass;
use super::sources::Source;
use super::{Cause, Kind, Loader, Loads, Scope, Skipped};
use crate::client::auto_memory::AutoMemory;
use crate::client::loading::{ADDED_DIRS_SWITCH, AgentsMode};
use crate::git::Checkout;

pub struct Launch {
    pub files: Vec<Found>,
    skipped: Vec<Skipped>,
    /// The `CLAUDE.md` that keeps every `AGENTS.md` from standing in.
    pub shadow: Option<PathBuf>,
    /// The folders of the main checkout that lie above this worktree.
    pub main_tree: Vec<PathBuf>,
}

impl Loader {
    /// What loads at launch, `MEMORY.md` included.
    pub fn launch(&self) -> Loads {
        let launch = self.launched();
        self.answer(&launch.files, &launch.skipped, &[])
    }

    pub(super) fn launched(&self) -> &Launch {
        self.launch.get_or_init(|| {
            let mut pass = Pass::at_launch(self);
            let main_tree = self.main_tree_folders();
            let mut files = Vec::new();
            for (scope, dir) in self.personal_dirs() {
                let origin = Origin::new(Kind::ClaudeMd, scope, None);
                files.extend(pass.file(&dir.join("CLAUDE.md"), &origin));
                if scope == Scope::Managed
                    && let Some((path, text)) = &self.settings.managed_text
                {
                    files.push(Found::new(Source::inline(path, text).into(), path, origin));
                }
                files.extend(self.personal_rules(&mut pass, scope, &dir));
            }
            let (project, shadow) = self.project_files(&mut pass, &main_tree);
            files.extend(project);
            for dir in &self.options.added_dirs {
                if self.settings.loads_added_dirs() {
                    files.extend(folder_files(&mut pass, dir));
                } else {
                    let cause = Cause::NotSwitchedOn(ADDED_DIRS_SWITCH);
                    pass.pass_over(&cause, |pass| folder_files(pass, dir));
                }
            }
            files.retain(|file| file.glob_base.is_none());

            if let Some(switch) = self.settings.all_off() {
                pass.refuse(std::mem::take(&mut files), &Cause::SwitchedOff(switch));
            } else if self.settings.agents_mode == AgentsMode::ManagedOnly {
                let dropped = files.extract_if(.., |file| file.origin.scope != Scope::Managed);
                pass.refuse(dropped.collect(), &Cause::SwitchedOff("managed-only"));
            }
            files.extend(self.memory_index(&mut pass));
            Launch { files, skipped: pass.skipped, shadow, main_tree }
        })
    }

    /// The organisation's folder and the user's.
    pub(super) fn personal_dirs(&self) -> impl Iterator<Item = (Scope, PathBuf)> {
        let dirs = [(Scope::Managed, self.managed_dir()), (Scope::User, self.user_dir())];
        dirs.into_iter().filter_map(|(scope, dir)| Some((scope, dir?)))
    }

    /// Their globs are matched from the working directory.
    pub(super) fn personal_rules(&self, pass: &mut Pass, scope: Scope, dir: &Path) -> Vec<Found> {
        let holder = if scope == Scope::Managed { dir.join(".claude") } else { dir.to_owned() };
        pass.rules(&holder.join("rules"), &Origin::new(Kind::Rule, scope, None), &self.cwd)
    }

    fn project_files(
        &self,
        pass: &mut Pass,
        main_tree: &[PathBuf],
    ) -> (Vec<Found>, Option<PathBuf>) {
        let folders = self.folders_above();
        let in_main_tree = |folder: &Path| main_tree.iter().any(|own| own == folder);
        let own_files = |folder: &&Path| {
            if !in_main_tree(folder) {
                return folder_files(pass, folder);
            }
            pass.local_file(folder, None)
        };
        let by_folder: Vec<_> = folders.iter().map(own_files).collect();
        let all = by_folder.concat();
        let claude_md = |(folder, own): (&&Path, &Vec<Found>)| {
            if in_main_tree(folder) {
                Some(own.first()?.found_as.clone())
            } else {
                self.claude_md_in(folder)
            }
        };
        let shadow = folders.iter().zip(&by_folder).rev().find_map(claude_md);

        let mut files = Vec::new();
        for (folder, own) in folders.into_iter().zip(by_folder) {
            files.extend(own);
            if in_main_tree(folder) {
                pass.pass_over(&Cause::MainWorktree, |pass| pass.shared_files(folder, None));
            } else {
                let agents = pass.agents_beside(folder, None, shadow.as_deref(), &[&all, &files]);
                files.extend(agents);
            }
        }
        (files, shadow)
    }

    /// A worktree inside its repository has the checked-in files itself, so the client leaves out
    /// those of the main checkout.
    fn main_tree_folders(&self) -> Vec<PathBuf> {
        let Some(checkout) = Checkout::find(&self.cwd) else { return Vec::new() };
        let main = checkout.main_root();
        let above = checkout.root.ancestors().skip(1);
        above.take_while(|folder| folder.starts_with(&main)).map(Path::to_owned).collect()
    }

    /// Its imports are not followed, and `claudeMdExcludes` does not apply to it.
    fn memory_index(&self, pass: &mut Pass) -> Option<Found> {
        self.user_dir()?;
        let memory = AutoMemory::with(&self.cwd, &self.settings);
        let path = memory.dir?.join("MEMORY.md");
        let cause = match (self.sources.file(&path), memory.switched_off_by) {
            (Err(Cause::Missing | Cause::Empty), _) => return None,
            (_, Some(switch)) => Cause::SwitchedOff(switch),
            (Err(cause), None) => cause,
            (Ok(source), None) => {
                let origin = Origin::new(Kind::Memory, Scope::AutoMemory, None);
                return Some(Found::new(source, &path, origin));
            }
        };
        pass.skipped.push(Skipped { path, cause, importer: None });
        None
    }
}

fn folder_files(pass: &mut Pass, folder: &Path) -> Vec<Found> {
    [
        pass.shared_files(folder, None),
        pass.project_rules(folder, None),
        pass.local_file(folder, None),
    ]
    .concat()
}
