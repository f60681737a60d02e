//! Runs the rules on a project, and keeps the findings that its settings want.

use std::path::Path;

use anyhow::Result;

use super::finding::{Finding, Severity};
use super::project::Project;
use super::score::Score;
use super::settings::Settings;
use super::{rules, run_commands, suppress};

/// A project with all that is wrong with it.
pub struct Audit {
    pub(super) project: Project,
    /// The gravest come first, and sizes after all the rest.
    pub(super) findings: Vec<Finding>,
    settings: Settings,
}

impl Audit {
    /// Reads the project and runs nothing of it.
    pub fn of(dir: &Path) -> Result<Self> {
        let settings = Settings::load(dir)?;
        let project = Project::read(dir, settings.limits(), &|path| settings.excludes(path))?;
        let found = rules::check(&project, &|rule| !settings.is_off(rule));
        let mut audit = Self { project, findings: Vec::new(), settings };
        audit.add(found);
        Ok(audit)
    }

    /// Offers each documented command at the terminal, and adds those that fail.
    pub fn run_commands(&mut self) -> Result<()> {
        let failed = run_commands::offer(&self.project, self.settings.command_time())?;
        self.add(failed);
        Ok(())
    }

    fn add(&mut self, found: Vec<Finding>) {
        for mut finding in found {
            let Some(severity) = self.settings.severity_of(&finding) else { continue };
            if !suppress::is_suppressed(&self.project, &finding) {
                finding.severity = severity;
                finding.message = self.project.secrets.mask(&finding.message);
                finding.fix = self.project.secrets.mask(&finding.fix);
                self.findings.push(finding);
            }
        }
        self.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    }

    pub(super) fn score(&self) -> Score {
        Score::of(&self.findings, self.project.load_map.most_lines())
    }

    /// Whether a finding is as grave as `fail_on`, or the score is below `min_score`.
    pub fn fails(&self, fail_on: Option<Severity>, min_score: Option<u8>) -> bool {
        fail_on.is_some_and(|least| self.findings.iter().any(|found| found.severity >= least))
            || min_score.is_some_and(|least| self.score().points < least)
    }
}
