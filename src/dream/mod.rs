//! Tidies auto memory without losing a note.
//!
//! The four phases are orient (`inventory`), signal (`signal`), plan (`plan`) and execute (`write`
//! and `checks`). The first three work on a copy of the folder in memory and change nothing.

mod checks;
mod commands;
mod evidence;
mod inventory;
mod locate;
mod memory;
mod plan;
#[cfg(test)]
mod properties;
mod proposal;
mod report;
mod signal;
mod stranded;
mod view;
mod write;

pub use commands::{ApplyMode, Dream, DreamEnding};
