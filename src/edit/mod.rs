//! The one way to change a user's files: plan, show, ask, snapshot, write and undo.
//!
//! A command uses as much of it as it needs.
//!
//! - To change one file that has a backup of its own, as `install` does, call [`replace_file`].
//! - To change several files in a way that can be undone, as `audit --fix` does, describe the
//!   command in a [`Tool`] and give [`FileChange`]s to its [`SnapshotHistory`]. [`undo::run`] is the whole
//!   undo command.
//! - To offer a choice of actions, as `dream` does, also implement [`Plan`]. [`Offer`] then handles
//!   `--yes`, `--only`, `--plan` and the questions at the terminal, and returns what was approved.
//!
//! Nothing here decides whether a folder may be written to. The caller asks `client::boundary`.

mod action;
mod approval;
pub mod diff;
mod disk;
mod history;
mod plan;
mod plan_file;
mod snapshot;
mod splice;
mod tool;
pub mod undo;

pub use action::{Action, Effect};
pub use approval::{Choice, Decision, Offer};
pub use disk::{linked_parent, replace_file};
pub use history::{FileChange, SnapshotHistory};
pub use plan::{Plan, Rewrite};
pub use splice::{Splice, spliced};
pub use tool::Tool;
