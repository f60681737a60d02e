//! All that Claude Code defines: payloads, transcript rows, settings and folders.
//! No raw field name leaves this module.

pub mod auto_memory;
pub mod boundary;
pub mod built_in;
pub mod command;
pub mod context_text;
pub mod extensions;
pub mod folders;
pub mod item_kind;
pub mod layers;
pub mod listing;
pub mod loading;
mod object;
pub mod owners;
pub mod package;
pub mod payload;
pub mod plugins;
pub mod pricing;
pub mod registered;
pub mod registration;
pub mod settings;
pub mod shell;
pub mod sources;
pub mod status_input;
pub mod surface;
pub mod touches;
pub mod transcript;
pub mod version;
