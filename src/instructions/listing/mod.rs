//! Skills, commands and agents: which of them the client lists in each request, and why not.
//!
//! `catalogue` knows the folders, `scan` and `plugins` read them, and `header` and `entries` turn
//! one file into its line. `predict` settles names and the `budget`.

mod budget;
mod catalogue;
mod definition;
mod entries;
mod header;
mod plugins;
mod predict;
mod scan;

pub use definition::{Definition, Obstacle, Owner};
pub(super) use predict::{after_touching, everywhere};
