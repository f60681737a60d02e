//! One table of the report as CSV. Each kind of row has a table of its own, so that a program can
//! take every row for a file, or add a column up.

use std::io::Write;

use anyhow::Result;
use csv::{QuoteStyle, Writer, WriterBuilder};

use super::figures::{Breakdown, Report};
use crate::sys::paths;
use crate::ui::term::printable;

const FILE_HEADINGS: [&str; 18] = [
    "path",
    "name",
    "kind",
    "tokens",
    "never_loaded",
    "sessions",
    "loads",
    "rebills",
    "reloads",
    "requests",
    "request_share",
    "turns_dropped",
    "blind_edits",
    "cost_usd",
    "subagent_loads",
    "subagent_requests",
    "subagent_cost_usd",
    "billed_tokens",
];

const ITEM_HEADINGS: [&str; 16] = [
    "kind",
    "name",
    "owner",
    "path",
    "tokens",
    "sessions",
    "loads",
    "repeats",
    "uses",
    "never_used",
    "requests",
    "cost_usd",
    "subagent_requests",
    "subagent_cost_usd",
    "billed_tokens",
    "remedy",
];
const OWNER_HEADINGS: [&str; 7] =
    ["owner", "files", "items", "billed_tokens", "cost_usd", "unused_tokens", "unused_cost_usd"];

impl Report {
    /// Writes a line of headings, and one row for each file, item or owner.
    pub fn write_csv(&self, out: &mut impl Write, breakdown: Breakdown) -> Result<()> {
        // A spreadsheet that splits at semicolons must not find a formula inside a name.
        let mut table =
            WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
        let headings: &[&str] = match breakdown {
            Breakdown::File => {
                self.add_files(&mut table)?;
                &FILE_HEADINGS
            }
            Breakdown::Item => {
                self.add_items(&mut table)?;
                &ITEM_HEADINGS
            }
            Breakdown::Owner => {
                self.add_owners(&mut table)?;
                &OWNER_HEADINGS
            }
        };
        writeln!(out, "{}", headings.join(","))?;
        Ok(out.write_all(&table.into_inner()?)?)
    }

    // Serde takes tuples of at most 16 fields, and the writer flattens those that are nested.
    fn add_files(&self, table: &mut Writer<Vec<u8>>) -> csv::Result<()> {
        for file in &self.files {
            let counts = file.counts;
            table.serialize((
                (as_path(&file.path), as_text(&self.name(&file.path)), file.kind, file.tokens),
                (file.never_loaded, file.sessions, counts.loads, counts.rebills, counts.reloads),
                (file.requests, format!("{:.4}", file.request_share)),
                (counts.turns_dropped, counts.blind_edits, as_usd(file.cost_usd)),
                (counts.subagent_loads, file.subagent_requests, as_usd(file.subagent_cost_usd)),
                file.billed_tokens,
            ))?;
        }
        Ok(())
    }

    fn add_items(&self, table: &mut Writer<Vec<u8>>) -> csv::Result<()> {
        for item in &self.items {
            table.serialize((
                (as_text(item.kind.name()), as_text(&item.name), as_text(&item.owner)),
                (item.path.as_deref().map(as_path), item.tokens, item.sessions, item.loads),
                (item.repeats, item.uses, item.never_used, item.requests, as_usd(item.cost_usd)),
                (item.subagent_requests, as_usd(item.subagent_cost_usd), item.billed_tokens),
                item.remedy.as_deref().map(as_text),
            ))?;
        }
        Ok(())
    }

    fn add_owners(&self, table: &mut Writer<Vec<u8>>) -> csv::Result<()> {
        for owner in &self.owners {
            table.serialize((
                (as_text(&owner.owner), owner.files, owner.items),
                (owner.billed_tokens, as_usd(owner.cost_usd)),
                (owner.unused_tokens, as_usd(owner.unused_cost_usd)),
            ))?;
        }
        Ok(())
    }
}

/// A cost that is not known is an empty cell.
fn as_usd(usd: Option<f64>) -> Option<String> {
    usd.map(|usd| format!("{usd:.6}"))
}

/// A spreadsheet runs a cell that begins like a formula, even a quoted one, unless `'` comes first.
fn as_text(name: &str) -> String {
    let name = printable(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}

fn as_path(path: &str) -> String {
    as_text(&paths::spell(path.as_ref()))
}
