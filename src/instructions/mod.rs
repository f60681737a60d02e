//! Instruction files on disk: the one model of what the client loads.
//!
//! [`Loader`] answers what loads at launch, on a touch, and anywhere in the tree. The public
//! submodules are pure. `docs/client.md` describes the behaviour that all of it reproduces.

mod agents;
mod coverage;
mod discover;
mod excludes;
mod found;
pub mod frontmatter;
pub mod globs;
pub mod imports;
mod kind;
mod launch;
mod loader;
mod loads;
mod markdown;
pub mod near_miss;
mod pass;
pub mod sent;
mod skipped;
mod sources;
mod touch;
mod yaml;

pub use coverage::Coverage;
pub use kind::Kind;
pub use loader::{Loader, Options};
pub use loads::{Governs, Instruction, Loads, Reason, Scope, Site};
pub use skipped::{Cause, Skipped};

#[cfg(test)]
mod properties;
