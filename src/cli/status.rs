//! `inctx status`: what is in one session's context now.

use super::outcome::Outcome;
use crate::client::pricing;
use crate::config::Config;
use crate::session::find;
use crate::status::{ItemDetail, StatusPage};
use crate::sys::dirs;
use crate::ui::{output, term};
use crate::view::Overview;

/// Show what fills a session's context, whose it is, and what each instruction file has cost.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inctx status\n  inctx status --items\n  inctx status --session 7eb7341b --json | jq .cost_usd"
)]
pub struct Args {
    /// A session's id, or the start of one [default: the latest of this project]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// List each skill, tool, hook output and other item
    #[arg(long)]
    items: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Prints what one session has in its context.
pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let prices = pricing::prices(&Config::load()?)?;
    let target = find::one(args.session.as_deref(), &dirs::working()?)?;
    let overview = Overview::read(&target, &prices)?;
    let page = StatusPage::of(&overview);
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &page)?;
    } else {
        let detail = if args.items { ItemDetail::All } else { ItemDetail::Skills };
        page.write(&mut out, detail)?;
    }
    Ok(Outcome::Fine)
}
