//! Shows users' text as text, and asks for consent.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Component, Path, PathBuf};

use unicode_width::UnicodeWidthStr;

use crate::sys::escape::acts;
pub use crate::sys::escape::printable;
use crate::sys::platform::Platform;
use crate::sys::{dirs, paths};

/// [`printable`] for several lines: line ends and tabs stay.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.replace("\r\n", "\n").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// The start of `text` in at most `width` cells, with a mark if some is missing.
pub fn shorten(text: &str, width: usize, ellipsis: &str) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let ellipsis = if ellipsis.width() < width { ellipsis } else { "" };
    // Prefixes are measured whole, because a joiner or a selector changes its neighbour's width.
    let starts = text.char_indices().take(8 * width + 1).map(|(end, _)| &text[..end]);
    let kept = starts.take_while(|start| start.width() + ellipsis.width() <= width).last();
    format!("{}{ellipsis}", kept.unwrap_or(""))
}

/// The end of `text` in at most `width` cells, with a mark if some is missing.
pub fn shorten_start(text: &str, width: usize, ellipsis: &str) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let ellipsis = if ellipsis.width() < width { ellipsis } else { "" };
    let ends = text.char_indices().rev().take(8 * width).map(|(start, _)| &text[start..]);
    let kept = ends.take_while(|end| end.width() + ellipsis.width() <= width).last();
    format!("{ellipsis}{}", kept.unwrap_or(""))
}

/// The width that output must fit: `COLUMNS`, or else that of the terminal on stdout.
pub fn columns() -> Option<usize> {
    let chosen = std::env::var("COLUMNS").ok().and_then(|text| text.trim().parse().ok());
    let columns = match chosen {
        Some(columns @ 1..) => columns,
        _ if io::stdout().is_terminal() => ratatui::crossterm::terminal::size().ok()?.0.into(),
        _ => return None,
    };
    (columns > 0).then_some(columns)
}

/// Breaks printable text between words, into lines that fit the terminal after `indent` cells.
/// In a pipe the text stays one line.
pub fn wrap(text: &str, indent: usize) -> Vec<String> {
    let room = columns().map_or(usize::MAX, |columns| columns.saturating_sub(indent));
    break_lines(&printable(text), room)
}

/// Writes a paragraph that has styles of its own, and whose users' text is printable already.
pub fn write_styled(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", break_lines(text, columns().unwrap_or(usize::MAX)).join("\n"))
}

/// Styles take no room, and a word that is wider than a line, such as a path, stays whole.
fn break_lines(text: &str, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut line_width = 0;
    for word in text.split(' ') {
        let word_width: usize = anstream::adapter::strip_str(word).map(str::width).sum();
        match lines.last_mut() {
            Some(line) if line_width + 1 + word_width <= room => {
                line.extend([" ", word]);
                line_width += 1 + word_width;
            }
            _ => {
                lines.push(word.to_owned());
                line_width = word_width;
            }
        }
    }
    lines
}

/// Writes a paragraph that [`wrap`] has broken, with each line indented.
pub fn write_wrapped(
    out: &mut impl Write,
    style: anstyle::Style,
    indent: usize,
    text: &str,
) -> io::Result<()> {
    for line in wrap(text, indent) {
        writeln!(out, "{:indent$}{style}{line}{style:#}", "")?;
    }
    Ok(())
}

/// A printable path: relative to `base` if under it, else from `~`, else absolute.
pub fn short_path(path: &Path, base: &Path) -> String {
    let from_home = || Some(Path::new("~").join(paths::below(path, &dirs::home()?)?));
    let short = match paths::below(path, base) {
        Some(rest) if rest.as_os_str().is_empty() => ".".into(),
        Some(rest) if base.has_root() => rest.to_owned(),
        _ => from_home().unwrap_or_else(|| path.to_owned()),
    };
    printable(&paths::spell(&short)).into_owned()
}

/// [`short_path`], or a path through `..` where that is shorter and stays below the home folder.
pub fn nearby_path(path: &Path, base: &Path) -> String {
    let home = dirs::home().unwrap_or_default();
    let mut shared = base.ancestors().take_while(|above| !home.starts_with(above)).enumerate();
    let relative = shared.find_map(|(ups, above)| {
        let parts = std::iter::repeat_n(Component::ParentDir, ups);
        let relative: PathBuf = parts.chain(path.strip_prefix(above).ok()?.components()).collect();
        if ups > 0 { Some(printable(&paths::spell(&relative)).into_owned()) } else { None }
    });
    let short = short_path(path, base);
    relative.filter(|relative| relative.len() < short.len()).unwrap_or(short)
}

/// Whether a person is there to answer.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal()
}

/// Calls `gone` on another thread once nobody reads stdout: its pipe or its terminal has closed.
#[cfg(unix)]
pub fn on_hangup(gone: impl FnOnce() + Send + 'static) {
    std::thread::spawn(|| {
        use rustix::event::{PollFd, PollFlags, poll};
        let stdout = io::stdout();
        // No event is asked for, since an error and a hangup are always reported.
        let mut output = [PollFd::new(&stdout, PollFlags::empty())];
        let _ = rustix::io::retry_on_intr(|| poll(&mut output, None));
        if output[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
            gone();
        }
    });
}

/// Elsewhere the next write finds out.
#[cfg(not(unix))]
pub fn on_hangup(_: impl FnOnce() + Send + 'static) {}

/// Asks a question whose default answer is no. With no terminal the answer is no.
pub fn confirm(question: &str) -> io::Result<bool> {
    if !is_interactive() {
        return Ok(false);
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Writes a value as indented JSON and ends the line.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(out, "{}", printable_json(&serde_json::to_string_pretty(value)?))?)
}

/// The same JSON, with escapes for the characters that JSON allows raw and a terminal acts on.
/// Its absolute paths are spelled as in all our output.
pub fn printable_json(json: &str) -> String {
    let json = Platform::THIS.spell_in_json(json);
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && acts(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// A number of bytes in short, such as "1.50 MB".
pub fn size(bytes: u64) -> String {
    for (unit, name) in [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")] {
        if bytes as f64 >= unit {
            return format!("{:.2} {name}", bytes as f64 / unit);
        }
    }
    format!("{bytes} B")
}

/// A count with its noun: "1 file", "2 files".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
