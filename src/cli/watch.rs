//! `inctx watch`: one session, live.

use super::outcome::Outcome;
use crate::client::pricing;
use crate::config::Config;
use crate::sys::dirs;

/// Watch instruction files enter and leave a session's context, live.
#[derive(clap::Args)]
#[command(after_help = "\
Keys:
  ↑ ↓  move    Tab  next panel    ← →  earlier and later turns
  a    show or hide unused files    s  switch session    q  quit

Examples:
  inctx watch
  tmux split-window -h inctx watch")]
pub struct Args {
    /// A session's id, or the start of one [default: the latest of this project]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

/// Shows the live view until the user quits it.
pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let prices = pricing::prices(&Config::load()?)?;
    crate::watch::run(args.session.as_deref(), dirs::working()?, prices)?;
    Ok(Outcome::Fine)
}
