//! Checks an installation, and names the remedy for each fault. It changes no file of the user's.

mod check;
mod programs;
mod sessions;
mod settings;
mod state;

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use self::check::{Check, Status, Topic};
use crate::client::layers::Layers;
use crate::client::settings::Scope;
use crate::config::Config;
use crate::sys::{clock, dirs};
use crate::ui::term;

/// Reads one feature's part of the configuration, to see whether it can be read.
pub type ConfigReader = fn(&Config) -> Result<()>;

#[derive(Serialize)]
pub struct Report {
    /// No check failed.
    pub ok: bool,
    state_bytes: u64,
    checks: Vec<Check>,
}

impl Report {
    pub fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        check::write(out, &self.checks)
    }
}

pub fn examine(here: &Path, readers: &[ConfigReader]) -> Report {
    let (layers, state_bytes) = (Layers::read(here), state::bytes());
    let recent = sessions::Recent::read();
    let mut checks = settings::files(&layers);
    checks.extend(settings::instructions(here));
    checks.extend(settings::hooks(&layers));
    checks.push(settings::statusline(&layers));
    checks.extend(programs::ours(&layers));
    checks.extend(programs::client(recent.client()));
    checks.extend(config(readers));
    checks.extend(settings::memory(here));
    checks.push(state::folder(state_bytes));
    checks.push(recent.last_event(settings::last_changed(&layers)));
    checks.push(state::errors());
    checks.extend(recent.drift());
    Report { ok: checks.iter().all(|check| check.status != Status::Fail), state_bytes, checks }
}

fn config(readers: &[ConfigReader]) -> Vec<Check> {
    let topic = Topic("config");
    let errors = match Config::load() {
        Ok(config) => readers.iter().filter_map(|read| read(&config).err()).collect(),
        Err(error) => vec![error],
    };
    if !errors.is_empty() {
        return errors.iter().map(|error| topic.error(error, "Correct the file.")).collect();
    }
    vec![match dirs::config_file() {
        Some(file) if file.exists() => topic.ok(shown(&file)),
        Some(file) => topic.ok(format!("the defaults, since there is no {}", shown(&file))),
        None => topic.ok("the defaults"),
    }]
}

fn shown(path: &Path) -> String {
    term::short_path(path, &std::env::current_dir().unwrap_or_default())
}

fn install_command(scope: Scope) -> String {
    match scope {
        Scope::User | Scope::Managed => "inctx install".to_owned(),
        Scope::Project | Scope::Local => format!("inctx install --scope {}", scope.name()),
    }
}

fn ago(time: Timestamp) -> String {
    let seconds = clock::now().duration_since(time).as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|(n, _)| seconds >= *n).unwrap_or((1, "second"));
    format!("{} ago", term::plural(seconds / length, unit))
}
