//! Instruction files, skills and agents: the one model of what the client loads and lists.
//!
//! Start at [`Loader`], which answers what loads at launch, on a touch, and anywhere in a project.
//! It is built in layers, each of which uses only those above it in this list:
//!
//! 1. `frontmatter`, `globs`, `imports`, `near_miss` and `sent` read one text as the client does.
//! 2. `tree` supplies the files, and `parsed` reads each of them once.
//! 3. `setup` holds a working directory with its settings, and `touched` one path in it.
//! 4. `pass` follows one file's imports, and `agents_md` decides on an `AGENTS.md`.
//! 5. `launch`, `touch`, `discover` and `listing` each answer one question.
//!
//! `docs/client.md` outlines the behaviour that all of it reproduces, and each file has the finer
//! points of its own part. They were observed on client 2.1.358, unless a comment names another.

mod agents_md;
mod coverage;
mod discover;
mod excludes;
mod found;
pub mod frontmatter;
pub mod globs;
pub mod imports;
mod kind;
mod launch;
pub mod listing;
mod loader;
mod loads;
mod markdown;
pub mod near_miss;
mod parsed;
mod pass;
pub mod sent;
mod setup;
mod skipped;
pub mod stub;
mod touch;
mod touched;
mod tree;
mod yaml;

pub use coverage::Coverage;
pub use imports::Site;
pub use kind::Kind;
pub use loader::Loader;
pub use loads::{Governs, Instruction, Loads, Reason, Scope, Triggered};
pub use setup::LaunchOptions;
pub use skipped::{SkipCause, Skipped};
pub use tree::Tree;

#[cfg(test)]
mod properties;
