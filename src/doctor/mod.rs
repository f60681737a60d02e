//! Checks an installation, and names the remedy for each fault. It changes no file of the user's.

mod check;
mod config;
mod hooks;
mod packages;
mod phrases;
mod programs;
mod sessions;
mod settings;
mod state;
mod surfaces;

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use self::check::{Check, Status};
pub use self::config::ConfigPart;
use self::packages::OurPlugin;
use self::surfaces::Band;
use crate::client::layers::Layers;
use crate::client::version::ClientVersion;

/// The results of all checks, as `--json` prints them.
#[derive(Serialize)]
pub struct Diagnosis {
    /// Whether no check failed.
    pub ok: bool,
    state_bytes: u64,
    checks: Vec<Check>,
}

impl Diagnosis {
    /// Writes the report for a terminal.
    pub fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        check::write(out, &self.checks)
    }
}

/// Runs every check for a client that is started in `here`.
pub fn examine(here: &Path, config_parts: &[ConfigPart]) -> Diagnosis {
    let layers = Layers::read(here);
    let state_bytes = state::bytes();
    let recent = sessions::Recent::read();
    let plugin = OurPlugin::find(here, &layers);
    let client_on_path = ClientVersion::on_path();
    let client = client_on_path.or(recent.client().and_then(ClientVersion::parse));
    let band = Band::of(plugin.as_ref().is_some_and(OurPlugin::has_mod), client);
    let mut checks = settings::files(&layers);
    checks.extend(settings::instructions(here));
    checks.extend(hooks::check(&layers));
    checks.push(settings::statusline(&layers, band));
    checks.extend(surfaces::check(band));
    checks.extend(packages::check(plugin.as_ref()));
    checks.extend(programs::ours(&layers, plugin.and_then(|plugin| plugin.program())));
    checks.extend(programs::client(client_on_path, recent.client()));
    checks.extend(config::check(config_parts));
    checks.extend(settings::memory(here));
    checks.push(state::folder(state_bytes));
    checks.push(recent.last_event(settings::last_changed(&layers)));
    checks.push(state::errors());
    checks.extend(recent.drift());
    checks.extend(recent.records());
    Diagnosis { ok: checks.iter().all(|check| check.status != Status::Fail), state_bytes, checks }
}
