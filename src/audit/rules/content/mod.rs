//! Text that teaches Claude nothing, or that a reviewer cannot see. The first kind is read in English.

pub mod basics;
mod formatting;
pub mod hidden;
pub mod linter;
mod sentences;
pub mod style;
pub mod vague;
