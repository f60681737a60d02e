//! `inctx report`: what the injected text has cost over many sessions.

use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;

use super::outcome::Outcome;
use crate::client::boundary::{Boundary, ChosenBy};
use crate::client::pricing;
use crate::config::Config;
use crate::report::{Breakdown, Report};
use crate::session::many;
use crate::sys::error::Hint;
use crate::sys::{dirs, paths, when};
use crate::ui::{output, term};

/// Show what each instruction file, skill, hook and plugin has cost over many sessions, past ones included.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inctx report --since 30d\n  \
    inctx report --all-projects --html report.html\n  inctx report --csv > files.csv\n  \
    inctx report --csv --by item > items.csv")]
pub struct Args {
    /// Only what happened since then: 12h, 30d, 8w, yesterday, or a date such as 2026-06-01 [default: all]
    #[arg(long, value_name = "WHEN", value_parser = when::parse)]
    since: Option<Timestamp>,
    /// Every project on this machine, and not only this one
    #[arg(long)]
    all_projects: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print only this table, with all its rows
    #[arg(long, value_name = "WHAT", conflicts_with = "json")]
    by: Option<Breakdown>,
    /// Print CSV: one row for each file, unless --by names another table
    #[arg(long)]
    csv: bool,
    /// Write a self-contained page with charts and each session's timeline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// Gathers the sessions of a period, and writes their report in the chosen format.
pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let prices = pricing::prices(&Config::load()?)?;
    let folder = (!args.all_projects).then(dirs::working).transpose()?;
    let report = Report::gather(folder.as_deref(), args.since, &prices)?;
    if let Some(page) = &args.html {
        let way_out = "Name another file, or give that real path to --html.";
        let boundary = Boundary::around(&dirs::working().unwrap_or_default());
        boundary.permit(page, ChosenBy::User, way_out)?;
        report.save_html(page)?;
        writeln!(output::stderr(), "Wrote {}", term::printable(&paths::spell(page)))?;
    }
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &report)?;
    } else if args.csv {
        report.write_csv(&mut out, args.by.unwrap_or(Breakdown::File))?;
    } else if args.html.is_none() || args.by.is_some() {
        report.write_text(&mut out, args.by)?;
    }
    many::check_whole(&report.left_out).hint("The report covers all the others.")?;
    Ok(Outcome::Fine)
}
