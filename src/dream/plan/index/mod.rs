//! The two actions on `MEMORY.md`.
//!
//! The update is safe: it adds orphans and drops entries whose file is gone, and touches nothing
//! else unless the index is over a cap. The rebuild regroups and shortens, and needs approval.

mod entries;
mod fit;
mod overflow;
mod rebuild;
mod update;

pub use entries::{as_written, remains, replace_entries};
pub use rebuild::rebuild;
pub use update::update;

use super::action::{Action, Effect, Kind};
use crate::dream::Context;
use crate::dream::memory::{INDEX, Memory};

/// Why the index was changed, and what no longer loads at launch because of it.
#[derive(Default)]
pub struct Account {
    reasons: Vec<String>,
    moved: Vec<String>,
}

impl Account {
    fn count(&mut self, reason: &str, count: usize) {
        if count > 0 {
            self.reasons.push(format!("{reason} ({count})"));
        }
    }
}

/// `tidied` is `memory` after the other safe actions.
pub fn actions(memory: &Memory, tidied: &Memory, context: &Context) -> Vec<Action> {
    let mut updated = tidied.clone();
    let update_account = update(&mut updated, context);
    let mut rebuilt = updated.clone();
    let rebuild_account = rebuild(&mut rebuilt, context);

    let steps = [
        (Effect::UpdateIndex, update_account, tidied, &updated),
        (Effect::RebuildIndex, rebuild_account, &updated, &rebuilt),
    ];
    let mut actions = Vec::new();
    for (effect, account, before, after) in steps {
        let diff = super::diff_of_folders(before, after);
        if !diff.is_empty() {
            actions.push(Action {
                why: account.reasons.join("; "),
                safe: matches!(effect, Effect::UpdateIndex),
                details: account.moved,
                ..Action::new(Kind::Index, INDEX, &Vec::from_iter(memory.index()), effect, diff)
            });
        }
    }
    actions
}
