//! Proposes changes that move text and never reword it.
//!
//! Each kind of action has a file. They all offer their drafts to one `planner`, which replays each
//! and keeps it only if the loader and the past bear it out. An earlier action wins the text that it needs.

mod copies;
mod destination;
mod new_rules;
mod planner;
mod promote;
mod relink;
mod repeats;
mod scope;
mod sections;
mod skills;

pub use planner::Planner;

use super::subject::Names;

/// Fills the planner with every action.
pub fn all(planner: &mut Planner) {
    let names = Names::of(planner.replayer.project);
    copies::propose(planner, &names);
    repeats::propose(planner);
    scope::propose(planner, &names);
    sections::propose(planner, &names);
    promote::propose(planner);
    skills::propose(planner);
}
