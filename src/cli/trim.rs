//! `inctx trim`.

use std::path::PathBuf;

use anyhow::Result;

use super::outcome::Outcome;
use crate::edit::Choice;
use crate::trim::Trim;

/// Make the instructions cheaper, and prove it on this project's own history
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx trim        Plan, and ask about each change
  inctx trim plan   Only read
  inctx trim check  What do my uncommitted changes save, and what do they lose?
  inctx trim undo   Put everything back")]
pub struct Args {
    #[command(subcommand)]
    step: Option<TrimCommand>,
    /// Replay recent commits, even if there are sessions
    #[arg(long, global = true)]
    commits: bool,
    /// Print JSON, and ask nothing
    #[arg(long, global = true)]
    json: bool,
    /// Do not ask: take the safe actions, or those named, or undo
    #[arg(short, long, global = true)]
    yes: bool,
}

#[derive(clap::Subcommand)]
enum TrimCommand {
    /// Replay past work with the instruction files before and after a change; only reads
    #[command(after_help = "Examples:
  inctx trim check                     The working tree against HEAD
  inctx trim check --base origin/main  A whole branch
  inctx trim check --plan plan.json    An edited plan against the working tree")]
    Check {
        /// Compare with this commit [default: HEAD, or the working tree for a plan]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        named: Named,
    },
    /// Show each proposed change with its evidence, saving, risk and diff; only reads
    #[command(after_help = "Example:\n  inctx trim plan --json > plan.json")]
    Plan,
    /// Take actions, after a snapshot
    #[command(after_help = "Examples:
  inctx trim apply --yes                      The safe actions
  inctx trim apply --yes --only 3f2a9c01b7de  Any action, by its id
  inctx trim apply --yes --plan plan.json     An edited plan")]
    Apply {
        #[command(flatten)]
        named: Named,
    },
    /// Restore the snapshot of the last apply
    #[command(after_help = "Example:\n  inctx trim undo --yes")]
    Undo,
}

#[derive(clap::Args)]
struct Named {
    /// The actions with these ids, safe or not
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    only: Vec<String>,
    /// What an edited `trim plan --json` approves and writes
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

/// Runs one of trim's subcommands, or asks about each action if none is named.
pub fn run(args: Args) -> Result<Outcome> {
    let mut choice = Choice { yes: args.yes, json: args.json, ..Choice::default() };
    if let Some(TrimCommand::Check { named, .. } | TrimCommand::Apply { named }) = &args.step {
        choice.only.clone_from(&named.only);
        choice.plan_file.clone_from(&named.plan);
    }
    let trim = Trim::open(choice, args.commits)?;
    let is_fine = match args.step {
        Some(TrimCommand::Check { base, .. }) => trim.check(base.as_deref()).map(|()| true)?,
        Some(TrimCommand::Plan) => trim.plan().map(|()| true)?,
        Some(TrimCommand::Apply { .. }) => trim.apply()?,
        Some(TrimCommand::Undo) => trim.undo()?,
        // Only `trim apply` is run in order to change something, so only it fails for lack of a yes.
        None => trim.apply().map(|_| true)?,
    };
    Ok(if is_fine { Outcome::Fine } else { Outcome::Failed })
}
