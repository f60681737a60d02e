//! The audit for people, scripts, code scanning and GitHub's annotations.

mod excerpt;
mod github;
mod inventory;
mod json;
mod markdown;
mod sarif;
mod style;
mod summary;
mod text;

use std::io::Write;

use anyhow::Result;

use super::Audit;
use crate::ui::term;

/// The values of `--format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

/// Writes the whole report in one format.
pub fn write(audit: &Audit, format: Format, out: &mut impl Write) -> Result<()> {
    match format {
        Format::Text => text::write(audit, out)?,
        Format::Json => term::write_json(out, &json::report(audit))?,
        Format::Sarif => term::write_json(out, &sarif::log(audit))?,
        Format::Github => github::write(audit, out)?,
        Format::Markdown => markdown::write(audit, out)?,
    }
    Ok(out.flush()?)
}
