//! The model's replies: which rows begin a new request, and which tool calls await a result.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fact::{Fact, Ran};
use super::meter::{Meter, Request};
use super::row::{CallBlock, Row, key_of};
use super::tools::ToolCall;

/// One reply asks for fewer calls than this.
const MAX_OPEN_CALLS: usize = 64;

/// What is remembered of the latest replies, in order to place the next row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replies {
    /// The key of the ids of the reply that is being read, until a prompt ends it.
    current: Option<u64>,
    /// The key of the reply before it. A row of that one can come late.
    previous: Option<u64>,
    /// The offset of the current reply's first row.
    offset: u64,
    /// A tool's result has come since that reply's last row.
    is_answered: bool,
    /// The usage of that reply, if it has had one.
    meter: Option<Meter>,
    /// The last usage that any reply had.
    last_meter: Meter,
    open_calls: Vec<OpenCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OpenCall {
    id: u64,
    call: ToolCall,
    asked: u64,
    started_ms: Option<i64>,
}

impl Replies {
    /// When the earliest tool call that has no result yet was asked for.
    pub fn running_since(&self) -> Option<Timestamp> {
        let earliest = self.open_calls.iter().filter_map(|open| open.started_ms).min()?;
        Timestamp::from_millisecond(earliest).ok()
    }

    /// Whether this shell command has been asked for and has no result yet.
    pub fn is_running(&self, wanted: &str) -> bool {
        let mut calls = self.open_calls.iter().map(|open| &open.call);
        calls.any(|call| matches!(call, ToolCall::Shell { command, .. } if command == wanted))
    }

    /// A prompt ends the reply before it, whatever id the next one has.
    pub fn end(&mut self) {
        self.current = None;
        self.previous = None;
        self.open_calls.clear();
    }

    /// Adds the facts of an assistant row.
    pub fn read(&mut self, row: &Row, offset: u64, time: Option<Timestamp>, facts: &mut Vec<Fact>) {
        let message = &row.message;
        if row.is_api_error || message.model.word() == b"<synthetic>" {
            return;
        }
        // Older clients write a reply's first rows before they know why it stops.
        let goes_on = message.stop_reason.is_null() || message.stop_reason.word() == b"tool_use";
        let is_final = !goes_on && message.calls.is_empty();
        let meter = message.usage.and_then(|usage| usage.meter(self.last_meter.is_long_lived));
        let id = if message.id.is_string() { message.id } else { row.id };
        let key = key_of(id)
            ^ key_of(row.request_record).rotate_left(1)
            ^ key_of(row.request_id).rotate_left(2);
        if self.begins_request(key, meter) {
            self.previous = self.current.replace(key).filter(|previous| *previous != key);
            self.offset = offset;
            let record = row.request_record.is_string().then(|| key_of(row.request_record));
            facts.push(Fact::Request { request: self.request(row, meter, is_final), record });
        } else if self.current == Some(key) && self.meter.is_none() && meter.is_some() {
            facts.push(Fact::LateUsage(self.request(row, meter, is_final)));
        }
        self.is_answered = false;
        for block in &message.calls {
            self.call(block, row, time, facts);
        }
        // The bill of a reply with no usage stays open, since a later row may bring it.
        if is_final && self.meter.is_some() {
            facts.push(Fact::TurnEnd);
        }
    }

    /// The rows of one reply share its ids, but a gateway can give every reply the same. A result
    /// can also stand between two rows of one reply, so only a change of the input tells them apart.
    fn begins_request(&self, key: u64, meter: Option<Meter>) -> bool {
        if self.current != Some(key) {
            return self.previous != Some(key);
        }
        match (self.meter, meter) {
            (Some(old), Some(new)) => self.is_answered && old.input_tokens != new.input_tokens,
            _ => false,
        }
    }

    fn request(&mut self, row: &Row, meter: Option<Meter>, is_final: bool) -> Request {
        self.meter = meter.map(|meter| meter.after(self.last_meter));
        self.last_meter = self.meter.unwrap_or(self.last_meter);
        let usage = row.message.usage.unwrap_or_default();
        Request {
            model: row.message.model.string().unwrap_or_default(),
            meter: self.meter,
            is_fast: usage.is_fast(),
            is_us_only: usage.is_us_only(),
            is_final,
        }
    }

    fn call(
        &mut self,
        block: &CallBlock,
        row: &Row,
        time: Option<Timestamp>,
        facts: &mut Vec<Fact>,
    ) {
        facts.extend(block.name.string().map(Fact::Called));
        if matches!(block.name.word(), b"Agent" | b"Task") {
            let kind = block.input.field("subagent_type").string();
            facts.push(Fact::Called(format!(
                "agent:{}",
                kind.as_deref().unwrap_or("general-purpose")
            )));
        }
        let Some(call) = ToolCall::parse(block.name, block.input, row.cwd) else { return };
        if self.open_calls.len() == MAX_OPEN_CALLS {
            self.open_calls.remove(0);
        }
        facts.push(Fact::Call(call.clone()));
        let started_ms = time.map(Timestamp::as_millisecond);
        self.open_calls.push(OpenCall {
            id: key_of(block.id),
            call,
            asked: self.offset,
            started_ms,
        });
    }

    /// Adds the facts of a row with tools' results.
    pub fn read_results(&mut self, row: &Row, facts: &mut Vec<Fact>) {
        self.is_answered = true;
        for block in &row.message.results {
            let id = key_of(block.call);
            let open = match self.open_calls.iter().position(|open| open.id == id) {
                Some(index) => Some(self.open_calls.remove(index)),
                None => self.call_told_by_result(row, id),
            };
            facts.extend(open.map(|open| ran(open, block.failed)));
        }
        if row.message.results.is_empty() {
            facts.extend(self.call_told_by_result(row, 0).map(|open| ran(open, false)));
        }
    }

    /// A result names its file too, which serves when the row of its call is missing.
    fn call_told_by_result(&self, row: &Row, id: u64) -> Option<OpenCall> {
        let call = match row.read_file.path.string() {
            Some(path) => ToolCall::Read { path, is_excerpt: false },
            None => ToolCall::Edit { path: row.changed_path.string()? },
        };
        Some(OpenCall { id, call, asked: self.offset, started_ms: None })
    }
}

fn ran(open: OpenCall, failed: bool) -> Fact {
    let started = open.started_ms.and_then(|ms| Timestamp::from_millisecond(ms).ok());
    Fact::Ran(Ran { call: open.call, id: open.id, asked: open.asked, started, failed })
}
