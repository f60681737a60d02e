//! Git: a checkout and its ignore rules as their files describe them, and the one safe way to run
//! the `git` program.

mod checkout;
mod command;
pub mod ignore;
pub mod patterns;
mod revision;
mod user_ignores;
mod versions;

pub use checkout::Checkout;
pub use command::{Refusal, output, output_within, refusal, stream};
pub use revision::Revision;
pub use versions::{CommittedFile, versions_of};
