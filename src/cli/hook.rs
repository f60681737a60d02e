//! `inctx hook`: called by the client on its events.

use std::ffi::OsString;
use std::io::Write;

use crate::client::payload::Payload;
use crate::sys::log;
use crate::{guard, session};

/// Record one event of Claude Code, given as JSON on stdin. It always exits with 0.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  inctx hook < examples/payloads/load.json")]
pub struct Args {
    /// Also send dropped instructions again, as `inctx install --guard` arranges
    #[arg(long)]
    guard: bool,
}

/// Handles one event. A failure goes to the log, since anything on stdout could join the context.
pub fn run(args: &[OsString], input: anyhow::Result<Vec<u8>>) {
    if let Some(unknown) = args.iter().find(|arg| *arg != "--guard") {
        log::error(&format_args!("hook: ignored the unknown argument {}", unknown.display()));
    }
    match input.and_then(|json| Payload::parse(&json)) {
        Ok(payload) => {
            tracing::debug!(session = ?payload.session_id, event = payload.event_name(), "hook");
            if !args.iter().any(|arg| arg == "--guard") {
                session::on_hook(&payload);
            } else if let Some(answer) = guard::on_hook(&payload) {
                let _ = writeln!(std::io::stdout(), "{answer}");
            }
        }
        Err(error) => log::error(&error),
    }
}
