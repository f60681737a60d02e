//! `dream`, `dream apply` and `dream prune`: from a plan, through consent, to phase 4.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::{Dream, Ending, ask};
use crate::dream::memory::Memory;
use crate::dream::plan::file::PlanFile;
use crate::dream::plan::{self, Action, Kind, Plan, Rewrite};
use crate::dream::report::{Forecast, Report};
use crate::dream::survey::Survey;
use crate::dream::{Context, checks, store, view};
use crate::sys::error::Hint;
use crate::sys::paths;
use crate::ui::{output, term};

/// What to apply. The default is every action, on consent.
#[derive(Default)]
pub struct Request {
    pub yes: bool,
    pub only: Vec<String>,
    pub plan: Option<PathBuf>,
    /// Only the actions on this note.
    pub file: Option<PathBuf>,
    /// Show phases 1 and 2 first.
    pub survey: bool,
}

impl Dream {
    pub fn apply(mut self, request: &Request) -> Result<Ending> {
        let can_ask = term::is_interactive() && !self.json;
        if request.yes || can_ask {
            self.place.permit_writing()?;
            self.recover()?;
        }
        let (memory, context) = self.load()?;
        let plan = Plan::of(&memory, &context);
        let file = request.file.as_deref().map(|file| note_named(&memory, file)).transpose()?;
        let (mut offered, rewrites) = match &request.plan {
            Some(path) => PlanFile::read(path)?.choose(&memory, &plan, &request.only)?,
            None if request.only.is_empty() => (plan.all(), Vec::new()),
            None => (plan.select(&request.only)?, Vec::new()),
        };
        if let Some(file) = &file {
            offered = within(file, offered, &request.only)?;
        }
        let survey = (request.survey && !self.json).then(|| {
            let mut survey = Survey::of(&memory, &context);
            survey.narrow(file.as_deref());
            survey
        });

        let report = if request.yes {
            let is_named = request.plan.is_some() || !request.only.is_empty();
            let approved: Vec<_> =
                offered.iter().copied().filter(|action| is_named || action.safe).collect();
            // Before any output, so that a reader that leaves early cannot call it off unnoticed.
            let report = self.execute(&approved, &rewrites, &memory, &context)?;
            if let Some(survey) = &survey {
                self.show_survey(survey)?;
                self.show_actions(&offered, &memory, &context)?;
            }
            report
        } else {
            survey.iter().try_for_each(|survey| self.show_survey(survey))?;
            if !can_ask {
                self.show_rewrites(&rewrites, &memory, &context)?;
                self.show_plan(&offered, &memory, &context)?;
                return self.end(request.survey || offered.is_empty() && rewrites.is_empty());
            }
            let Some(approved) = self.ask(&offered, &rewrites, &memory, &context)? else {
                view::say(&mut self.out, "Nothing was changed.")?;
                return self.end(request.survey);
            };
            self.execute(&approved, &rewrites, &memory, &context)?
        };
        if self.json {
            term::write_json(&mut self.out, &report)?;
        } else {
            view::report::report(&mut self.out, &report)?;
        }
        self.end(!report.checks.iter().any(|check| check.caused_by_apply))
    }

    fn recover(&self) -> Result<()> {
        let store = self.store()?;
        if store.is_interrupted()
            && let Some(restored) = store.lock()?.recover()?
        {
            view::say(&mut output::stderr(), "An interrupted dream was rolled back.")?;
            view::report::left(&mut output::stderr(), &restored)?;
        }
        Ok(())
    }

    /// None if there was something to approve, and nothing was.
    fn ask<'a>(
        &mut self,
        offered: &[&'a Action],
        rewrites: &[Rewrite],
        memory: &Memory,
        context: &Context,
    ) -> Result<Option<Vec<&'a Action>>> {
        if !rewrites.is_empty() {
            self.show_rewrites(rewrites, memory, context)?;
            self.show_actions(offered, memory, context)?;
            self.out.flush()?;
            return Ok(term::confirm("Apply this plan?")?.then(|| offered.to_vec()));
        }
        view::plan::opening(&mut self.out, memory, offered)?;
        if !offered.is_empty() {
            view::plan::forecast(&mut self.out, &Forecast::of(memory, offered, context))?;
        }
        let approved = ask::each(&mut self.out, offered, memory, context)?;
        Ok(Some(approved).filter(|approved| !approved.is_empty() || offered.is_empty()))
    }

    /// Phase 4.
    fn execute(
        &self,
        actions: &[&Action],
        rewrites: &[Rewrite],
        memory: &Memory,
        context: &Context,
    ) -> Result<Report> {
        let planned = plan::outcome(memory, actions, rewrites, context);
        let is_idle = memory.differences(&planned).is_empty()
            && store::is_stamp_current(&memory.dir, context.now);
        let store = self.store()?;
        let lock = store.lock()?;
        (self.place.check_unchanged(memory, context)).hint(
            "Nothing was changed. Run the command again, for a plan that includes the change.",
        )?;
        let snapshot =
            if is_idle { None } else { Some(lock.apply(memory, &planned, context.now)?.path) };

        let after = self.place.reread(context)?;
        let respellings: Vec<_> = actions
            .iter()
            .copied()
            .filter(|action| matches!(action.kind, Kind::Date | Kind::Rename))
            .collect();
        let checks =
            checks::run(&plan::outcome(memory, &respellings, &[], context), &after, context);
        Ok(Report { snapshot, checks, ..Report::new(memory, &after, actions, rewrites, context) })
    }

    fn show_rewrites(
        &mut self,
        rewrites: &[Rewrite],
        memory: &Memory,
        context: &Context,
    ) -> Result<()> {
        if !self.json && !rewrites.is_empty() {
            view::say(
                &mut self.out,
                "The edited plan writes this, given --yes or a yes at the terminal:",
            )?;
            let diff =
                plan::diff_of_folders(memory, &plan::outcome(memory, &[], rewrites, context));
            term::write_unified(&mut self.out, &diff)?;
        }
        Ok(())
    }
}

/// The note that a name or a path on the command line means.
fn note_named(memory: &Memory, file: &Path) -> Result<String> {
    let paths =
        [memory.dir.join(file), memory.dir.join(file).with_added_extension("md"), file.to_owned()];
    let name = |path: &PathBuf| {
        let real = paths::real(&path.parent()?.join(".")).join(path.file_name()?);
        let name = real.strip_prefix(&memory.dir).ok()?.to_str()?.replace('\\', "/");
        memory.get(&name).map(|_| name)
    };
    (paths.iter().find_map(name))
        .ok_or_else(|| anyhow!("{} is not a note in {}", file.display(), memory.dir.display()))
        .hint("`inctx dream audit` lists the notes.")
}

/// The actions that change this file and no other note.
fn within<'a>(file: &str, actions: Vec<&'a Action>, named: &[String]) -> Result<Vec<&'a Action>> {
    let (inside, outside): (Vec<_>, Vec<_>) =
        actions.into_iter().partition(|action| action.file == file && action.kind != Kind::Merge);
    match outside.first().filter(|_| !named.is_empty()) {
        Some(action) => Err(anyhow!("{} is not an action on {file} alone", action.id))
            .hint("Nothing was changed. Use `inctx dream apply --only`."),
        None => Ok(inside),
    }
}
