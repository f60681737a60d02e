//! Turns rows into facts. What it remembers between rows is small and does not grow.

use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::attachment::Attachments;
use super::chain::{Chain, ChainLink};
use super::fact::{Fact, FactPosition, Span};
use super::finder::RowFinder;
use super::injected::Arrival;
use super::prompts::{self, SkillUses};
use super::record::{self, RecordLine};
use super::replies::Replies;
use super::row::{Row, key_of, rows_of};
use crate::sys::lines::Line;
use crate::sys::scan::Raw;

/// Reads one transcript row by row. A checkpoint holds it, so that reading can go on later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    /// Lines that are not JSON, are too long, or carry instructions in a shape that we do not know.
    pub unreadable_rows: u32,
    is_subagent: bool,
    chain: Chain,
    replies: Replies,
    attachments: Attachments,
    skills: SkillUses,
    /// The key of the version of the client that wrote the last message.
    version: u64,
    /// The rows between a compaction and the next prompt or request are the client's restores.
    is_restoring: bool,
    lists_launch_files: bool,
    rewind: RewindSign,
    relocation: Relocation,
    /// The parent's row at which this subagent was forked, until the first row with an id.
    forked_at: Option<String>,
    /// A fork's first reply is a copy of the one that spawned it, and no request of its own.
    is_in_spawning_reply: bool,
}

/// What has been seen of a rewind since the last request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum RewindSign {
    #[default]
    None,
    Branch,
    /// The client's mark came with no branch before it.
    MarkAlone,
}

/// The client repeats the row that says where a session has moved, and gives it no id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Relocation {
    folder: Option<String>,
    /// The move is still to be told, with the next row that has an id.
    is_untold: bool,
    /// No request has followed the move, so the new folder's launch files may still come.
    is_recent: bool,
}

impl Reader {
    /// A reader that starts at this offset.
    pub fn new(is_subagent: bool, offset: u64) -> Self {
        Self { is_subagent, chain: Chain::starting_at(offset), ..Self::default() }
    }

    /// When the earliest tool call that has no result yet was asked for.
    pub fn running_since(&self) -> Option<Timestamp> {
        self.replies.running_since()
    }

    /// Whether this shell command has been asked for and has no result yet.
    pub fn is_running(&self, command: &str) -> bool {
        self.replies.is_running(command)
    }

    /// Adds a line's facts to `facts`. For each row that has any, it adds to `places` where the row
    /// stands and how many facts it has.
    pub fn read(
        &mut self,
        line: &Line,
        finder: &mut RowFinder,
        facts: &mut Vec<Fact>,
        places: &mut Vec<(FactPosition, usize)>,
    ) -> io::Result<()> {
        if let Some(bytes) = line.bytes
            && self.read_row(bytes, line.offset, finder, facts, places)?
        {
            return Ok(());
        }
        let bytes = line.bytes.unwrap_or_default();
        let rows = rows_of(bytes);
        let salvaged: usize = rows.iter().map(ExactSizeIterator::len).sum();
        if rows.len() < 2 || salvaged + rows.len() < bytes.trim_ascii().len() {
            self.unreadable_rows = self.unreadable_rows.saturating_add(1);
            let span = Span { offset: line.offset, length: 0 };
            places.push((FactPosition { row: String::new(), span, time: None }, 1));
            facts.push(Fact::Unreadable);
        }
        for row in rows {
            let offset = line.offset + row.start as u64;
            self.read_row(&bytes[row], offset, finder, facts, places)?;
        }
        Ok(())
    }

    /// Says whether the bytes were one row.
    fn read_row(
        &mut self,
        bytes: &[u8],
        offset: u64,
        finder: &mut RowFinder,
        facts: &mut Vec<Fact>,
        places: &mut Vec<(FactPosition, usize)>,
    ) -> io::Result<bool> {
        let Some(row) = Row::parse(bytes) else { return Ok(false) };
        let first_fact = facts.len();
        let time = row.time();
        if bytes.starts_with(record::START) || row.kind.word().starts_with(b"api-request") {
            match record::parse(bytes) {
                RecordLine::Row(record) => facts.push(Fact::Recorded(record)),
                RecordLine::Other => {}
                RecordLine::Unreadable => return Ok(false),
            }
        } else if !row.id.is_string() {
            self.note_bookkeeping(&row);
        } else if self.is_subagent || !row.is_sidechain {
            let link =
                self.chain.link(&row, offset, time.map(Timestamp::as_millisecond), finder)?;
            if let ChainLink::Rewinds(to) = link {
                self.rewind = RewindSign::Branch;
                facts.push(Fact::Rewind { to, from: offset });
            }
            if !matches!(link, ChainLink::Repeats) {
                self.read_linked_row(&row, offset, time, facts);
            }
        }
        if facts.len() > first_fact {
            let span = Span { offset, length: bytes.len() as u32 };
            let place = FactPosition { row: row.id.string().unwrap_or_default(), span, time };
            places.push((place, facts.len() - first_fact));
        }
        Ok(true)
    }

    /// Notes a row that is no part of the conversation.
    fn note_bookkeeping(&mut self, row: &Row) {
        if row.marks_rewind() && self.rewind == RewindSign::None {
            self.rewind = RewindSign::MarkAlone;
        }
        if let Some(folder) = row.relocated_to.string()
            && self.relocation.folder.as_ref() != Some(&folder)
        {
            self.relocation = Relocation { folder: Some(folder), is_untold: true, is_recent: true };
        }
        if self.is_subagent && row.kind.word() == b"fork-context-ref" {
            self.forked_at = row.forked_at.string();
            self.is_in_spawning_reply = true;
        }
    }

    fn read_linked_row(
        &mut self,
        row: &Row,
        offset: u64,
        time: Option<Timestamp>,
        facts: &mut Vec<Fact>,
    ) {
        let kind = row.kind.word();
        if matches!(kind, b"user" | b"assistant")
            && row.version.is_string()
            && self.version != key_of(row.version)
        {
            self.version = key_of(row.version);
            facts.extend(row.version.string().map(Fact::Client));
        }
        facts.extend(self.forked_at.take().map(Fact::Forked));
        if std::mem::take(&mut self.relocation.is_untold) && !self.is_subagent {
            facts.extend(self.relocation.folder.clone().map(Fact::Relocated));
        }
        match (kind, row.subtype.word()) {
            (_, b"compact_boundary") => self.boundary(row, offset, facts),
            (_, b"microcompact_boundary") => {
                facts.push(cleared(row.clearing.field("compactedToolIds")))
            }
            (b"assistant", _) => self.reply(row, offset, time, facts),
            (b"attachment", _) => self.attachment(row, facts),
            (b"user", _) => self.user_row(row, facts),
            (_, b"stop_hook_summary" | b"turn_duration") => facts.push(Fact::TurnEnd),
            _ => {}
        }
    }

    fn boundary(&mut self, row: &Row, offset: u64, facts: &mut Vec<Fact>) {
        let [trigger, preserved] = row.compaction.pick(["trigger", "preservedMessages"]);
        let kept = preserved.field("uuids").strings();
        self.chain.compacted(offset, &kept);
        self.is_restoring = true;
        self.rewind = RewindSign::Branch;
        facts.push(Fact::Compaction { trigger: trigger.string(), kept });
    }

    fn user_row(&mut self, row: &Row, facts: &mut Vec<Fact>) {
        self.is_in_spawning_reply = false;
        if row.is_tool_result() || row.changed_path.is_present() {
            self.replies.read_results(row, facts);
        } else if row.is_meta && !row.is_summary {
            let texts = self.skills.read_meta(row, self.relocation.is_recent);
            facts.extend(texts.into_iter().map(|text| Fact::Injected(Box::new(text))));
        } else {
            self.skills.note(row);
            if prompts::is_prompt(row) {
                self.is_restoring = false;
                self.replies.end();
                facts.push(Fact::Prompt);
            }
        }
    }

    fn reply(&mut self, row: &Row, offset: u64, time: Option<Timestamp>, facts: &mut Vec<Fact>) {
        let mut of_reply = Vec::new();
        self.replies.read(row, offset, time, &mut of_reply);
        if self.is_in_spawning_reply {
            return;
        }
        self.skills.note(row);
        if matches!(of_reply.first(), Some(Fact::Request { .. })) {
            if !self.lists_launch_files {
                self.rewind_to_start(facts);
            }
            self.is_restoring = false;
            self.relocation.is_recent = false;
            self.rewind = RewindSign::None;
        }
        facts.append(&mut of_reply);
    }

    /// A rewind to the very first prompt shows no branch: client 2.1.358 links the new prompt to
    /// the old last row. Its mark and a second full set of launch files give it away.
    fn rewind_to_start(&mut self, facts: &mut Vec<Fact>) {
        if self.rewind == RewindSign::MarkAlone {
            self.rewind = RewindSign::Branch;
            facts.push(Fact::Rewind { to: 0, from: self.chain.last_input() });
        }
    }

    fn attachment(&mut self, row: &Row, facts: &mut Vec<Fact>) {
        let kind = row.attachment.field("type").text().unwrap_or_default();
        if kind == "tool_results_cut" {
            facts.push(cleared(row.attachment.field("callIds")));
            return;
        }
        let Some(mut injected) = self.attachments.read(row, &kind) else { return };
        if injected.files.is_empty()
            && matches!(injected.arrival, Arrival::Launch | Arrival::OnDemand)
        {
            self.unreadable_rows = self.unreadable_rows.saturating_add(1);
            return;
        }
        match injected.arrival {
            Arrival::Launch => {
                self.lists_launch_files = true;
                self.rewind_to_start(facts);
            }
            Arrival::OnDemand | Arrival::Mentioned if self.is_restoring => {
                injected.arrival = Arrival::Restored;
            }
            _ => {}
        }
        facts.push(Fact::Injected(Box::new(injected)));
    }
}

fn cleared(calls: Raw) -> Fact {
    Fact::Cleared(calls.items().into_iter().map(key_of).collect())
}
