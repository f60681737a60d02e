//! Turns rows into facts. What it remembers between rows is small and does not grow.

use std::fs::File;
use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::chain::{Chain, Link};
use super::row::{ResultBlock, Row, Usage};
use super::{Arrival, CacheUse, Fact, Place, Request, SentFile, ToolCall, attachment, tools};
use crate::sys::lines::Line;
use crate::sys::scan::Raw;

/// More than one reply asks for at once.
const MAX_OPEN_CALLS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    /// The input of the last real request. `None` from a compaction until the next one.
    pub context_tokens: Option<u64>,
    /// Lines that are not JSON, are too long, or carry instructions in a shape that we do not know.
    pub unreadable_rows: u32,
    is_subagent: bool,
    chain: Chain,
    version: u64,
    reply: u64,
    reply_offset: u64,
    previous_input: u64,
    long_lived_cache: bool,
    open_calls: Vec<OpenCall>,
    restoring: bool,
    lists_launch_files: bool,
    rewind: RewindSign,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OpenCall {
    id: u64,
    call: ToolCall,
    asked: u64,
    started_ms: Option<i64>,
}

/// What has been seen of a rewind since the last request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum RewindSign {
    #[default]
    None,
    Branch,
    /// The client's mark, with no branch before it.
    MarkAlone,
}

impl Reader {
    /// A reader that starts at this offset.
    pub fn new(is_subagent: bool, offset: u64) -> Self {
        Self { is_subagent, chain: Chain::starting_at(offset), ..Self::default() }
    }

    /// When the earliest tool call that has no result yet was asked for.
    pub fn running_since(&self) -> Option<Timestamp> {
        let earliest = self.open_calls.iter().filter_map(|open| open.started_ms).min()?;
        Timestamp::from_millisecond(earliest).ok()
    }

    /// Adds a line's facts to `facts`, and says where they stand if there are any.
    /// `is_wanted` tells which paths are instruction files, whose text is worth decoding.
    pub fn read(
        &mut self,
        line: &Line,
        file: &File,
        is_wanted: &dyn Fn(&str) -> bool,
        facts: &mut Vec<Fact>,
    ) -> io::Result<Option<Place>> {
        let Some(row) = line.bytes.and_then(Row::parse) else {
            self.unreadable_rows = self.unreadable_rows.saturating_add(1);
            return Ok(None);
        };
        if row.marks_rewind() && self.rewind == RewindSign::None {
            self.rewind = RewindSign::MarkAlone;
        }
        if !row.id.is_string() || (row.is_sidechain && !self.is_subagent) {
            return Ok(None);
        }
        let time = row.time();
        match self.chain.link(&row, line.offset, time.map(Timestamp::as_millisecond), file)? {
            Link::Repeats => return Ok(None),
            Link::Continues => {}
            Link::Rewinds(to) => {
                self.rewind = RewindSign::Branch;
                facts.push(Fact::Rewind { to, from: line.offset });
            }
        }
        let version = xxh3_64(row.version.word());
        let is_message = matches!(row.kind.word(), b"user" | b"assistant");
        if is_message
            && row.version.is_string()
            && std::mem::replace(&mut self.version, version) != version
        {
            facts.extend(row.version.string().map(Fact::Client));
        }
        match row.kind.word() {
            _ if row.is_boundary() => self.boundary(&row, line.offset, facts),
            b"assistant" => self.reply(&row, line.offset, time, facts),
            b"attachment" => self.attachment(&row, is_wanted, facts),
            b"user" if row.is_prompt() => {
                self.restoring = false;
                self.open_calls.clear();
                facts.push(Fact::Prompt);
            }
            b"user" => self.results(&row, is_wanted, facts),
            _ if matches!(row.subtype.word(), b"stop_hook_summary" | b"turn_duration") => {
                facts.push(Fact::TurnEnd);
            }
            _ => {}
        }
        let place = |row| Place { row, offset: line.offset, time };
        Ok(if facts.is_empty() { None } else { Some(place(row.id.string().unwrap_or_default())) })
    }

    fn boundary(&mut self, row: &Row, offset: u64, facts: &mut Vec<Fact>) {
        let [trigger, preserved] = row.compaction.pick(["trigger", "preservedMessages"]);
        let kept = preserved.pick(["uuids"])[0].items();
        let kept: Vec<_> = kept.into_iter().filter_map(Raw::string).collect();
        self.chain.compacted(offset, &kept);
        (self.restoring, self.context_tokens, self.rewind) = (true, None, RewindSign::Branch);
        facts.push(Fact::Compaction { trigger: trigger.string(), kept });
    }

    /// A rewind to the very first prompt shows no branch: client 2.1.358 links the new prompt to
    /// the old last row. Its mark and a second full set of launch files give it away.
    fn rewind_to_start(&mut self, facts: &mut Vec<Fact>) {
        if self.rewind == RewindSign::MarkAlone {
            self.rewind = RewindSign::Branch;
            facts.push(Fact::Rewind { to: 0, from: self.chain.last_input() });
        }
    }

    fn attachment(&mut self, row: &Row, is_wanted: &dyn Fn(&str) -> bool, facts: &mut Vec<Fact>) {
        let Some((arrival, files)) = attachment::files(&row.attachment, is_wanted) else { return };
        if files.is_empty() && arrival != Arrival::LaunchChanges {
            self.unreadable_rows = self.unreadable_rows.saturating_add(1);
            return;
        }
        if arrival == Arrival::Launch {
            self.lists_launch_files = true;
            self.rewind_to_start(facts);
        }
        let is_restore =
            self.restoring && matches!(arrival, Arrival::OnDemand | Arrival::Mentioned);
        facts.push(Fact::Files {
            arrival: if is_restore { Arrival::Restored } else { arrival },
            files,
        });
    }

    fn reply(&mut self, row: &Row, offset: u64, time: Option<Timestamp>, facts: &mut Vec<Fact>) {
        let message = &row.message;
        if row.is_api_error || message.model.word() == b"<synthetic>" {
            return;
        }
        // Older clients write a reply's first rows before they know why it stops.
        let goes_on = message.stop_reason.is_null() || message.stop_reason.word() == b"tool_use";
        let is_final = !goes_on && message.calls.is_empty();
        let reply = xxh3_64(if message.id.is_string() { message.id.word() } else { row.id.word() });
        if self.reply != reply
            && let Some(request) = self.request(row, is_final)
        {
            if !self.lists_launch_files {
                self.rewind_to_start(facts);
            }
            (self.reply, self.reply_offset) = (reply, offset);
            (self.restoring, self.rewind) = (false, RewindSign::None);
            facts.push(Fact::Request(request));
        }
        for block in &message.calls {
            let Some(call) = ToolCall::parse(block.name, block.input, row.cwd) else { continue };
            if self.open_calls.len() == MAX_OPEN_CALLS {
                self.open_calls.remove(0);
            }
            facts.push(Fact::Call(call.clone()));
            let (id, started_ms) = (xxh3_64(block.id.word()), time.map(Timestamp::as_millisecond));
            self.open_calls.push(OpenCall { id, call, asked: self.reply_offset, started_ms });
        }
        if is_final {
            facts.push(Fact::TurnEnd);
        }
    }

    fn request(&mut self, row: &Row, is_final: bool) -> Option<Request> {
        let Usage { fresh, written, read, by_lifetime, speed } =
            row.message.usage.unwrap_or_default();
        let count = |value: Raw| value.number().unwrap_or(0).min(u32::MAX.into());
        let input_tokens = count(fresh) + count(written) + count(read);
        if input_tokens == 0 && row.message.usage.is_some() {
            return None;
        }
        let [short, long] = by_lifetime.map(count);
        if short + long > 0 {
            self.long_lived_cache = long > short;
        }
        let cache = if input_tokens > 0 && count(written) + count(read) == 0 {
            CacheUse::Off
        } else if count(read) * 2 < self.previous_input {
            CacheUse::Cold
        } else {
            CacheUse::Warm
        };
        self.previous_input = input_tokens;
        self.context_tokens = Some(input_tokens).filter(|&tokens| tokens > 0);
        let model = row.message.model.string().unwrap_or_default();
        Some(Request {
            model,
            input_tokens,
            cache,
            long_lived: self.long_lived_cache,
            is_fast: speed.word() == b"fast",
            is_final,
        })
    }

    fn results(&mut self, row: &Row, is_wanted: &dyn Fn(&str) -> bool, facts: &mut Vec<Fact>) {
        facts.extend(attachment::opened(row.read_file, is_wanted).map(Fact::Read));
        for block in &row.message.results {
            let id = xxh3_64(block.call.word());
            let open = match self.open_calls.iter().position(|open| open.id == id) {
                Some(index) => self.open_calls.remove(index),
                None => {
                    let Some(path) = row.changed_path.string() else { continue };
                    let call = ToolCall::Edit { path };
                    OpenCall { id, call, asked: self.reply_offset, started_ms: None }
                }
            };
            if !row.read_file.path.is_present() {
                facts.extend(shown(&open.call, block, is_wanted));
            }
            let started = open.started_ms.and_then(|ms| Timestamp::from_millisecond(ms).ok());
            facts.push(Fact::Ran {
                call: open.call,
                asked: open.asked,
                started,
                failed: block.failed,
            });
        }
    }
}

/// What a result shows of an instruction file when the row has no structured form of it, as in a
/// subagent's transcript.
fn shown(call: &ToolCall, result: &ResultBlock, is_wanted: &dyn Fn(&str) -> bool) -> Option<Fact> {
    match call {
        ToolCall::Read { path, is_excerpt: false } if !result.failed && is_wanted(path) => {
            let text = tools::without_line_numbers(&tools::result_text(result.content)?)?;
            let file =
                SentFile { path: path.clone(), text, as_plain_file: true, ..SentFile::default() };
            Some(Fact::Read(file))
        }
        ToolCall::Shell { command, .. } if !result.failed && command.contains(".md") => {
            Some(Fact::Printed { call: call.clone(), output: tools::result_text(result.content)? })
        }
        _ => None,
    }
}

/// The id of the row on this line.
pub fn row_id(line: &Line) -> Option<String> {
    Row::parse(line.bytes?)?.id.string()
}
