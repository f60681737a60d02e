//! What the files say and the repository no longer bears out. `crate::claims` does the checking.

pub mod age;
pub mod agent;
pub mod command;
mod contradicted;
pub mod hook;
mod named_definitions;
pub mod path;
pub mod skill;
pub mod version;
