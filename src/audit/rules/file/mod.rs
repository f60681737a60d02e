//! Files that the client cannot use.

pub mod name;
pub mod unreadable;
