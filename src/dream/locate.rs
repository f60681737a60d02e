//! Finds the memory folder as the client does, and loads it with all that it is judged against.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Result, anyhow, bail, ensure};
use jiff::tz::TimeZone;

use super::context::{Context, Source};
use super::memory::{INDEX, Memory, Note};
use super::signal::claims::Checker;
use crate::client::auto_memory::AutoMemory;
use crate::client::boundary::{Boundary, ChosenBy};
use crate::client::folders;
use crate::git::Checkout;
use crate::instructions::{Instruction, Kind, Loader, Scope, sent};
use crate::sys::error::Hint;
use crate::sys::{clock, dirs, paths, read};
use crate::ui::term;

const MOST_STRANDED: usize = 5;

/// Real paths, both.
pub struct Place {
    pub dir: PathBuf,
    pub project: PathBuf,
    /// The path by which the folder was found, and who chose it. It is `None` after `--dir`.
    found_as: Option<(PathBuf, ChosenBy)>,
}

impl Place {
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let cwd = paths::real(&dirs::working()?);
        let mut found_as = None;
        let tried = match given {
            Some(dir) => dir
                .to_str()
                .filter(|dir| dir.starts_with("~/"))
                .map_or(cwd.join(dir), |dir| paths::resolve(&cwd, dir)),
            None => {
                let memory = AutoMemory::find(&cwd);
                let Some(dir) = memory.dir else {
                    return Err(anyhow!("there is no memory folder, because HOME is not set"))
                        .hint("Set HOME or CLAUDE_CONFIG_DIR, or name the folder with --dir.");
                };
                let chosen_by =
                    if memory.is_chosen_by_project { ChosenBy::Project } else { ChosenBy::User };
                found_as = Some((dir.clone(), chosen_by));
                dir
            }
        };
        if !tried.is_dir() {
            let hint = if given.is_some() {
                "Give --dir the folder that holds MEMORY.md.".into()
            } else {
                advice(&cwd)
            };
            return Err(anyhow!("there is no memory folder at {}", tried.display())).hint(hint);
        }
        let dir = paths::real(&tried);
        refuse_other_folders(&dir).hint("Give --dir the folder that holds MEMORY.md.")?;
        // Memory that is kept in a repository speaks of that repository.
        let owner = dir
            .parent()
            .filter(|_| given.is_some() && dir.ends_with(".claude/memory"))
            .and_then(Path::parent);
        let owner = owner.filter(|owner| owner.join(".git").exists() && !cwd.starts_with(owner));
        Ok(Self { project: owner.map_or(cwd, Path::to_owned), dir, found_as })
    }

    /// Fails if the repository has led us to a folder outside it, unless the user agrees to that.
    pub fn permit_writing(&self) -> Result<()> {
        let Some((path, chosen_by)) = &self.found_as else { return Ok(()) };
        let way_out =
            format!("If that is your memory folder, name it: --dir {}", self.dir.display());
        Boundary::around(&self.project).permit(path, *chosen_by, &way_out)
    }

    pub fn load(&self) -> Result<(Memory, Context)> {
        let loader = Loader::new(&self.project);
        let mut files = loader.launch().files;
        let at_launch: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        files.extend(loader.discover().files);
        files.retain(|file| file.kind != Kind::Memory && file.scope != Scope::AutoMemory);
        // Projects that keep memory in the repository import its index from CLAUDE.md.
        files.retain(|file| file.path != self.dir.join(INDEX));
        let paths: Vec<_> = files.iter().map(|file| file.path.as_path()).collect();
        let memory = Memory::read(&self.dir, &self.project, &paths)?;
        let root =
            Checkout::find(&self.project).map_or(self.project.clone(), |checkout| checkout.root);
        let sources = files
            .iter()
            .filter_map(|file| source(file, &root, at_launch.contains(&file.path)))
            .collect();
        let mut context =
            Context::new(clock::now(), TimeZone::system(), sources, Checker::new(&memory));
        context.last_dream = super::store::last_dream(&self.dir);
        Ok((memory, context))
    }

    pub fn reread(&self, context: &Context) -> Result<Memory> {
        let paths: Vec<_> = context.sources.iter().map(|source| source.path.as_path()).collect();
        Memory::read(&self.dir, &self.project, &paths)
    }

    /// Fails if a note or an instruction file is no longer what a plan was made from.
    pub fn check_unchanged(&self, memory: &Memory, context: &Context) -> Result<()> {
        let now = self.reread(context)?;
        if let Some(name) = memory.differences(&now).first() {
            bail!("{name} has changed since the plan");
        }
        for Source { path, note, .. } in &context.sources {
            let is_same =
                read::text(path, sent::MAX_FILE_BYTES).is_ok_and(|text| text.content == note.text);
            ensure!(is_same, "{} has changed since the plan", note.name);
        }
        Ok(())
    }
}

fn source(file: &Instruction, root: &Path, loads_at_launch: bool) -> Option<Source> {
    let text = read::text(&file.path, sent::MAX_FILE_BYTES).ok()?;
    let name = term::short_path(&file.found_as, root).replace('\\', "/");
    Some(Source {
        path: file.path.clone(),
        loads_at_launch,
        note: Note::new(&name, text.content, text.encoding, UNIX_EPOCH),
    })
}

/// A mistaken `--dir` must not turn rules or a repository's docs into notes.
fn refuse_other_folders(dir: &Path) -> Result<()> {
    let config = folders::config_dir().map(|config| paths::real(&config));
    let is_config =
        |folder: &Path| folder.ends_with(".claude") || Some(folder) == config.as_deref();
    let is_rules =
        |folder: &Path| folder.ends_with("rules") && folder.parent().is_some_and(is_config);
    ensure!(
        !is_config(dir) && !dir.ancestors().any(is_rules),
        "{} holds instruction files, not auto memory",
        dir.display()
    );
    let is_project = [".git", ".claude", "CLAUDE.md"].iter().any(|name| dir.join(name).exists());
    ensure!(
        !is_project || dir.join(INDEX).exists(),
        "{} is a project, not a memory folder",
        dir.display()
    );
    Ok(())
}

fn advice(cwd: &Path) -> String {
    let found = AutoMemory::find(cwd);
    let mut lines = vec![
        "Claude Code makes it when it first saves a note. Name another with --dir.".to_owned(),
    ];
    lines.extend(
        found.switched_off_by.map(|setting| format!("Auto memory is switched off by {setting}.")),
    );
    lines.extend(found.ignored_setting.map(|value| format!("The client ignores the memory folder {value} in the settings: it must be absolute or start with ~/.")));
    let stranded =
        stranded(&Checkout::find(cwd).map_or(cwd.to_owned(), |checkout| checkout.main_root()));
    if !stranded.is_empty() {
        lines.push("If this project was moved or renamed, its memory may be stranded in:".into());
        lines.extend(stranded.iter().take(MOST_STRANDED).map(|dir| format!("  {}", dir.display())));
    }
    lines.join("\n")
}

/// Memory folders of projects with this one's name, then of projects that are gone.
fn stranded(root: &Path) -> Vec<PathBuf> {
    let ending = format!("-{}", folders::slug(Path::new(root.file_name().unwrap_or_default())));
    let projects = folders::projects_dir().and_then(|dir| fs::read_dir(dir).ok());
    let candidate = |entry: fs::DirEntry| {
        let (slug, memory) = (entry.file_name().into_string().ok()?, entry.path().join("memory"));
        fs::read_dir(&memory).ok()?.next()?.ok()?;
        let has_the_name = slug.ends_with(&ending);
        let top = root.ancestors().last()?;
        let is_gone = || {
            slug.strip_prefix(&folders::slug(top)).is_some_and(|rest| !leads_to_folder(top, rest))
        };
        (has_the_name || is_gone()).then_some((!has_the_name, memory))
    };
    let mut found: Vec<_> =
        projects.into_iter().flatten().flatten().filter_map(candidate).collect();
    found.sort();
    found.into_iter().map(|(_, memory)| memory).collect()
}

/// Whether a path below `folder` has this slug. Slugs lose information, so the disk is asked.
fn leads_to_folder(folder: &Path, slug: &str) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        match slug.strip_prefix(&folders::slug(Path::new(&entry.file_name()))) {
            Some("") => true,
            Some(rest) => {
                rest.strip_prefix('-').is_some_and(|rest| leads_to_folder(&entry.path(), rest))
            }
            None => false,
        }
    })
}
