//! The health of a project's instruction files. `docs/audit.md` is the manual.
//!
//! `reading` makes a `project` of the files, each rule in `rules` finds one kind of fault in it,
//! `assessment` applies the user's settings to those findings, `comparison` tells which of them a
//! change brings, and `output` shows the result.

mod actions;
mod assessment;
mod comparison;
mod file;
mod finding;
pub mod fix;
mod glob_matches;
mod identity;
mod limits;
mod load_map;
pub mod output;
mod outside;
mod peers;
mod project;
mod reading;
mod relative_path;
mod rules;
mod run_commands;
mod score;
mod secrets;
mod settings;
mod suppress;

pub use assessment::Audit;
pub use finding::Severity;
pub use settings::check_config;
