//! A session's ledger, brought up to date with its transcripts.
//!
//! This joins the pure [`crate::lifecycle`] to the files. There is no daemon: whichever command runs
//! next reads the transcript's new bytes, and appends what it learns.

pub mod activity;
mod batches;
mod budget;
mod carry_over;
mod catch_up;
mod discovery;
mod disk_check;
mod edits;
pub mod find;
pub mod follow;
mod hooks;
mod interpret;
mod inventory_cache;
pub mod many;
mod past;
mod paths;
mod reading;
mod recent;
mod records;
mod rederive;
mod resync;
mod scripts;
mod store;
mod subagents;

pub use budget::Budget;
pub use discovery::{Survey, Surveys, describe};
pub use edits::changed_paths;
pub use hooks::{on_hook, open_for_hook, open_for_prompt};
pub use interpret::hash_of_part;
pub use reading::{CurrentState, Recording, Redraw, current_state};
#[cfg(any(fuzzing, test))]
pub use records::fuzzing::check_every_record;
pub use store::{Health, Session};
