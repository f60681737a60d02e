use std::time::Duration;

use anyhow::Result;

use super::Outcome;
use crate::clean;
use crate::ui::consent::Consent;

/// Delete the ledgers of old sessions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx clean --older-than 90d        List them, then ask
  inctx clean --older-than 12w --yes

Settings backups and memory snapshots are never deleted.")]
pub struct Args {
    /// How long ago a ledger was last written: hours, days or weeks, such as 90d
    #[arg(long, value_name = "AGE", value_parser = clean::parse_age)]
    older_than: Duration,
    /// List them and delete none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    clean::clean(args.older_than, Consent::from_flags(args.yes, args.dry_run)).map(Outcome::from)
}
