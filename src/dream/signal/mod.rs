//! Phase 2: what is wrong with each note, and what its words tell. Nothing here changes anything.

pub mod calendar;
pub mod chunks;
pub mod claims;
pub mod clauses;
pub mod dates;
mod elsewhere;
mod markers;
mod meaning;
mod phrases;
pub mod progress;
mod quotes;
pub mod redundancy;
pub mod rules;
pub mod staleness;
pub mod summary;
pub mod vocabulary;
