//! An explanation as a page for the terminal.

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::explanation::{AGENT_ENTRY, Explanation, SKILL_ENTRY, SkippedFile};
use super::reasons::place;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::table::Table;
use crate::ui::term::{nearby_path, plural, printable};

const BOLD: Style = Style::new().bold();
const NOTICE: Style = AnsiColor::Yellow.on_default();

const NOT_LOADED: &str = "Not loaded";
const LOADED_OTHERWISE: &str = "Loaded, but not as written";
const NOT_LISTED: &str = "Not listed";
const LISTED_OTHERWISE: &str = "Listed, but not as written";

/// A longer path is shortened in the middle, so that it does not push the other columns away.
const MAX_PATH_CHARS: usize = 56;

/// Writes the files, the skills and agents, the near misses, the warnings and the cost.
pub fn write_text(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    write_files(out, explanation)?;
    write_items(out, explanation)?;
    write_skipped(out, explanation)?;
    if !explanation.warnings.is_empty() {
        writeln!(out)?;
    }
    for warning in &explanation.warnings {
        writeln!(out, "{NOTICE}warning:{NOTICE:#} {}", printable(warning))?;
    }
    writeln!(out)?;
    write_cost(out, explanation)?;
    write_item_total(out, explanation)
}

fn write_files(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let mut table = Table::new(&["At launch", ">lines", ">tokens", "why"]);
    add_files(&mut table, explanation, true);
    if explanation.any_touched {
        table.row([]);
        table.styled_row(BOLD, ["On touching these paths".to_owned()]);
        add_files(&mut table, explanation, false);
    }
    table.write(out)
}

/// Adds either the files that load at launch, or the others.
fn add_files(table: &mut Table, explanation: &Explanation, at_launch: bool) {
    let files: Vec<_> =
        explanation.files.iter().filter(|file| file.at_launch == at_launch).collect();
    if files.is_empty() {
        table.row([if at_launch { "  nothing" } else { "  nothing more" }.to_owned()]);
    }
    for file in files {
        let path = format!("  {}", shorten(&nearby_path(&file.path, &explanation.cwd)));
        table.row([path, file.lines.to_string(), file.tokens.to_string(), file.why.clone()]);
    }
}

fn write_items(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    if explanation.items.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(&["Listed skills and agents", ">tokens", "why"]);
    for item in &explanation.items {
        let name = format!("  {}", shorten(&item.name));
        table.row([name, item.tokens.to_string(), item.why.clone()]);
    }
    writeln!(out)?;
    table.write(out)
}

fn shorten(path: &str) -> String {
    let chars: Vec<char> = path.chars().collect();
    if chars.len() <= MAX_PATH_CHARS {
        return path.to_owned();
    }
    let head_length = MAX_PATH_CHARS / 3;
    let tail_length = MAX_PATH_CHARS - head_length - 1;
    let head: String = chars[..head_length].iter().collect();
    let tail: String = chars[chars.len() - tail_length..].iter().collect();
    format!("{head}…{tail}")
}

fn write_skipped(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let headings = [NOT_LOADED, LOADED_OTHERWISE, NOT_LISTED, LISTED_OTHERWISE];
    for heading in headings {
        let misses: Vec<_> =
            explanation.skipped.iter().filter(|miss| heading_of(miss) == heading).collect();
        if !misses.is_empty() {
            writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
        }
        // Dozens of skills can be over the budget at once, and one line names them all.
        let (over_budget, others): (Vec<_>, Vec<_>) =
            misses.into_iter().partition(|miss| miss.cause == "over_budget");
        for miss in others {
            write_miss(out, miss, &explanation.cwd)?;
        }
        if let Some(first) = over_budget.first() {
            let names: Vec<_> =
                over_budget.iter().filter_map(|item| item.name.as_deref()).collect();
            writeln!(out, "  {NOTICE}{}{NOTICE:#}: {}", printable(&names.join(", ")), first.why)?;
        }
    }
    Ok(())
}

fn heading_of(miss: &SkippedFile) -> &'static str {
    match miss.kind {
        None if miss.loads => LOADED_OTHERWISE,
        None => NOT_LOADED,
        Some(_) if miss.loads => LISTED_OTHERWISE,
        Some(_) => NOT_LISTED,
    }
}

fn write_miss(out: &mut impl Write, miss: &SkippedFile, cwd: &Path) -> io::Result<()> {
    write!(out, "  {NOTICE}{}{NOTICE:#}", nearby_path(&miss.path, cwd))?;
    if let Some(site) = &miss.importer {
        write!(out, " (from {})", place(site, cwd))?;
    }
    writeln!(out, ": {}", printable(&miss.why))
}

fn write_cost(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let Explanation { tokens, launch_tokens, requests, .. } = *explanation;
    let model = printable(&explanation.model);
    let about = if explanation.tokens_estimated { "about " } else { "" };
    write!(out, "{BOLD}In scope: {about}{} tokens a request{BOLD:#}", format_tokens(tokens))?;
    if tokens > launch_tokens {
        write!(out, " ({} from launch)", format_tokens(launch_tokens))?;
    }
    let usd =
        [explanation.ceiling_per_request_usd, explanation.ceiling_usd, explanation.cached_usd];
    let [Some(one_request), Some(ceiling), Some(cached)] = usd.map(|usd| usd.map(format_usd))
    else {
        writeln!(out, "\nNo price is known for {model}.")?;
        return writeln!(out, "Give a full id, such as claude-sonnet-5-5, or add it to [prices].");
    };
    writeln!(out, ", at most {one_request} on {model}")?;
    writeln!(
        out,
        "{requests} requests: {ceiling} at worst (no cache), ~{cached} with the prompt cache"
    )
}

fn write_item_total(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let mut counts = Vec::new();
    for (kind, noun) in [(SKILL_ENTRY, "skill"), (AGENT_ENTRY, "agent")] {
        let count = explanation.items.iter().filter(|item| item.kind == kind).count();
        if count > 0 {
            counts.push(plural(count, noun));
        }
    }
    if counts.is_empty() {
        return Ok(());
    }
    let tokens = format_tokens(explanation.item_tokens);
    writeln!(out, "Listing {} adds {tokens} tokens a request", counts.join(" and "))
}
