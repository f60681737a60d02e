//! Finds the memory folder as the client does, and loads it with all that it is judged against.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Result, anyhow, bail, ensure};
use jiff::tz::TimeZone;

use super::evidence::{Evidence, InstructionFile};
use super::memory::{self, INDEX, Memory, Note};
use super::signal::claims::ClaimChecker;
use super::{stranded, write};
use crate::client::auto_memory::AutoMemory;
use crate::client::boundary::{Boundary, ChosenBy};
use crate::client::folders;
use crate::git::Checkout;
use crate::instructions::{Kind, Loader, Scope, sent};
use crate::sys::error::Hint;
use crate::sys::{clock, dirs, paths, read};
use crate::ui::term;

const MOST_STRANDED: usize = 5;
const NAME_THE_FOLDER: &str = "Give --dir the folder that holds MEMORY.md.";

/// A memory folder and the project that its notes speak of. Both are real paths.
pub struct MemoryLocation {
    pub dir: PathBuf,
    project: PathBuf,
    /// The path by which the folder was found, and who chose it. It is `None` after `--dir`.
    found_as: Option<(PathBuf, ChosenBy)>,
}

impl MemoryLocation {
    /// The folder that the user has `given`, or else the one that the client would use here.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let cwd = paths::real(&dirs::working()?);
        let place = match given {
            Some(dir) => Self::named(dir, cwd)?,
            None => Self::of_the_client(cwd)?,
        };
        refuse_other_folders(&place.dir).hint(NAME_THE_FOLDER)?;
        Ok(place)
    }

    fn named(given: &Path, cwd: PathBuf) -> Result<Self> {
        let path = match given.to_str() {
            // A shell does not expand the tilde in `--dir=~/notes`.
            Some(written) if written.starts_with("~/") => paths::resolve(&cwd, written),
            _ => cwd.join(given),
        };
        if !path.is_dir() {
            return Err(anyhow!("there is no memory folder at {}", paths::spell(&path)))
                .hint(NAME_THE_FOLDER);
        }
        let dir = paths::real(&path);
        let mut project = cwd;
        // Memory that is kept in another repository speaks of that repository.
        if dir.ends_with(".claude/memory")
            && let Some(owner) = dir.ancestors().nth(2)
            && owner.join(".git").exists()
            && !project.starts_with(owner)
        {
            project = owner.to_owned();
        }
        Ok(Self { dir, project, found_as: None })
    }

    fn of_the_client(cwd: PathBuf) -> Result<Self> {
        let found = AutoMemory::find(&cwd);
        let Some(path) = found.dir.clone() else {
            return Err(anyhow!("there is no memory folder, because HOME is not set"))
                .hint("Set HOME or CLAUDE_CONFIG_DIR, or name the folder with --dir.");
        };
        if !path.is_dir() {
            return Err(anyhow!("there is no memory folder at {}", paths::spell(&path)))
                .hint(why_it_may_be_missing(&found, &cwd));
        }
        let chosen_by = if found.is_chosen_by_project { ChosenBy::Project } else { ChosenBy::User };
        Ok(Self { dir: paths::real(&path), project: cwd, found_as: Some((path, chosen_by)) })
    }

    /// Fails if the repository has led us to a folder outside it, unless the user agrees to that.
    pub fn permit_writing(&self) -> Result<()> {
        let Some((path, chosen_by)) = &self.found_as else { return Ok(()) };
        let way_out =
            format!("If that is your memory folder, name it: --dir {}", paths::spell(&self.dir));
        Boundary::around(&self.project).permit(path, *chosen_by, &way_out)
    }

    /// Reads the notes and the project's instruction files.
    pub fn load(&self) -> Result<(Memory, Evidence)> {
        let loader = Loader::new(&self.project);
        let mut found = loader.launch().files;
        let at_launch: Vec<_> = found.iter().map(|file| file.path.clone()).collect();
        found.extend(loader.discover().files);
        found.retain(|file| file.kind != Kind::Memory && file.scope != Scope::AutoMemory);
        // Projects that keep memory in the repository import its index from CLAUDE.md.
        found.retain(|file| file.path != self.dir.join(INDEX));
        let protected: Vec<_> = found.iter().map(|file| file.path.as_path()).collect();
        let memory = memory::read_folder(&self.dir, &self.project, &protected)?;

        let root =
            Checkout::find(&self.project).map_or(self.project.clone(), |checkout| checkout.root);
        let mut instruction_files = Vec::new();
        let mut budget = memory::SizeBudget::default();
        for file in &found {
            let Ok(text) = read::text(&file.path, sent::MAX_FILE_BYTES) else { continue };
            // Leaving a file out only means that no note is found to repeat it.
            if !budget.admits(&text.content) {
                break;
            }
            let name = term::short_path(&file.found_as, &root).replace('\\', "/");
            instruction_files.push(InstructionFile {
                path: file.path.clone(),
                note: Note::new(&name, text.content, text.encoding, UNIX_EPOCH),
                loads_at_launch: at_launch.contains(&file.path),
            });
        }
        let checker = ClaimChecker::new(&memory);
        let mut evidence =
            Evidence::new(clock::now(), TimeZone::system(), instruction_files, checker);
        evidence.last_dream = write::last_dream(&self.dir);
        Ok((memory, evidence))
    }

    /// Reads the notes again.
    pub fn reread(&self, evidence: &Evidence) -> Result<Memory> {
        let protected: Vec<_> =
            evidence.instruction_files.iter().map(|file| file.path.as_path()).collect();
        memory::read_folder(&self.dir, &self.project, &protected)
    }

    /// Fails if a note or an instruction file is no longer what a plan was made from.
    pub fn check_unchanged(&self, memory: &Memory, evidence: &Evidence) -> Result<()> {
        if let Some(name) = memory.differences(&self.reread(evidence)?).first() {
            bail!("{name} has changed since the plan");
        }
        for InstructionFile { path, note, .. } in &evidence.instruction_files {
            let is_same =
                read::text(path, sent::MAX_FILE_BYTES).is_ok_and(|now| now.content == note.text);
            ensure!(is_same, "{} has changed since the plan", note.name);
        }
        Ok(())
    }
}

/// A mistaken `--dir` must not turn rules or a repository's docs into notes.
fn refuse_other_folders(dir: &Path) -> Result<()> {
    let is_in_rules = dir
        .ancestors()
        .any(|folder| folder.ends_with("rules") && folder.parent().is_some_and(is_config_folder));
    if is_config_folder(dir) || is_in_rules {
        bail!("{} holds instruction files, not auto memory", paths::spell(dir));
    }
    let is_project = [".git", ".claude", "CLAUDE.md"].iter().any(|name| dir.join(name).exists());
    if is_project && !dir.join(INDEX).exists() {
        bail!("{} is a project, not a memory folder", paths::spell(dir));
    }
    Ok(())
}

fn is_config_folder(folder: &Path) -> bool {
    folder.ends_with(".claude")
        || folders::config_dir().is_some_and(|config| paths::real(&config) == folder)
}

fn why_it_may_be_missing(found: &AutoMemory, cwd: &Path) -> String {
    let mut lines = vec![
        "Claude Code makes it when it first saves a note. Name another with --dir.".to_owned(),
    ];
    if let Some(setting) = found.switched_off_by {
        lines.push(format!("Auto memory is switched off by {setting}."));
    }
    if let Some(value) = &found.ignored_setting {
        lines.push(format!(
            "The client ignores the memory folder {value} in the settings: it must be absolute or start with ~/."
        ));
    }
    let root = Checkout::find(cwd).map_or(cwd.to_owned(), |checkout| checkout.main_root());
    let stranded = stranded::memory_folders(&root);
    if !stranded.is_empty() {
        lines.push("If this project was moved or renamed, its memory may be stranded in:".into());
        lines.extend(
            stranded.iter().take(MOST_STRANDED).map(|dir| format!("  {}", paths::spell(dir))),
        );
    }
    lines.join("\n")
}
