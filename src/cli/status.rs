//! `inctx status`: one session's instruction files, as they are now.

use super::outcome::Outcome;
use crate::client::pricing;
use crate::config::Config;
use crate::session::find;
use crate::status::Summary;
use crate::sys::dirs;
use crate::ui::{output, term};
use crate::view::Overview;

/// Show which instruction files are in a session's context, and what each has cost.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inctx status\n  inctx status --session 7eb7341b --json | jq .cost_usd"
)]
pub struct Args {
    /// A session's id, or the start of one [default: the latest of this project]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let prices = pricing::prices(&Config::load()?)?;
    let target = find::one(args.session.as_deref(), &dirs::working()?)?;
    let overview = Overview::read(&target, &prices)?;
    let (summary, mut out) = (Summary::of(&overview), output::stdout());
    if args.json {
        term::write_json(&mut out, &summary)?;
    } else {
        summary.write(&mut out)?;
    }
    Ok(Outcome::Fine)
}
