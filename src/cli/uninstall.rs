//! `inctx uninstall`.

use anyhow::Result;

use super::install::InstallTarget;
use super::outcome::Outcome;
use crate::install;

/// Take the hooks and the statusline out of Claude Code's settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx uninstall                      Show the change, then ask
  inctx uninstall --scope local --yes")]
pub struct Args {
    #[command(flatten)]
    target: InstallTarget,
}

/// Takes our hooks and statusline out of one settings file.
pub fn run(args: Args) -> Result<Outcome> {
    install::uninstall(args.target.scope(), args.target.consent()).map(Outcome::from)
}
