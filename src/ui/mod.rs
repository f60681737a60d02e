//! What a person sees in the terminal and answers there: safe text, tables, numbers and questions.

pub mod consent;
pub mod format;
pub mod output;
pub mod progress;
pub mod table;
pub mod term;
