//! `@` imports that do not load what their writer meant.

pub mod cycle;
pub mod depth;
pub mod missing;
mod site;
