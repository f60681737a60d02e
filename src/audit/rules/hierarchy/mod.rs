//! How module files stand to the root and to the tree.

pub mod duplicate;
pub mod missing;
pub mod orphan;
pub mod standalone;
mod sub_project;
