//! `inctx trim`: makes the instructions cheaper, and proves it on the project's own history.
//!
//! Each part uses only those above it in this list:
//!
//! 1. `project` has the files, and `paragraphs` recognises a text wherever it moves.
//! 2. `replay` plays past sessions or commits with two sets of files, and compares the results.
//! 3. `subject` works out which files a text is about, and `change` is what an action does.
//! 4. `propose` makes the actions, and keeps those that the replay bears out.
//! 5. `view`, `proposal` and `commands` show them, get them approved and carry them out.

mod change;
mod commands;
mod paragraphs;
mod project;
mod proposal;
mod propose;
mod replay;
mod subject;
mod view;

pub use commands::Trim;
