//! `inctx clean`: deletes old ledgers.

use anyhow::Result;
use jiff::Timestamp;

use super::outcome::Outcome;
use crate::clean;
use crate::sys::when;
use crate::ui::consent::Consent;

/// Delete the ledgers of old sessions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx clean --older-than 90d        List them, then ask
  inctx clean --older-than 12w --yes

Settings backups and memory snapshots are never deleted.")]
pub struct Args {
    /// Ledgers last written before then: 36h, 90d, 12w, 3mo, yesterday, or a date
    #[arg(long, value_name = "AGE", value_parser = when::parse_unambiguous)]
    older_than: Timestamp,
    /// List them and delete none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

/// Lists the old ledgers, and deletes them with the user's consent.
pub fn run(args: Args) -> Result<Outcome> {
    clean::clean(args.older_than, Consent::from_flags(args.yes, args.dry_run)).map(Outcome::from)
}
