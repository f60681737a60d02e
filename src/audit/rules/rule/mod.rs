//! The files in `.claude/rules`.

pub mod dead_glob;
pub mod duplicate;
pub mod frontmatter;
pub mod one_module;
pub mod short;
