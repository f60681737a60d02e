//! The one view of a session that every command shows, so that no two of them disagree.
//!
//! A [`Snapshot`] is a context at one moment, in this model's tokens and in dollars. The statusline
//! takes one from the checkpoint. All other commands replay the ledger as a [`SessionHistory`], which says
//! what each entry changed, and take their snapshots from its end as an [`Overview`].

mod file;
mod file_owners;
mod history;
mod items;
pub mod narrate;
mod notes;
mod overview;
mod snapshot;
mod window;

pub use file::FileView;
pub use file_owners::FileOwners;
pub use history::{Moment, SessionHistory};
pub use items::ItemView;
pub use notes::verification;
pub use overview::{EditView, Overview, Subagent};
#[cfg(test)]
pub use snapshot::{BlindEdit, SkillView};
pub use snapshot::{LiveView, Snapshot, live_view};
pub use window::{OwnerGroup, WindowContents};
