//! `inctx audit`.

use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::Result;

use super::outcome::Outcome;
use crate::audit::output::{self, Format};
use crate::audit::{Audit, Severity, fix};
use crate::sys::dirs;
use crate::ui::output::{stderr, stdout};

/// Check a project's instruction files, skills and agents for dead paths, broken imports, secrets and size
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx audit
  inctx audit --fix
  inctx audit --base origin/main --fail-on warning")]
pub struct Args {
    /// The folder in which Claude Code is started
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Compare with this git revision: fail only on new findings, and show the change in tokens
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Show a diff of the safe fixes, and apply them
    #[arg(long)]
    fix: bool,
    /// With --fix, show the diff and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Take back the last --fix in this folder, and do nothing else
    #[arg(long, conflicts_with_all = ["fix", "run_commands"])]
    undo: bool,
    /// Exit with 1 on a finding of this severity or worse
    #[arg(long, value_enum, default_value = "error", value_name = "SEVERITY")]
    fail_on: FailOn,
    /// Exit with 1 on a score below this
    #[arg(long, value_name = "0-100", value_parser = clap::value_parser!(u8).range(..=100))]
    min_score: Option<u8>,
    /// Offer to run each documented build or test command, and report those that fail
    #[arg(long)]
    run_commands: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

/// Audits a folder, or applies or undoes the safe fixes.
pub fn run(args: Args) -> Result<Outcome> {
    if args.dir.is_relative() {
        // A folder that has been deleted still lists as empty, and would pass.
        dirs::working()?;
    }
    let format = if args.json { Format::Json } else { args.format };
    if args.undo {
        let is_undone = fix::undo(&args.dir, matches!(format, Format::Json), &mut stdout())?;
        return Ok(if is_undone { Outcome::Fine } else { Outcome::Failed });
    }
    if args.fix && !args.dry_run {
        fix::roll_back_interrupted(&args.dir)?;
    }
    let mut audit = Audit::of(&args.dir)?;
    let changed = match format {
        _ if !args.fix => false,
        Format::Text => fix::apply(&audit, args.dry_run, &mut stdout())?,
        _ => fix::apply(&audit, args.dry_run, &mut stderr())?,
    };
    if changed {
        audit = Audit::of(&args.dir)?;
    }
    if let Some(base) = &args.base {
        audit.compare_with(base)?;
    }
    if args.run_commands {
        audit.run_commands()?;
    }
    let mut out = BufWriter::new(stdout());
    output::write(&audit, format, &mut out)?;
    let fail_on = match args.fail_on {
        FailOn::Error => Some(Severity::Error),
        FailOn::Warning => Some(Severity::Warning),
        FailOn::Info => Some(Severity::Info),
        FailOn::Never => None,
    };
    Ok(if audit.fails(fail_on, args.min_score) { Outcome::Failed } else { Outcome::Fine })
}
