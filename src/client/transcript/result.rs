//! What a tool's result shows of a file. It is read only for a call that names an instruction file.

use super::injected::{SentFile, WireText};
use super::row::{Row, ShownLines, key_of};
use super::tools::ToolCall;
use crate::sys::scan::Raw;

/// The result of one call.
pub struct ToolResult {
    /// The text that the model was given.
    pub output: String,
    /// The file that a Read showed most or all of.
    pub file: Option<SentFile>,
}

impl ToolResult {
    /// The result in a row of the call with the key `id`.
    pub fn read(row: &[u8], id: u64, call: &ToolCall) -> Option<Self> {
        let row = Row::parse(row)?;
        let block = row.message.results.iter().find(|block| key_of(block.call) == id);
        let output = block.and_then(|block| text_of(block.content).string()).unwrap_or_default();
        let file = match call {
            ToolCall::Read { .. } if row.read_file.path.is_present() => opened(row.read_file),
            // A subagent's transcript has only the text that the model was given.
            ToolCall::Read { path, is_excerpt: false } => without_line_numbers(&output)
                .map(|text| SentFile { as_plain_file: true, ..SentFile::new(path, &text) }),
            _ => None,
        };
        Some(Self { output, file })
    }

    /// How the result stands in a request.
    pub fn wire(&self) -> WireText {
        WireText::of(&self.output)
    }
}

/// The text of a result's content: a string, or the first of its blocks.
pub(super) fn text_of(content: Raw) -> Raw {
    if content.is_string() {
        return content;
    }
    content.items().first().map_or_else(Raw::default, |block| block.field("text"))
}

/// An opened file. An excerpt of half of its lines or fewer is not a copy of it.
pub(super) fn opened(view: ShownLines) -> Option<SentFile> {
    let (lines, total) = view.lines.number().zip(view.total_lines.number()).unwrap_or((1, 1));
    if lines <= total / 2 {
        return None;
    }
    Some(SentFile {
        path: view.path.string()?,
        text: view.content.string()?,
        // The count of all lines includes the empty one after the last line end.
        cut: lines < total.saturating_sub(1),
        as_plain_file: true,
        ..SentFile::default()
    })
}

/// A Read's result without its line numbers. `None` for a notice in place of the file.
fn without_line_numbers(result: &str) -> Option<String> {
    fn line(numbered: &str) -> Option<&str> {
        let (number, text) = numbered.trim_start().split_once(['\t', '→'])?;
        number.parse::<u64>().ok().map(|_| text)
    }
    let lines: Vec<_> = result.lines().map_while(line).collect();
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}
