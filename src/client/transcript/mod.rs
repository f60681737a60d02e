//! The client's transcript: JSON Lines in, facts about the conversation out.

mod attachment;
mod chain;
mod fact;
mod reader;
mod row;
mod tools;

pub use fact::{Arrival, CacheUse, Fact, Place, Request, SentFile};
pub use reader::{Reader, row_id};
pub use tools::ToolCall;
