//! Lines that cost tokens and teach Claude nothing. These rules read English.

pub mod basics;
mod formatting;
pub mod linter;
mod sentences;
pub mod style;
pub mod vague;
