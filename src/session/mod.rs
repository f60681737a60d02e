//! A session as commands meet it: its ledger, brought up to date with its transcript.
//!
//! This joins the pure [`crate::lifecycle`] to the files. There is no daemon: whichever command runs
//! next reads the transcript's new bytes, and appends what it learns.

mod batches;
mod catch_up;
mod edits;
mod facts;
pub mod find;
pub mod follow;
mod history;
mod hooks;
mod inspect;
pub mod narrate;
mod notes;
mod recent;
mod store;
pub mod summary;
mod survey;
pub mod tail;
mod view;

pub use edits::changed_paths;
pub use hooks::{on_hook, open_for_hook};
pub use inspect::{Details, Glance, Source, Subagent, Surveys, glance, inspect, inspect_with};
pub use store::{Effort, Health, Session};
pub use survey::describe;
#[cfg(test)]
pub use view::BlindEdit;
pub use view::{FileView, View};

pub use crate::lifecycle::Stage;
