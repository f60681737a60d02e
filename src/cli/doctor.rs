use anyhow::Result;

use super::Outcome;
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

/// One for each feature with a table in the configuration. The statusline's reads the prices too.
const CONFIG_READERS: &[ConfigReader] =
    &[statusline::check_config, audit::check_config, |config| {
        guard::Options::new(config).map(drop)
    }];

pub fn run(args: Args) -> Result<Outcome> {
    let here = dirs::working()?;
    let (report, mut out) = (doctor::examine(&here, CONFIG_READERS), output::stdout());
    if args.json {
        term::write_json(&mut out, &report)?;
    } else {
        report.write(&mut out)?;
    }
    Ok(if report.ok { Outcome::Fine } else { Outcome::Failed })
}
