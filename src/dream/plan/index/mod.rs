//! The two actions on `MEMORY.md`.
//!
//! The update is safe: it adds orphans and drops entries whose file is gone, and touches nothing
//! else unless the index is over a cap. The rebuild regroups and shortens, and needs approval.

mod account;
mod cuts;
mod entries;
mod fit;
mod overflow;
mod prose;
mod rebuild;
mod update;

pub use entries::{as_written, remains, replace_entries};
pub use rebuild::rebuild;
pub use update::update;

use super::action::{DreamAction, Tidying};
use crate::dream::evidence::Evidence;
use crate::dream::memory::{INDEX, Memory};

/// The update and the rebuild, each if it would change anything. `tidied` is `memory` after the
/// other safe actions.
pub fn actions(memory: &Memory, tidied: &Memory, evidence: &Evidence) -> Vec<DreamAction> {
    let mut updated = tidied.clone();
    let update_account = update(&mut updated, evidence);
    let mut rebuilt = updated.clone();
    let rebuild_account = rebuild(&mut rebuilt, evidence);

    let hashes = Vec::from_iter(memory.index().map(|index| index.hash));
    let mut actions = Vec::new();
    for (effect, account, diff) in [
        (Tidying::UpdateIndex, update_account, tidied.diff(&updated)),
        (Tidying::RebuildIndex, rebuild_account, updated.diff(&rebuilt)),
    ] {
        if !diff.is_empty() {
            actions.push(DreamAction {
                why: account.reasons.join("; "),
                safe: matches!(effect, Tidying::UpdateIndex),
                details: account.moved,
                ..DreamAction::new(effect, INDEX, &hashes, diff)
            });
        }
    }
    actions
}
