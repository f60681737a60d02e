//! `inctx why`: whether a rule was in context when Claude made its edits.

use jiff::Timestamp;

use super::outcome::Outcome;
use crate::session::many;
use crate::sys::error::Hint;
use crate::sys::{dirs, when};
use crate::ui::{output, term};
use crate::why::{self, WhyQuestion};

/// Say whether a rule was in context for each edit that it applies to, and if not, why.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inctx why src/api/users.ts --since yesterday\n  \
    inctx why packages/api/CLAUDE.md\n  inctx why deploy\n  inctx why \"never log tokens\"")]
pub struct Args {
    /// A source file or folder, an instruction file, a skill's name, or words from a rule
    #[arg(required = true)]
    subject: Vec<String>,
    /// Only the edits since then: 12h, 30d, 8w, yesterday, or a date such as 2026-06-01 [default: all]
    #[arg(long, value_name = "WHEN", value_parser = when::parse)]
    since: Option<Timestamp>,
    /// Only this session, by its id or the start of that [default: all of this project]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Prints the answer to one question.
pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let answer = why::answer(&WhyQuestion {
        subject: &args.subject.join(" "),
        folder: &dirs::working()?,
        since: args.since,
        session: args.session.as_deref(),
    })?;
    let mut out = output::stdout();
    if args.json {
        term::write_json(&mut out, &answer)?;
    } else {
        answer.write_text(&mut out)?;
    }
    many::check_whole(&answer.left_out).hint("The answer covers all the others.")?;
    Ok(Outcome::Fine)
}
