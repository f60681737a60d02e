//! Instruction files on disk: the one model of what the client loads.

mod kind;

pub use kind::Kind;
