//! What the files say and the repository no longer bears out. `crate::claims` does the checking.

pub mod age;
pub mod command;
mod contradicted;
pub mod path;
pub mod version;
