//! The parsers of text that several features share.

pub mod shell;
