//! The commands: which phases each runs, and whose consent it needs.

mod apply;
mod ask;
mod undo;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::locate::Place;
use super::memory::Memory;
use super::plan::file::PlanFile;
use super::plan::{Action, Plan};
use super::report::Forecast;
use super::store::Store;
use super::survey::Survey;
use super::{Context, view};
use crate::sys::dirs;
use crate::ui::{output, term};
pub use apply::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Fine,
    /// There are findings, a check failed, or consent was not given.
    Failed,
}

pub struct Dream {
    place: Place,
    json: bool,
    out: BufWriter<output::Stdout>,
}

impl Dream {
    pub fn open(dir: Option<&Path>, json: bool) -> Result<Self> {
        Ok(Self { place: Place::find(dir)?, json, out: BufWriter::new(output::stdout()) })
    }

    pub fn audit(mut self) -> Result<Ending> {
        let (memory, context) = self.load()?;
        let survey = Survey::of(&memory, &context);
        if self.json {
            term::write_json(&mut self.out, &survey)?;
        } else {
            self.show_survey(&survey)?;
        }
        self.end(!survey.has_findings())
    }

    pub fn plan(mut self) -> Result<Ending> {
        let (memory, context) = self.load()?;
        let plan = Plan::of(&memory, &context);
        if !self.json {
            self.show_survey(&Survey::of(&memory, &context))?;
        }
        self.show_plan(&plan.all(), &memory, &context)?;
        self.end(true)
    }

    fn end(mut self, is_fine: bool) -> Result<Ending> {
        self.out.flush()?;
        Ok(if is_fine { Ending::Fine } else { Ending::Failed })
    }

    fn store(&self) -> Result<Store> {
        Ok(Store::new(&dirs::dreams()?, &self.place.dir))
    }

    fn load(&self) -> Result<(Memory, Context)> {
        if self.store().is_ok_and(|store| store.is_interrupted()) {
            let warning = "A dream is under way or was interrupted. The next apply or undo first rolls it back.";
            view::say(&mut output::stderr(), warning)?;
        }
        self.place.load()
    }

    fn show_survey(&mut self, survey: &Survey) -> Result<()> {
        view::survey::orient(&mut self.out, survey)?;
        Ok(view::survey::signal(&mut self.out, survey)?)
    }

    fn show_plan(&mut self, actions: &[&Action], memory: &Memory, context: &Context) -> Result<()> {
        if self.json {
            let summary = serde_json::to_value(Forecast::of(memory, actions, context))?;
            return term::write_json(&mut self.out, &PlanFile::new(memory, actions, summary));
        }
        self.show_actions(actions, memory, context)?;
        if !actions.is_empty() {
            view::plan::how_to_apply(&mut self.out, actions)?;
        }
        Ok(())
    }

    fn show_actions(
        &mut self,
        actions: &[&Action],
        memory: &Memory,
        context: &Context,
    ) -> Result<()> {
        view::plan::opening(&mut self.out, memory, actions)?;
        for (action, number) in actions.iter().zip(1..) {
            view::plan::action(&mut self.out, number, action, &action.diff)?;
        }
        if !actions.is_empty() {
            view::plan::forecast(&mut self.out, &Forecast::of(memory, actions, context))?;
        }
        Ok(())
    }
}
