//! The operating system as every feature meets it: clock, folders, files and terminal.

pub mod cache;
pub mod clock;
pub mod consent;
pub mod dirs;
pub mod error;
pub mod git;
pub mod lines;
pub mod log;
pub mod paths;
pub mod probe;
mod quotes;
pub mod scan;
pub mod shell;
pub mod stamp;
pub mod stdin;
pub mod table;
pub mod term;
pub mod text;
pub mod write;
