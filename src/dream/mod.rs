//! Consolidates auto memory without losing a note: orient, signal, plan, execute.
//!
//! Only `store` writes. It never writes outside the memory folder and our own state.

mod checks;
mod commands;
mod context;
mod locate;
mod memory;
mod plan;
#[cfg(test)]
mod properties;
mod report;
mod signal;
mod store;
mod survey;
mod view;

pub use commands::{Dream, Ending, Request};
use context::Context;
