//! The client's transcript: JSON Lines in, facts about the conversation out.
//!
//! [`Reader`] goes through the rows in order and needs nothing but the file. Large texts that are
//! seldom needed, such as a tool's result or a recorded message, are left where they are: a fact
//! gives their [`Span`], and the functions of [`message`] and [`result`] read them on request.
//!
//! # The file
//!
//! The transcript does not exist at the first redraw, its last line can be half written, and a line
//! can be megabytes long. Rows are written in batches, about 100 ms late. Entering a worktree moves
//! the file to another project's folder. With `--no-session-persistence` or
//! `CLAUDE_CODE_SKIP_PROMPT_HISTORY` it is never written, though payloads still name it. With
//! `CLAUDE_CODE_TRANSCRIPT_LOCAL_GC=1` the client trims it after a compaction.
//!
//! # The context at a row
//!
//! 1. The row's ancestors by `parentUuid`, back to the latest `compact_boundary`, even where a link
//!    jumps over that.
//! 2. The rows that the boundary names in `compactMetadata.preservedMessages.uuids`.
//! 3. Every tool result of a reply that is in the context, since parallel calls branch too.
//! 4. The launch files, from a boundary until the next `instructions` row.
//!
//! # How each action shows
//!
//! - A rewind is a branch, with a `last-prompt` row that has `explicit: true`. A rewind past a
//!   compaction restores the earlier context. After a rewind to the first prompt, a resume sends
//!   the rewound turns again.
//! - "Summarize from here" is a boundary that preserves the earlier rows.
//! - A resume after launch files have changed writes an `instructions` row with `changed: true`,
//!   which has only the new and changed files. Deleted ones stay in context.
//! - A fork is a new transcript with the rows since the last boundary, under their old uuids.
//! - `/cd` writes a `relocated` row and moves the transcript. The new launch files come in an
//!   `isMeta` user row.
//! - `tool_results_cut` and `microcompact_boundary` clear the tool results that they name. We have
//!   not seen the client write the first, but it obeys one that is added.

mod attachment;
mod caption;
mod chain;
mod fact;
mod files;
mod finder;
mod injected;
pub mod message;
mod meter;
mod prompts;
mod reader;
mod record;
mod replies;
pub mod result;
mod row;
mod strings;
mod tools;

pub use caption::Caption;
pub use fact::{Fact, FactPosition, Ran, Span};
pub use files::{first_cwd, has_row, is_forked, is_subagent_name, subagent_file, subagents};
pub use finder::RowFinder;
pub use injected::{Arrival, Injected, InjectedPart, PartSource, SentFile, WireText};
pub use meter::{Meter, Request};
pub use prompts::{is_notification, written_part_of_skill};
pub use reader::Reader;
pub use record::{Record, RecordRow};
pub use row::row_id;
pub use strings::strings_at;
pub use tools::ToolCall;

use super::version::ClientVersion;

/// Whether this client version is known to write its launch files to the transcript.
pub fn lists_launch_files(version: &str) -> bool {
    ClientVersion::parse(version).is_some_and(ClientVersion::lists_launch_files)
}
