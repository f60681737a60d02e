//! The lifecycle of instruction files, as a pure state machine. It does no I/O and reads no clock.
//!
//! [`Lifecycle::observe`] turns an [`Observation`] into [`Event`]s, and [`State::apply`] folds
//! events into state. The state is a function of the events alone, so a ledger can rebuild it.

mod bill;
mod event;
mod file;
mod fold;
mod from_disk;
mod from_hooks;
mod from_transcript;
mod observe;
mod state;
#[cfg(test)]
mod tests;

pub use bill::{Bill, Usage};
pub use event::{Event, FORMAT, Source, What, reason};
pub use file::{Copy, File, OnDisk, Stage};
pub use observe::{Found, Lifecycle, Load, Observation, Origin};
pub use state::State;
