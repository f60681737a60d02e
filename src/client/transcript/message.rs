//! Finds the injected texts in a recorded message, and the items in a recorded shape.
//!
//! The client joins injected texts in three ways: as blocks of a user message, as paragraphs of one
//! system message, or at the end of a tool's result. A text that a row has announced is recognised
//! by its length and hash, so nothing here depends on the client's wording.

use std::fs::File;
use std::io;
use std::ops::Range;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

use super::injected::{
    CLOSING_TAG, Injected, InjectedPart, OPENING_TAG, SentFile, WireText, untagged,
};
use super::row::{Row, key_of};
use crate::client::item_kind::ItemKind;
use crate::sys::lines::Lines;
use crate::sys::scan::{Raw, Scanner};

/// A tool's result is tried at no more of its opening tags than this.
const MAX_TAGS_TRIED: usize = 8;

/// The texts that rows have announced.
pub trait Announced {
    /// The injected texts, the newest first.
    fn texts(&self) -> impl Iterator<Item = WireText>;
    /// The result of the call with this key, if it showed an instruction file.
    fn result(&self, call: u64) -> Option<WireText>;
}

/// One injected text in a message.
#[derive(Debug, PartialEq)]
pub enum MessagePiece {
    /// The announced text with this key.
    Text(u64),
    /// The announced result of the call with this key.
    Result(u64),
    Unexplained(Box<Injected>),
}

/// The injected texts in a blob's row. `None` if the row is damaged.
pub fn pieces(blob: &[u8], announced: &impl Announced) -> Option<Vec<MessagePiece>> {
    let [message] = Scanner::new(blob).pick(["message"])?;
    let [role, content] = message.pick(["role", "content"]);
    let mut finder = Finder { announced, pieces: Vec::new() };
    let is_system = match role.word() {
        b"assistant" => return Some(Vec::new()),
        b"system" => true,
        b"user" => false,
        _ => return None,
    };
    if let Some(text) = content.text() {
        finder.block(&text, is_system);
    }
    for block in content.items() {
        let [text, call, result] = block.pick(["text", "tool_use_id", "content"]);
        if let Some(text) = text.text() {
            finder.block(&text, is_system);
        } else if call.is_string() {
            finder.result(key_of(call), result);
        }
    }
    Some(finder.pieces)
}

struct Finder<'a, A> {
    announced: &'a A,
    pieces: Vec<MessagePiece>,
}

impl<A: Announced> Finder<'_, A> {
    /// Under the user's role, text that is neither announced nor tagged is what the user typed.
    fn block(&mut self, text: &str, is_system: bool) {
        let mut rest = text.trim();
        // Unexplained paragraphs gather here until a text that we know follows them.
        let mut unexplained = rest;
        while !rest.is_empty() {
            if let Some((piece, after)) = self.next_piece(rest) {
                self.loose_text(&unexplained[..unexplained.len() - rest.len()], is_system);
                self.pieces.push(piece);
                rest = after.trim_start();
                unexplained = rest;
            } else if is_system {
                rest = rest.split_once("\n\n").map_or("", |(_, after)| after.trim_start());
            } else {
                break;
            }
        }
        self.loose_text(unexplained, is_system);
    }

    fn loose_text(&mut self, text: &str, is_system: bool) {
        if text.trim().is_empty() {
            return;
        }
        let injected = unexplained(text);
        if is_system || !injected.files.is_empty() {
            self.pieces.push(MessagePiece::Unexplained(injected));
        }
    }

    /// The announced or tagged text at the start of `text`, and what follows it.
    fn next_piece<'t>(&self, text: &'t str) -> Option<(MessagePiece, &'t str)> {
        let Some(inner) = text.strip_prefix(OPENING_TAG).map(str::trim_start) else {
            return self.announced_at(text, Some);
        };
        let closed = |after: &'t str| after.trim_start().strip_prefix(CLOSING_TAG);
        let known = self.announced_at(inner, closed).or_else(|| self.announced_at(text, Some));
        known.or_else(|| {
            let end = text.find(CLOSING_TAG)? + CLOSING_TAG.len();
            Some((MessagePiece::Unexplained(unexplained(&text[..end])), &text[end..]))
        })
    }

    /// An announced text at the start of `text`. `ends` says what follows it, if it may end there.
    fn announced_at<'t>(
        &self,
        text: &'t str,
        ends: impl Fn(&'t str) -> Option<&'t str>,
    ) -> Option<(MessagePiece, &'t str)> {
        let mut best: Option<(WireText, &str)> = None;
        for known in self.announced.texts() {
            let is_longer = best.is_none_or(|(best, _)| known.length > best.length);
            if is_longer
                && known.begins(text)
                && let Some(after) = ends(&text[known.length as usize..])
            {
                best = Some((known, after));
                if after.is_empty() {
                    break;
                }
            }
        }
        best.map(|(known, after)| (MessagePiece::Text(known.key), after))
    }

    /// A tool's output is decoded only if it is an instruction file, or from where reminders end it.
    fn result(&mut self, call: u64, content: Raw) {
        let mut texts = vec![content];
        if !content.is_string() {
            texts = content.items().into_iter().map(|block| block.field("text")).collect();
        }
        if let Some(known) = self.announced.result(call)
            && let Some(output) = texts.first().and_then(|text| text.text())
            && known.begins(output.trim_start())
        {
            self.pieces.push(MessagePiece::Result(call));
        }
        for text in texts {
            let written = text.word();
            let mut end = written;
            while let Some(shorter) = end.strip_suffix(br"\n") {
                end = shorter;
            }
            if !end.ends_with(CLOSING_TAG.as_bytes()) {
                continue;
            }
            let Some(start) = memchr::memmem::find(written, OPENING_TAG.as_bytes()) else {
                continue;
            };
            let quoted = [b"\"", &written[start..], b"\""].concat();
            self.closing_reminders(&Raw::new(&quoted).text().unwrap_or_default());
        }
    }

    /// Takes the run of reminders with which a text ends. The output before it can hold tags too.
    fn closing_reminders(&mut self, text: &str) {
        for (start, _) in text.match_indices(OPENING_TAG).take(MAX_TAGS_TRIED) {
            let mut run = Vec::new();
            let mut rest = &text[start..];
            while let Some((piece, after)) = self.next_piece(rest) {
                run.push(piece);
                rest = after.trim_start();
            }
            if rest.is_empty() {
                self.pieces.append(&mut run);
                return;
            }
        }
    }
}

fn unexplained(text: &str) -> Box<Injected> {
    let wire = vec![WireText::of(text)];
    let is_notification = untagged(text).contains("<task-notification>");
    let name = if is_notification { "task_notification" } else { "reminder" };
    Box::new(Injected { wire, ..Injected::unfamiliar(name, text.trim().to_owned()) })
}

/// The tools and the system prompt in a shape's row. `None` if the row is damaged.
pub fn header(shape: &[u8]) -> Option<[Injected; 2]> {
    let [shape] = Scanner::new(shape).pick(["shape"])?;
    if !shape.source().starts_with(b"{") {
        return None;
    }
    let [system, definitions] = shape.pick(["system", "tools"]);
    let mut tools = Injected { name: "tools".to_owned(), is_header: true, ..Injected::default() };
    for tool in definitions.items() {
        let name = tool.field("name").string().unwrap_or_default();
        tools.parts.push(InjectedPart::new(
            ItemKind::Tool,
            &name,
            &String::from_utf8_lossy(tool.source()),
        ));
    }
    tools.wire.push(WireText::of(&String::from_utf8_lossy(definitions.source())));
    let blocks = system.items().into_iter().filter_map(|block| block.field("text").string());
    let text = system.string().into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n");
    let mut prompt = Injected { name: "system".to_owned(), is_header: true, ..Injected::default() };
    prompt.wire.push(WireText::of(&text));
    prompt.parts.push(InjectedPart::new(ItemKind::SystemPrompt, "system", &text));
    Some([tools, prompt])
}

/// Cuts an agent's own memory index out of its system prompt, which names the index's folder.
pub fn take_agent_memory(prompt: &mut String) -> Option<SentFile> {
    const HEADING: &str = "\n## MEMORY.md\n\n";
    const NEXT_SECTIONS: [&str; 2] =
        ["\n\nMessages from the agent that launched you", "\n\nNotes:\n"];
    let start = prompt.find(HEADING)? + HEADING.len();
    let folder = prompt[..start]
        .split('`')
        .find(|quoted| quoted.contains("agent-memory") && !quoted.contains('\n'))?;
    let path = std::path::Path::new(folder).join("MEMORY.md").to_string_lossy().into_owned();
    let rest = &prompt[start..];
    let end =
        start + NEXT_SECTIONS.iter().filter_map(|next| rest.find(next)).min().unwrap_or(rest.len());
    if rest.starts_with("Your MEMORY.md is currently empty") {
        return None;
    }
    let text: String = prompt.drain(start..end).collect();
    Some(SentFile { is_memory: true, ..SentFile::new(&path, &text) })
}

/// The rows under the user's role in a stretch of the transcript, which a message can be made of.
pub struct UserRows(Vec<(u64, Option<Vec<Value>>)>);

impl UserRows {
    /// Reads the rows under the user's role that lie within these bytes of the transcript.
    pub fn read(file: &File, stretch: Range<u64>) -> io::Result<Self> {
        let mut rows = Vec::new();
        let mut lines = Lines::new(file, stretch.start, stretch.end)?;
        while let Some(line) = lines.next_line()? {
            let Some(bytes) = line.bytes else { continue };
            if Row::parse(bytes).is_some_and(|row| row.kind.word() == b"user") {
                let content = Raw::new(bytes).field("message").field("content");
                let blocks = match serde_json::from_slice(content.source()) {
                    Ok(Value::Array(blocks)) => Some(blocks),
                    Ok(Value::String(text)) => Some(vec![json!({"text": text, "type": "text"})]),
                    _ => None,
                };
                rows.push((line.offset, blocks));
            }
        }
        Ok(Self(rows))
    }

    /// The offsets of the rows.
    pub fn offsets(&self) -> Vec<u64> {
        self.0.iter().map(|(offset, _)| *offset).collect()
    }

    /// The key of the hash that the client gives these rows when it joins them into one message.
    /// `None` if one of them cannot be written as the client does, as with half a surrogate pair.
    pub fn key(&self, rows: Range<usize>) -> Option<u64> {
        let mut blocks = Vec::new();
        for (_, row) in &self.0[rows] {
            blocks.extend(row.as_ref()?);
        }
        // serde_json sorts an object's keys, as the client does for this hash.
        let message = json!({"content": blocks, "role": "user"}).to_string();
        let digits: String =
            Sha256::digest(message).iter().map(|byte| format!("{byte:02x}")).collect();
        Some(xxh3_64(digits.as_bytes()))
    }
}
