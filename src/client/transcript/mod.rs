//! The client's transcript: JSON Lines in, facts about the conversation out.
//!
//! [`Reader`] goes through the rows in order and needs nothing but the file. Large texts that are
//! seldom needed, such as a tool's result or a recorded message, are left where they are: a fact
//! gives their [`Span`], and the functions of [`message`] and [`result`] read them on request.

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
pub use fact::{Fact, Place, Ran, Span};
pub use files::{first_cwd, has_row, is_forked, is_subagent_name, subagent_file, subagents};
pub use finder::RowFinder;
pub use injected::{Arrival, Injected, Part, PartSource, SentFile, WireText};
pub use meter::{Meter, Request};
pub use prompts::{is_notification, written_part_of_skill};
pub use reader::Reader;
pub use record::{Record, RecordRow};
pub use row::row_id;
pub use strings::strings_at;
pub use tools::ToolCall;

use super::version::Version;

/// Whether this client version is known to write its launch files to the transcript.
pub fn lists_launch_files(version: &str) -> bool {
    Version::parse(version).is_some_and(Version::lists_launch_files)
}
