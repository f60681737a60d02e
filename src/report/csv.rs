//! The report's files as CSV.

use std::io::Write;

use anyhow::Result;
use csv::{QuoteStyle, WriterBuilder};

use super::figures::Report;
use crate::ui::term::printable;

const HEADINGS: [&str; 18] = [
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

impl Report {
    pub fn write_csv(&self, out: &mut impl Write) -> Result<()> {
        // A spreadsheet that splits at semicolons must not find a formula inside a name.
        let mut table =
            WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
        let usd = |usd: Option<f64>| usd.map(|usd| format!("{usd:.6}"));
        for file in &self.files {
            let counts = file.counts;
            table.serialize((
                (as_text(&file.path), as_text(&self.name(&file.path)), file.kind, file.tokens),
                (file.never_loaded, file.sessions, counts.loads, counts.rebills, counts.reloads),
                (file.requests, format!("{:.4}", file.request_share)),
                (counts.turns_dropped, counts.blind_edits, usd(file.cost_usd)),
                (counts.subagent_loads, file.subagent_requests, usd(file.subagent_cost_usd)),
                file.billed_tokens,
            ))?;
        }
        writeln!(out, "{}", HEADINGS.join(","))?;
        Ok(out.write_all(&table.into_inner()?)?)
    }
}

/// A spreadsheet runs a cell that begins like a formula, even a quoted one, unless `'` comes first.
fn as_text(name: &str) -> String {
    let name = printable(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}
