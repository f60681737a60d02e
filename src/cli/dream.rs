//! `inctx dream`.

use std::path::PathBuf;

use anyhow::Result;

use super::outcome::Outcome;
use crate::dream::{ApplyMode, Dream, DreamEnding};
use crate::edit::Choice;

/// Tidy auto memory: show everything first, change only what you approve, and undo it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx dream              Audit, plan, and ask about each action
  inctx dream plan         Only read
  inctx dream apply --yes  Take the safe actions
  inctx dream undo         Put everything back")]
pub struct Args {
    #[command(subcommand)]
    step: Option<DreamCommand>,
    /// The memory folder, if not the one that Claude Code uses here
    #[arg(long, global = true)]
    dir: Option<PathBuf>,
    /// Print JSON, and ask nothing
    #[arg(long, global = true)]
    json: bool,
    /// Do not ask: take the safe actions, or those named, or undo
    #[arg(short, long, global = true)]
    yes: bool,
}

#[derive(clap::Subcommand)]
enum DreamCommand {
    /// List the notes and what is wrong with them; only reads
    #[command(after_help = "Example:\n  inctx dream audit --json | jq .orphans")]
    Audit,
    /// Audit, then show each action with its reason and diff; only reads
    #[command(after_help = "Example:\n  inctx dream plan --json > plan.json")]
    Plan,
    /// Take actions, after a snapshot
    #[command(after_help = "Examples:
  inctx dream apply --yes                      The safe actions
  inctx dream apply --yes --only 3f2a9c01b7de  A prune or a guessed date, by its id
  inctx dream apply --yes --plan plan.json     An edited plan")]
    Apply {
        #[command(flatten)]
        only: Only,
        /// Take what an edited `dream plan --json` approves and writes
        #[arg(long, value_name = "FILE")]
        plan: Option<PathBuf>,
    },
    /// Restore the snapshot of the last apply
    #[command(after_help = "Example:\n  inctx dream undo --yes")]
    Undo,
    /// Run all four phases for one note
    #[command(after_help = "Example:\n  inctx dream prune project_migration.md")]
    Prune {
        /// The note's name in the memory folder, or its path
        file: PathBuf,
        #[command(flatten)]
        only: Only,
    },
}

#[derive(clap::Args)]
struct Only {
    /// Take the actions with these ids, safe or not
    #[arg(long = "only", value_name = "ID,...", value_delimiter = ',')]
    ids: Vec<String>,
}

/// Runs one of dream's subcommands, or asks about each action if none is named.
pub fn run(args: Args) -> Result<Outcome> {
    let dir = args.dir.as_deref();
    let choice = Choice { yes: args.yes, json: args.json, ..Choice::default() };
    let verdict = match args.step {
        Some(DreamCommand::Audit) => Dream::open(dir, choice)?.audit()?,
        Some(DreamCommand::Plan) => Dream::open(dir, choice)?.plan()?,
        Some(DreamCommand::Undo) => Dream::open(dir, choice)?.undo()?,
        Some(DreamCommand::Apply { only, plan }) => {
            let choice = Choice { only: only.ids, plan_file: plan, ..choice };
            Dream::open(dir, choice)?.apply(&ApplyMode::ActionsOnly)?
        }
        Some(DreamCommand::Prune { file, only }) => {
            Dream::open(dir, Choice { only: only.ids, ..choice })?.apply(&ApplyMode::Note(file))?
        }
        None => Dream::open(dir, choice)?.apply(&ApplyMode::Folder)?,
    };
    Ok(if verdict == DreamEnding::Fine { Outcome::Fine } else { Outcome::Failed })
}
