//! What follows from a tool's result: a copy of an instruction file that it showed, or an edit.

use std::path::Path;

use super::Interpreter;
use crate::client::transcript::result::ToolResult;
use crate::client::transcript::{Ran, SentFile, Span, ToolCall};
use crate::instructions::sent;
use crate::lifecycle::{Observation, Origin, State, reason};
use crate::session::budget::Stop;
use crate::session::paths::is_instruction;
use crate::session::records::Measured;
use crate::session::store::Session;
use crate::sys::read;
use crate::text::shell;

impl Interpreter<'_> {
    /// Records what a finished tool call did: the instruction files that it showed, and its edits.
    pub(super) fn take_result(
        &mut self,
        session: &mut Session,
        ran: &Ran,
        span: Span,
        origin: &Origin,
    ) -> Result<(), Stop> {
        let Ran { call, asked, started, failed, .. } = ran;
        if !failed {
            self.take_shown_files(session, ran, span, origin)?;
            match call {
                ToolCall::Write { path } if is_instruction(session.state(), path) => {
                    let path = self.scales.real(session, path);
                    session.now.cursor.carry_over.note_authored(path);
                }
                ToolCall::Edit { path } | ToolCall::Write { path } => {
                    session.now.cursor.carry_over.note_edit(path, *asked);
                }
                ToolCall::Read { .. } | ToolCall::Shell { .. } => {}
            }
        }
        if let Some(started) = *started {
            session.now.cursor.carry_over.note_end(call, *asked, [started, origin.time], self.now);
        }
        // A command that fails may have changed files first.
        let has_changed_nothing = *failed && call.path().is_some();
        if has_changed_nothing || session.now.lifecycle.has_read_past(span.offset) {
            return Ok(());
        }
        let during = started.map(|started| started..=origin.time);
        for edit in self.detector.judge_call(session, call, during.as_ref(), Some(*asked)) {
            session.observe(Observation::Plain(edit), origin);
        }
        Ok(())
    }

    fn take_shown_files(
        &mut self,
        session: &mut Session,
        ran: &Ran,
        span: Span,
        origin: &Origin,
    ) -> Result<(), Stop> {
        let may_show_one = match &ran.call {
            ToolCall::Read { path, .. } => self.scales.is_instruction(session, path),
            ToolCall::Shell { command, .. } => command.contains(".md"),
            ToolCall::Edit { .. } | ToolCall::Write { .. } => false,
        };
        if !may_show_one {
            return Ok(());
        }
        let Some(result) = ToolResult::read(&span.read(self.transcript)?, ran.id, &ran.call) else {
            return Ok(());
        };
        let mut measured = Measured { has_names: true, ..Measured::default() };
        let printed = printed_files(session.state(), &ran.call, &result.output);
        for file in result.file.iter().chain(&printed) {
            measured.loads.push(self.scales.load(session, file, reason::READ)?);
        }
        if measured.loads.is_empty() {
            return Ok(());
        }
        let cursor = &mut session.now.cursor;
        cursor.catalog.announce_result(ran.id, result.wire(), &measured, span.offset);
        cursor.carry_over.note_result(ran.id, origin.row.as_deref().unwrap_or(""));
        measured
            .loads
            .into_iter()
            .for_each(|load| session.observe(Observation::Load(load), origin));
        Ok(())
    }
}

/// The instruction files that a shell command names and whose whole text is in its output.
fn printed_files(state: &State, call: &ToolCall, output: &str) -> Vec<SentFile> {
    let ToolCall::Shell { command, cwd } = call else { return Vec::new() };
    let mut files = Vec::new();
    for path in shell::arguments(command, Path::new(cwd), &[]).into_iter().flat_map(shell::expand) {
        let Some(name) = path.to_str().filter(|name| is_instruction(state, name)) else { continue };
        let Ok(on_disk) = read::text(&path, sent::MAX_FILE_BYTES) else { continue };
        let text = match on_disk.content.trim() {
            "" => continue,
            whole if shows_every_line(output, whole) => whole,
            // The file has changed since, so its output is the only record of it.
            _ if shell::is_plain_cat(command) && !output.starts_with(['<', '(']) => output,
            _ => continue,
        };
        files.push(SentFile { as_plain_file: true, ..SentFile::new(name, text) });
    }
    files
}

/// The lines must be in order, but anything may stand between them, such as the numbers of `cat -n`.
fn shows_every_line(output: &str, text: &str) -> bool {
    let mut printed = output.lines();
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.all(|line| printed.any(|shown| shown.trim_end().ends_with(line)))
}
