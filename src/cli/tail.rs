//! `inctx tail`: one session's events.

use super::outcome::Outcome;
use crate::client::pricing;
use crate::config::Config;
use crate::session::find;
use crate::sys::dirs;
use crate::tail::Tail;
use crate::ui::term;

/// Print a session's events: loads, drops, skills, compactions, blind edits and bills.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inctx tail -f\n  inctx tail --json | jq 'select(.event == \"dropped\")'"
)]
pub struct Args {
    /// Keep printing as events come, across /clear too
    #[arg(short, long)]
    follow: bool,
    /// A session's id, or the start of one [default: the latest of this project]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the ledger's lines, one JSON object each
    #[arg(long)]
    json: bool,
}

/// Prints a session's events, and follows them if asked to.
pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let prices = pricing::prices(&Config::load()?)?;
    let (id, folder) = (args.session.as_deref(), dirs::working()?);
    let mut tail = Tail::new(anstream::stdout().lock(), args.json, &prices);
    if args.follow {
        // After `| head` there may never be another write to fail.
        term::on_hangup(|| std::process::exit(0));
        tail.follow(id, &folder)?;
    } else {
        tail.print(&find::one(id, &folder)?)?;
    }
    Ok(Outcome::Fine)
}
