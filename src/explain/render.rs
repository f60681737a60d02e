//! An explanation in words.

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::{Explanation, NearMiss};
use crate::instructions::globs::{Glob, Matcher};
use crate::instructions::{Governs, Instruction, Kind, Scope, Site};
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::table::Table;
use crate::ui::term::{nearby_path, printable};

const BOLD: Style = Style::new().bold();
const NOTICE: Style = AnsiColor::Yellow.on_default();

/// A longer path is shortened in the middle, so that it does not push the other columns away.
const MAX_PATH_CHARS: usize = 56;

/// Why a file loads: its scope, its folder, its globs or the imports that lead to it.
pub(super) fn reason(file: &Instruction, cwd: &Path) -> String {
    let chain: Vec<_> = file.imported_by.iter().map(|site| place(site, cwd)).collect();
    let import = (!chain.is_empty()).then(|| format!("imported by {}", chain.join(" > ")));
    let own = match &file.governs {
        Governs::Globs { base, globs } => {
            Some(glob_match(file.trigger.as_deref().unwrap_or(cwd), base, globs, cwd))
        }
        _ if import.is_some() => None,
        Governs::Folder(folder) => Some(format!("folder {}", nearby_path(folder, cwd))),
        Governs::Everything => Some(scope(file).to_owned()),
    };
    let is_link = file.found_as.file_name() != file.path.file_name() || file.found_as.is_symlink();
    let link = is_link.then(|| format!("linked from {}", nearby_path(&file.found_as, cwd)));
    let cut = file.cut.then(|| "cut short".to_owned());
    [own, import, link, cut].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn glob_match(trigger: &Path, base: &Path, globs: &[String], cwd: &Path) -> String {
    let relative = trigger.strip_prefix(base).unwrap_or(trigger);
    let matching = globs.iter().find(|glob| Matcher::new([&Glob::new(glob)]).matches(relative));
    let which = match (matching, globs) {
        (Some(glob), _) | (None, [glob]) => glob.clone(),
        (None, _) => format!("one of its {} globs", globs.len()),
    };
    format!("{} matches {which}", nearby_path(trigger, cwd))
}

fn scope(file: &Instruction) -> &'static str {
    match (file.scope, file.kind == Kind::Rule) {
        (Scope::Managed, false) => "managed",
        (Scope::Managed, true) => "managed rule",
        (Scope::User, false) => "user",
        (Scope::User, true) => "user rule",
        (Scope::Project, false) => "project",
        (Scope::Project, true) => "project rule",
        (Scope::Local, _) => "local",
        (Scope::AutoMemory, _) => "auto memory",
    }
}

fn place(site: &Site, cwd: &Path) -> String {
    format!("{}:{}", nearby_path(&site.file, cwd), site.line)
}

pub fn write_text(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    write_files(out, explanation)?;
    for (heading, loads) in [("Not loaded", false), ("Loaded, but not as written", true)] {
        let misses: Vec<_> = explanation.skipped.iter().filter(|m| m.loads == loads).collect();
        if !misses.is_empty() {
            writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
            misses.iter().try_for_each(|miss| write_miss(out, miss, &explanation.cwd))?;
        }
    }
    if !explanation.warnings.is_empty() {
        writeln!(out)?;
    }
    for warning in &explanation.warnings {
        writeln!(out, "{NOTICE}warning:{NOTICE:#} {}", printable(warning))?;
    }
    writeln!(out)?;
    write_cost(out, explanation)
}

fn write_files(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let headings = |title| [title, ">lines", ">tokens", "why"];
    let add_files = |table: &mut Table, at_launch: bool| {
        let mut files = explanation.files.iter().filter(|f| f.at_launch == at_launch).peekable();
        if files.peek().is_none() {
            table.row([if at_launch { "  nothing" } else { "  nothing more" }.to_owned()]);
        }
        for file in files {
            let path = format!("  {}", shorten(nearby_path(&file.path, &explanation.cwd)));
            table.row([path, file.lines.to_string(), file.tokens.to_string(), file.why.clone()]);
        }
    };
    let mut table = Table::new(&headings("At launch"));
    add_files(&mut table, true);
    if explanation.any_touched {
        table.row([]);
        table.styled_row(BOLD, ["On touching these paths".to_owned()]);
        add_files(&mut table, false);
    }
    table.write(out)
}

fn shorten(path: String) -> String {
    let chars: Vec<char> = path.chars().collect();
    if chars.len() <= MAX_PATH_CHARS {
        return path;
    }
    let (head, tail) = (MAX_PATH_CHARS / 3, MAX_PATH_CHARS - MAX_PATH_CHARS / 3 - 1);
    chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

fn write_miss(out: &mut impl Write, miss: &NearMiss, cwd: &Path) -> io::Result<()> {
    let from = miss.importer.as_ref().map(|site| format!(" (from {})", place(site, cwd)));
    let (path, from) = (nearby_path(&miss.path, cwd), from.unwrap_or_default());
    writeln!(out, "  {NOTICE}{path}{NOTICE:#}{from}: {}", printable(&miss.why))
}

fn write_cost(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let Explanation { tokens, launch_tokens, turns, .. } = *explanation;
    let model = printable(&explanation.model);
    let about = if explanation.tokens_estimated { "about " } else { "" };
    write!(out, "{BOLD}In scope: {about}{} tokens a turn{BOLD:#}", format_tokens(tokens))?;
    if tokens > launch_tokens {
        write!(out, " ({} from launch)", format_tokens(launch_tokens))?;
    }
    let usd = [explanation.ceiling_per_turn_usd, explanation.ceiling_usd, explanation.cached_usd];
    let [Some(turn), Some(ceiling), Some(cached)] = usd.map(|usd| usd.map(format_usd)) else {
        writeln!(out, "\nNo price is known for {model}.")?;
        return writeln!(out, "Give a full id, such as claude-sonnet-5-5, or add it to [prices].");
    };
    writeln!(out, ", at most {turn} on {model}")?;
    writeln!(out, "{turns} turns: {ceiling} at worst (no cache), ~{cached} with the prompt cache")
}
