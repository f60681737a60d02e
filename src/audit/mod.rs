//! The health of a project's instruction files. `docs/audit.md` is the manual.
//!
//! `project` reads the files, each rule in `rules` finds one kind of fault in them, `assessment`
//! applies the user's settings to those findings, and `output` shows the result.

mod actions;
mod assessment;
mod file;
mod finding;
pub mod fix;
mod glob_matches;
mod limits;
mod load_map;
pub mod output;
mod outside;
mod project;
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
