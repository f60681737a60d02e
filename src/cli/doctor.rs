//! `inctx doctor`.

use anyhow::Result;

use super::outcome::Outcome;
use crate::doctor::{self, ConfigReader};
use crate::sys::dirs;
use crate::ui::{output, term};
use crate::{audit, guard, statusline};

/// Check the installation, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx doctor         Run it in the folder where you start Claude Code
  inctx doctor --json  Exits with 1 if a check fails")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// There is one reader for each feature that has a table in the configuration. The statusline's
/// reads the prices too.
const CONFIG_READERS: &[ConfigReader] =
    &[statusline::check_config, audit::check_config, |config| {
        guard::Options::new(config).map(drop)
    }];

pub fn run(args: Args) -> Result<Outcome> {
    let here = dirs::working()?;
    let report = doctor::examine(&here, CONFIG_READERS);
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &report)?;
    } else {
        report.write(&mut out)?;
    }
    Ok(if report.ok { Outcome::Fine } else { Outcome::Failed })
}
