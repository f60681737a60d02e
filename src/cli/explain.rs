//! `inctx explain`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::outcome::Outcome;
use crate::client::pricing;
use crate::config::Config;
use crate::explain::{self, ExplainQuestion};
use crate::sys::{dirs, paths};
use crate::ui::{output, term};

const EXAMPLES: &str = "Examples:
  inctx explain                        What loads when Claude Code starts here
  inctx explain packages/api/src/a.ts  And what reading or editing this file adds
  inctx explain --json packages/api    The same for the files directly in a folder";

/// Show what loads at launch and on touching some paths, why, and at what cost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files that Claude would read or edit; a folder stands for the files directly in it
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model, by its id or an alias such as opus [default: the one Claude Code would use]
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// As if Claude Code were started with this --add-dir; can be repeated
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Prints what would load in the working folder.
pub fn run(args: Args) -> Result<Outcome> {
    let cwd = dirs::working()?;
    for dir in &args.add_dir {
        ensure!(dir.is_dir(), "--add-dir needs a folder, and {} is not one", paths::spell(dir));
    }
    let question =
        ExplainQuestion { cwd, touched: args.paths, added_dirs: args.add_dir, model: args.model };
    let explanation = explain::explain(question, &pricing::prices(&Config::load()?)?);
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &explanation)?;
    } else {
        explain::write_text(&mut out, &explanation)?;
    }
    Ok(Outcome::Fine)
}
