//! The health of a project's instruction files. `docs/audit.md` is the manual.

mod actions;
mod coverage;
mod file;
mod finding;
pub mod fix;
mod load_map;
mod mask;
pub mod output;
mod outside;
mod project;
mod rules;
mod run_commands;
mod score;
mod settings;
mod suppress;

use std::path::Path;

use anyhow::Result;

use finding::Finding;
pub use finding::Severity;
use project::Project;
use score::Score;
use settings::Settings;

use crate::config::Config;

pub struct Audit {
    project: Project,
    /// The gravest first, and sizes after all the rest.
    findings: Vec<Finding>,
}

impl Audit {
    /// Reads the project and runs nothing of it.
    pub fn of(dir: &Path) -> Result<Self> {
        let project = Project::read(dir, Settings::load(dir)?)?;
        let found = rules::check(&project);
        let mut audit = Self { project, findings: Vec::new() };
        audit.add(found);
        Ok(audit)
    }

    /// Offers each documented command at the terminal, and adds those that fail.
    pub fn run_commands(&mut self) -> Result<()> {
        let failed = run_commands::offer(&self.project)?;
        self.add(failed);
        Ok(())
    }

    fn add(&mut self, found: Vec<Finding>) {
        let project = &self.project;
        for mut finding in found {
            let Some(severity) = project.settings.severity_of(&finding) else { continue };
            if !suppress::is_suppressed(project, &finding) {
                finding.severity = severity;
                finding.message = project.secrets.mask(&finding.message);
                finding.fix = project.secrets.mask(&finding.fix);
                self.findings.push(finding);
            }
        }
        self.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    }

    fn score(&self) -> Score {
        Score::of(&self.findings, self.project.load_map.most_lines())
    }

    pub fn fails(&self, fail_on: Option<Severity>, min_score: Option<u8>) -> bool {
        fail_on.is_some_and(|least| self.findings.iter().any(|found| found.severity >= least))
            || min_score.is_some_and(|least| self.score().points < least)
    }
}

/// Whether the audit's part of the user's configuration can be read.
pub fn check_config(config: &Config) -> Result<()> {
    config.get::<settings::Table>("audit").map(drop)
}
