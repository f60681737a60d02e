//! Skills, commands and agents that Claude is not told about as their writer meant.

pub mod description;
pub mod unlisted;
