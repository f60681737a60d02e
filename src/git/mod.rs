//! Git: a checkout as its files describe it, and the one safe way to run the `git` program.

mod checkout;
mod command;

pub use checkout::Checkout;
pub use command::{output, spawn};
