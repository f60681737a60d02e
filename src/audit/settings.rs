//! The `[audit]` table, from the user's configuration and then the project's `.inctx.toml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::finding::{Finding, Severity};
use super::limits::{Budgets, Limit, Limits, SizeMeasure};
use super::rules;
use crate::config::Config;
use crate::git::patterns::{MAX_BYTES_OF_ONE_PATTERN, Patterns, Wildcards};
use crate::instructions::globs::expand_braces;
use crate::sys::error::Hint;
use crate::sys::{paths, read};

const PROJECT_FILE: &str = ".inctx.toml";
const MAX_EXCLUDES: usize = 1000;
const MAX_EXPANDED_EXCLUDES: usize = 10_000;
const COMMAND_SECONDS: u64 = 120;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AuditTable {
    rules: BTreeMap<RuleName, RuleSetting>,
    limits: BTreeMap<SizeMeasure, Limit>,
    budgets: Budgets,
    exclude: Vec<String>,
    command_seconds: Option<u64>,
}

/// A rule, or a family such as `content`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RuleName(String);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let ids: Vec<_> = rules::ALL.iter().map(|rule| rule.id).collect();
        if ids.iter().any(|id| rules::is_named(id, &name)) {
            return Ok(Self(name));
        }
        Err(format!("there is no rule `{name}`; the rules are {}", ids.join(", ")))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RuleSetting {
    Off,
    Info,
    Warning,
    Error,
}

/// What the user and the project have asked of the audit.
pub struct AuditSettings {
    table: AuditTable,
    excluded: Patterns,
}

impl AuditSettings {
    /// Reads the user's configuration, and over it the `.inctx.toml` in `dir`.
    pub fn load(dir: &Path) -> Result<Self> {
        let mut table: AuditTable = Config::load()?.get("audit")?;
        let path = dir.join(PROJECT_FILE);
        if path.exists() {
            let read = read::text(&path, read::MIB)
                .with_context(|| format!("cannot read {}", paths::spell(&path)));
            let of_project: AuditTable =
                Config::parse(path, &read.hint("Correct the file, or delete it.")?.content)?
                    .get("audit")?;
            table.rules.extend(of_project.rules);
            table.limits.extend(of_project.limits);
            table.budgets = Budgets {
                launch: of_project.budgets.launch.or(table.budgets.launch),
                loaded: of_project.budgets.loaded.or(table.budgets.loaded),
                growth: of_project.budgets.growth.or(table.budgets.growth),
            };
            table.exclude.extend(of_project.exclude);
            table.command_seconds = of_project.command_seconds.or(table.command_seconds);
        }
        Ok(Self { excluded: patterns_of(&table.exclude)?, table })
    }

    /// A rule's own setting outranks its family's.
    fn setting(&self, rule: &str) -> Option<RuleSetting> {
        let mut named = self.table.rules.iter().filter(|(name, _)| rules::is_named(rule, &name.0));
        named.next_back().map(|(_, setting)| *setting)
    }

    /// Whether the configuration turns off the rule with this id, or its family.
    pub fn is_off(&self, rule: &str) -> bool {
        matches!(self.setting(rule), Some(RuleSetting::Off))
    }

    /// The severity to report a finding with, or `None` if it is not to be reported.
    pub fn severity_of(&self, finding: &Finding) -> Option<Severity> {
        if self.excludes(&finding.path) {
            return None;
        }
        match self.setting(finding.rule) {
            None => Some(finding.severity),
            Some(RuleSetting::Off) => None,
            Some(RuleSetting::Info) => Some(Severity::Info),
            Some(RuleSetting::Warning) => Some(Severity::Warning),
            Some(RuleSetting::Error) => Some(Severity::Error),
        }
    }

    /// Whether `audit.exclude` covers a path from the audited folder.
    pub fn excludes(&self, path: &str) -> bool {
        let path = Path::new(path);
        path.is_relative() && self.excluded.nearest_verdict(path) == Some(true)
    }

    /// The configured line limits and token budgets.
    pub fn limits(&self) -> Limits {
        Limits { lines: self.table.limits.clone(), budgets: self.table.budgets }
    }

    /// How long `--run-commands` lets one command run.
    pub fn command_time(&self) -> Duration {
        Duration::from_secs(self.table.command_seconds.unwrap_or(COMMAND_SECONDS))
    }
}

/// The patterns of `audit.exclude`, which are those of a `.gitignore` file and may have braces.
fn patterns_of(written: &[String]) -> Result<Patterns> {
    let mut patterns = Vec::new();
    for (at, pattern) in written.iter().enumerate() {
        // A template's folder can have braces in its name, which are then escaped.
        let has_plain_braces = pattern.contains("\\{") || pattern.contains("[{");
        let expanded = if has_plain_braces {
            Some(vec![pattern.clone()])
        } else {
            expand_braces(pattern, MAX_EXPANDED_EXCLUDES.saturating_sub(patterns.len()))
        };
        let is_within_limits = at < MAX_EXCLUDES && pattern.len() <= MAX_BYTES_OF_ONE_PATTERN;
        let (Some(expanded), true) = (expanded, is_within_limits) else {
            let error = anyhow!("`audit.exclude` has too many patterns, or too long a one");
            return Err(error).hint("Name whole folders, in at most 1,000 short patterns.");
        };
        let has_open_brace = !has_plain_braces && expanded.iter().any(|glob| glob.contains('{'));
        if has_open_brace || Wildcards::parse(pattern).is_none() {
            let error = anyhow!("cannot use `audit.exclude`: `{pattern}` is not finished");
            return Err(error).hint("Write each pattern as in a .gitignore file.");
        }
        patterns.extend(expanded);
    }
    Ok(Patterns::of(patterns))
}

/// Fails if the audit's part of the user's configuration cannot be read.
pub fn check_config(config: &Config) -> Result<()> {
    config.get::<AuditTable>("audit").map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_an_exclusion_are_choices_unless_they_are_escaped() {
        let excludes = |pattern: &str, path: &str| {
            patterns_of(&[pattern.to_owned()]).unwrap().select(Path::new(path), true)
        };
        assert!(excludes("{a,b}/x", "b/x") && excludes(r"\{\{name\}\}", "t/{{name}}"));
        assert!(patterns_of(&["{a".to_owned()]).is_err());
    }
}
