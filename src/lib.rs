//! The `inctx` command. Its interface is the command line; see the README.

mod audit;
mod changes;
mod claims;
mod clean;
mod cli;
mod client;
mod config;
mod cost;
mod doctor;
mod dream;
mod edit;
mod explain;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod git;
mod guard;
mod install;
mod instructions;
mod ledger;
mod lifecycle;
mod report;
mod session;
mod status;
mod statusline;
mod sys;
mod tail;
mod text;
mod trim;
mod ui;
mod view;
mod watch;
mod why;

pub use cli::run;
