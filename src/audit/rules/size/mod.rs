//! Long instructions cost tokens on every request, and are followed less well.
//! Lines are counted as the client sends them: without frontmatter and comments.

mod excess;
pub mod loaded;
pub mod module;
pub mod root;
pub mod rule;
