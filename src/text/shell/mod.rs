//! Shell command lines: their tokens, the paths that they name, and how to quote a word for one.

mod lexer;
mod paths;
mod quote;

pub use lexer::{Token, TokenKind, tokens};
pub use paths::{SimpleCommand, arguments, expand, is_plain_cat, simple_commands, writable_paths};
pub use quote::{quote, quote_program};
