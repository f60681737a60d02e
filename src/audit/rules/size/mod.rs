//! Long instructions cost tokens on every request, and are followed less well.
//! Lines are counted as the client sends them: without frontmatter and comments. Each limit in lines
//! is one in tokens too, so joining lines gains nothing.

pub mod budget;
mod excess;
pub mod loaded;
pub mod module;
pub mod root;
pub mod rule;
