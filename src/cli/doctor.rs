//! `inctx doctor`.

use anyhow::Result;

use super::outcome::Outcome;
use crate::doctor::{self, ConfigPart};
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

/// Each feature that reads the config file has a part here. `doctor` warns of any other name.
const CONFIG_PARTS: &[ConfigPart] = &[
    ConfigPart {
        names: &["statusline", "prices", "show_config_counts", "environment_threshold"],
        read: statusline::check_config,
    },
    ConfigPart { names: &["audit"], read: audit::check_config },
    ConfigPart { names: &["guard"], read: |config| guard::GuardOptions::new(config).map(drop) },
];

/// Runs every check, and prints the results.
pub fn run(args: Args) -> Result<Outcome> {
    let here = dirs::working()?;
    let report = doctor::examine(&here, CONFIG_PARTS);
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &report)?;
    } else {
        report.write(&mut out)?;
    }
    Ok(if report.ok { Outcome::Fine } else { Outcome::Failed })
}
