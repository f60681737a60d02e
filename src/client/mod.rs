//! All that Claude Code defines: payloads, transcript rows, settings and folders.
//! No raw field name leaves this module.

pub mod boundary;
pub mod folders;

pub mod loading;

pub mod registration;

pub mod settings;
pub mod sources;

pub mod command;
pub mod registered;

pub mod extensions;
#[allow(dead_code)]
pub mod owners;
pub mod plugins;
pub mod pricing;

mod object;

pub mod shell;

pub mod layers;
pub mod status_input;
pub mod version;

pub mod context_text;
pub mod payload;
pub mod touches;
pub mod transcript;
