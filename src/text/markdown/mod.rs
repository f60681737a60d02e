//! The one model of a Markdown text, in which every part knows the bytes that it came from.
//!
//! A [`Document`] offers two views. Its [`Block`]s and [`Section`]s are the structure with all its
//! markup, for code that moves or deletes text. Its [`Passage`]s are the words without markup, for
//! code that reads what the text says.
//!
//! This is Markdown as its writer meant it. The loader in `instructions/` has a reading of its own,
//! which copies the client's faults.

mod document;
mod parse;
mod parts;
#[cfg(test)]
mod tests;

pub use document::{Document, Surroundings};
pub use parts::{Block, BlockKind, Passage, PassageKind, PieceKind, PlainRun, Section};
