//! The commands of `inctx dream`, and which phases each of them runs.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::evidence::Evidence;
use super::inventory::MemoryInventory;
use super::locate::MemoryLocation;
use super::memory::Memory;
use super::plan::{self, DreamAction, DreamKind};
use super::proposal::DreamProposal;
use super::report::ApplyReport;
use super::{checks, view, write};
use crate::edit::{self, Choice, Decision, Effect as _, Offer, Rewrite};
use crate::sys::error::Hint;
use crate::sys::paths;
use crate::ui::{output, term};

/// How a command ended, if it could run at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DreamEnding {
    Fine,
    /// There are findings, the apply made a check fail, or consent was not given.
    Failed,
}

/// Which of the commands that apply actions is running.
pub enum ApplyMode {
    /// `dream apply` shows only what it changes.
    ActionsOnly,
    /// Bare `dream` shows all four phases.
    Folder,
    /// `dream prune` shows all four phases for one note.
    Note(PathBuf),
}

/// One run of `inctx dream` on one memory folder.
pub struct Dream {
    place: MemoryLocation,
    choice: Choice,
    out: BufWriter<output::Stdout>,
}

impl Dream {
    /// Finds the memory folder, which is `dir` if the user named one.
    pub fn open(dir: Option<&Path>, choice: Choice) -> Result<Self> {
        Ok(Self {
            place: MemoryLocation::find(dir)?,
            choice,
            out: BufWriter::new(output::stdout()),
        })
    }

    /// `dream audit` runs phases 1 and 2.
    pub fn audit(mut self) -> Result<DreamEnding> {
        let (memory, evidence) = self.load()?;
        let inventory = MemoryInventory::of(&memory, &evidence);
        if self.choice.json {
            term::write_json(&mut self.out, &inventory)?;
        } else {
            view::inventory::show(&mut self.out, &inventory)?;
        }
        self.finish(!inventory.has_findings())
    }

    /// `dream plan` runs phases 1 to 3.
    pub fn plan(mut self) -> Result<DreamEnding> {
        let (memory, evidence) = self.load()?;
        if !self.choice.json {
            view::inventory::show(&mut self.out, &MemoryInventory::of(&memory, &evidence))?;
        }
        Offer::new(&DreamProposal::new(&memory, &evidence), &self.choice)?.show(&mut self.out)?;
        self.finish(true)
    }

    /// `dream undo` takes back the last apply.
    pub fn undo(mut self) -> Result<DreamEnding> {
        if self.choice.may_write() {
            self.place.permit_writing()?;
        }
        let history = write::history(&self.place.dir)?;
        let is_undone =
            edit::undo::run(&history, self.choice.yes, self.choice.json, &mut self.out)?;
        self.finish(is_undone)
    }

    /// Plans, gets approval, and takes the approved actions.
    pub fn apply(mut self, scope: &ApplyMode) -> Result<DreamEnding> {
        if self.choice.may_write() {
            self.place.permit_writing()?;
            edit::undo::roll_back_interrupted(&write::history(&self.place.dir)?)?;
        }
        let (memory, evidence) = self.load()?;
        let proposal = DreamProposal::new(&memory, &evidence);
        let mut offer = Offer::new(&proposal, &self.choice)?;
        let mut note = None;
        if let ApplyMode::Note(file) = scope {
            let name = note_named(&memory, file)?;
            keep_actions_on(&name, &mut offer.actions, &self.choice)?;
            note = Some(name);
        }

        let shows_all_phases = !matches!(scope, ApplyMode::ActionsOnly);
        if shows_all_phases && !self.choice.json {
            let mut inventory = MemoryInventory::of(&memory, &evidence);
            if let Some(name) = &note {
                inventory.narrow_to(name);
            }
            view::inventory::show(&mut self.out, &inventory)?;
            if self.choice.yes {
                offer.show_diffs(&mut self.out)?;
            }
        }
        // Only `dream apply` is run in order to change something, so only it fails for lack of a yes.
        let is_fine = match offer.ask(&mut self.out)? {
            Decision::NotAsked => shows_all_phases || offer.is_empty(),
            Decision::Declined => shows_all_phases,
            Decision::Approved(actions) => {
                let report = self.execute(&actions, &offer.rewrites, &memory, &evidence)?;
                if self.choice.json {
                    term::write_json(&mut self.out, &report)?;
                } else {
                    view::report::show(&mut self.out, &report)?;
                }
                !report.checks.iter().any(|check| check.caused_by_apply)
            }
        };
        self.finish(is_fine)
    }

    /// Phase 4 writes the changes, reads the folder back and checks it.
    fn execute(
        &self,
        actions: &[&DreamAction],
        rewrites: &[Rewrite],
        memory: &Memory,
        evidence: &Evidence,
    ) -> Result<ApplyReport> {
        let planned = plan::outcome(memory, actions, rewrites, evidence);
        let history = write::history(&self.place.dir)?;
        let locked = history.lock()?;
        self.place.check_unchanged(memory, evidence).hint(
            "Nothing was changed. Run the command again, for a plan that includes the change.",
        )?;
        let mut snapshot = None;
        if !memory.differences(&planned).is_empty()
            || !write::is_stamp_current(&memory.dir, evidence.now)
        {
            let changes =
                write::changes(memory, &planned, evidence.now).hint("Nothing was changed.")?;
            snapshot = Some(locked.apply(changes, evidence.now)?);
        }

        let after = self.place.reread(evidence)?;
        // A statement whose date or path was corrected must not count as lost.
        let mut corrections = actions.to_vec();
        corrections
            .retain(|action| matches!(action.effect.kind(), DreamKind::Date | DreamKind::Rename));
        let corrected = plan::outcome(memory, &corrections, &[], evidence);
        let checks = checks::run(&corrected, &after, evidence);
        Ok(ApplyReport {
            snapshot,
            checks,
            ..ApplyReport::new(memory, &after, actions, rewrites, evidence)
        })
    }

    fn load(&self) -> Result<(Memory, Evidence)> {
        if write::history(&self.place.dir).is_ok_and(|history| history.is_interrupted()) {
            let warning = "A dream is under way or was interrupted. The next apply or undo first rolls it back.";
            writeln!(output::stderr(), "{warning}")?;
        }
        self.place.load()
    }

    fn finish(&mut self, is_fine: bool) -> Result<DreamEnding> {
        self.out.flush()?;
        Ok(if is_fine { DreamEnding::Fine } else { DreamEnding::Failed })
    }
}

/// The note that the user means by its name, its name without `.md`, or its path.
fn note_named(memory: &Memory, file: &Path) -> Result<String> {
    let in_folder = memory.dir.join(file);
    for path in [in_folder.clone(), in_folder.with_added_extension("md"), file.to_owned()] {
        // The note itself may be a link, so only its folder is resolved.
        let real = paths::real(paths::folder_of(&path)).join(path.file_name().unwrap_or_default());
        if let Ok(relative) = real.strip_prefix(&memory.dir)
            && let Some(note) = memory.get(&relative.to_string_lossy().replace('\\', "/"))
        {
            return Ok(note.name.clone());
        }
    }
    Err(anyhow!("{} is not a note in {}", paths::spell(file), paths::spell(&memory.dir)))
        .hint("`inctx dream audit` lists the notes.")
}

/// Keeps the actions that change this note and no other. Naming any other action is an error.
fn keep_actions_on(name: &str, actions: &mut Vec<&DreamAction>, choice: &Choice) -> Result<()> {
    let others: Vec<_> = actions
        .extract_if(.., |action| action.file != name || action.effect.kind() == DreamKind::Merge)
        .collect();
    match others.first() {
        Some(action) if !choice.only.is_empty() => {
            Err(anyhow!("{} is not an action on {name} alone", action.id))
                .hint("Nothing was changed. Use `inctx dream apply --only`.")
        }
        _ => Ok(()),
    }
}
