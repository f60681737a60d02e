//! What loads when the client starts.
//!
//! A rules folder gives every `*.md` below it that has no `paths`, hidden ones too. The folders of
//! `permissions.additionalDirectories` bring no instructions, unlike those of `--add-dir`.
//!
//! In a worktree that lies inside its repository, the client loads the worktree's files. Of the
//! main checkout it loads only `CLAUDE.local.md`.

use std::path::{Path, PathBuf};

use super::agents_md;
use super::found::{self, Found, ImportRoot};
use super::kind::Kind;
use super::loads::{Loads, Scope};
use super::parsed::ParsedFile;
use super::pass::Pass;
use super::setup::Setup;
use super::skipped::{SkipCause, Skipped};
use crate::client::auto_memory::AutoMemory;
use crate::client::loading::{ADDED_DIRS_SWITCH, AgentsMode};
use crate::git::Checkout;

/// The launch files, and what a later touch needs to know of them.
pub struct Launch {
    pub files: Vec<Found>,
    /// The `CLAUDE.md` that keeps every `AGENTS.md` from standing in.
    pub shadow: Option<PathBuf>,
    /// The folders of the main checkout that lie above this worktree.
    pub main_checkout: Vec<PathBuf>,
    skipped: Vec<Skipped>,
}

impl Launch {
    /// Reads the launch files in the client's order.
    pub fn find(setup: &Setup) -> Self {
        let mut pass = Pass::at_launch(setup);
        let main_checkout = main_checkout_folders(&setup.cwd);
        let mut files = machine_files(&mut pass);
        let (project, shadow) = project_files(&mut pass, &main_checkout);
        files.extend(project);
        files.extend(added_files(&mut pass));
        // A scoped rule waits for a touch.
        files.retain(|file| file.glob_base.is_none());

        if let Some(switch) = setup.settings.all_off() {
            pass.refuse(std::mem::take(&mut files), &SkipCause::SwitchedOff(switch));
        } else if setup.settings.agents_mode == AgentsMode::ManagedOnly {
            let unmanaged = files.extract_if(.., |file| file.origin.scope != Scope::Managed);
            pass.refuse(unmanaged.collect(), &SkipCause::SwitchedOff("managed-only"));
        }
        files.extend(memory_index(&mut pass));
        Self { files, shadow, main_checkout, skipped: pass.skipped }
    }

    /// The launch files and their near misses, as the loader's callers get them.
    pub fn loads(&self, setup: &Setup) -> Loads {
        found::answer(setup, &self.files, &self.skipped, &[])
    }
}

/// The organisation's files and the user's.
fn machine_files(pass: &mut Pass) -> Vec<Found> {
    let setup = pass.setup;
    let mut files = Vec::new();
    for (scope, dir) in setup.machine_dirs() {
        let origin = ImportRoot::new(Kind::ClaudeMd, scope, None);
        files.extend(pass.file(&dir.join("CLAUDE.md"), &origin));
        if scope == Scope::Managed
            && let Some((path, text)) = &setup.settings.managed_text
        {
            let inline = ParsedFile::inline(setup.tree().real(path), text);
            files.push(Found::new(inline.into(), path, origin));
        }
        files.extend(pass.machine_rules(scope, &dir));
    }
    files
}

/// The files at and above the working directory, and the innermost `CLAUDE.md` among them.
fn project_files(pass: &mut Pass, main_checkout: &[PathBuf]) -> (Vec<Found>, Option<PathBuf>) {
    let setup = pass.setup;
    // Whether an `AGENTS.md` loads depends on the folders below it too, so those are read first.
    let mut by_folder = Vec::new();
    let mut shadow = None;
    for folder in setup.folders_above() {
        let is_in_main_checkout = main_checkout.iter().any(|main| main == folder);
        let own_files;
        if is_in_main_checkout {
            own_files = pass.local_file(folder, None);
            shadow = own_files.first().map(|file| file.found_as.clone()).or(shadow);
        } else {
            own_files = folder_files(pass, folder);
            shadow = agents_md::shadow_in(setup, folder).or(shadow);
        }
        by_folder.push((folder, is_in_main_checkout, own_files));
    }
    let claude_files: Vec<_> = by_folder.iter().flat_map(|(_, _, files)| files).cloned().collect();

    let mut files = Vec::new();
    for (folder, is_in_main_checkout, own_files) in by_folder {
        files.extend(own_files);
        if is_in_main_checkout {
            pass.pass_over(&SkipCause::MainWorktree, |pass| pass.shared_files(folder, None));
        } else {
            let in_context = [claude_files.as_slice(), &files];
            let agents = agents_md::that_load(pass, folder, None, shadow.as_deref(), &in_context);
            files.extend(agents);
        }
    }
    (files, shadow)
}

/// The files of the `--add-dir` folders.
fn added_files(pass: &mut Pass) -> Vec<Found> {
    let setup = pass.setup;
    let mut files = Vec::new();
    for dir in &setup.options.added_dirs {
        if setup.settings.loads_added_dirs() {
            files.extend(folder_files(pass, dir));
        } else {
            let cause = SkipCause::NotSwitchedOn(ADDED_DIRS_SWITCH);
            pass.pass_over(&cause, |pass| folder_files(pass, dir));
        }
    }
    files
}

fn folder_files(pass: &mut Pass, folder: &Path) -> Vec<Found> {
    let mut files = pass.shared_files(folder, None);
    files.extend(pass.project_rules(folder, None));
    files.extend(pass.local_file(folder, None));
    files
}

/// A worktree inside its repository has the checked-in files itself, so the client leaves out
/// those of the main checkout's folders.
fn main_checkout_folders(cwd: &Path) -> Vec<PathBuf> {
    let Some(checkout) = Checkout::find(cwd) else { return Vec::new() };
    let main_root = checkout.main_root();
    let above = checkout.root.ancestors().skip(1);
    above.take_while(|folder| folder.starts_with(&main_root)).map(Path::to_owned).collect()
}

/// `MEMORY.md`. Its imports are not followed, and `claudeMdExcludes` does not apply to it.
fn memory_index(pass: &mut Pass) -> Option<Found> {
    let setup = pass.setup;
    // Auto memory belongs to the user, and is left out when the user's files are.
    setup.user_dir()?;
    let memory = AutoMemory::with(&setup.cwd, &setup.settings);
    let path = memory.dir?.join("MEMORY.md");
    let cause = match (setup.files.parse(&path), memory.switched_off_by) {
        (Err(SkipCause::Missing | SkipCause::Empty), _) => return None,
        (_, Some(switch)) => SkipCause::SwitchedOff(switch),
        (Err(cause), None) => cause,
        (Ok(index), None) => {
            let origin = ImportRoot::new(Kind::Memory, Scope::AutoMemory, None);
            return Some(Found::new(index, &path, origin));
        }
    };
    pass.skipped.push(Skipped { path, cause, importer: None });
    None
}
