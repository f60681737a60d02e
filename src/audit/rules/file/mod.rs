//! Files that the client cannot use.

pub mod git;
pub mod name;
pub mod outside;
pub mod shadowed;
pub mod unreadable;
