//! Proposes changes that move text and never reword it.
//!
//! Each kind of action has a file. They all work at one `bench`, which replays every draft and keeps
//! it only if the loader and the past bear it out. An earlier action wins the text that it needs.

mod bench;
mod copies;
mod destination;
mod new_rules;
mod promote;
mod relink;
mod repeats;
mod scope;
mod sections;
mod skills;

pub use bench::Bench;

use super::subject::Names;

/// Fills the bench with every action.
pub fn all(bench: &mut Bench) {
    let names = Names::of(bench.stage.project);
    copies::propose(bench, &names);
    repeats::propose(bench);
    scope::propose(bench, &names);
    sections::propose(bench, &names);
    promote::propose(bench);
    skills::propose(bench);
}
