//! The guard: sends dropped instructions again, and can hold an edit that would be blind.
//!
//! It asks the loader what the client would load for the files that were used lately, and sends the
//! part of that which is missing. So it never sends what the client itself would refuse.

mod context;
mod hold;
mod message;
mod options;
mod permitted;
mod resend;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::client::payload::{HookEvent, Payload};
use crate::client::touches;
use crate::session::{self, Budget, Health, Session};
use crate::sys::log;
pub use options::GuardOptions;

/// Does all that a plain hook does, and gives the answer for the client if there is one.
pub fn on_hook(payload: &Payload) -> Option<String> {
    match &payload.event {
        HookEvent::Prompt { text } => {
            let session = session::open_for_prompt(payload, text);
            let cwd = Path::new(payload.cwd.as_deref().unwrap_or(""));
            resend(session, payload, &[], || touches::of_prompt(text, cwd))
        }
        HookEvent::AfterTools { calls, took_ms } => {
            let session = session::open_for_hook(payload, Duration::ZERO, None);
            let during = session.run_time(*took_ms);
            let by_shell = calls.iter().filter(|call| call.path().is_none());
            let changed: Vec<_> =
                by_shell.flat_map(|call| session::changed_paths(call, &during)).collect();
            resend(session, payload, &changed, || calls.iter().flat_map(touches::of_call).collect())
        }
        HookEvent::BeforeTool(call) => {
            let (path, options) = (call.as_ref()?.edited_path()?, options()?);
            let why = options.hold_edits.then(|| hold::decide(payload, path, &options))??;
            Some(payload.refuse_tool(&why))
        }
        _ => {
            session::on_hook(payload);
            None
        }
    }
}

fn resend(
    mut session: Session,
    payload: &Payload,
    changed: &[PathBuf],
    touched_now: impl FnOnce() -> Vec<PathBuf>,
) -> Option<String> {
    if !session.catch_up(Budget::GUARD_LOOKING) {
        return None;
    }
    session.commit();
    if changed.is_empty() && !session.state().files.iter().any(|file| file.guard.is_waiting) {
        return None;
    }
    let options = options()?;
    let mut session = context::settled(session, payload)?;
    let text = resend::decide(&mut session, payload, changed, &touched_now(), &options);
    session.commit();
    // What could not be recorded would be sent again at every hook.
    text.filter(|_| session.health == Health::Recording).map(|text| payload.add_context(&text))
}

/// With a broken configuration the guard does nothing, since it may be what limits the guard.
fn options() -> Option<GuardOptions> {
    let options = crate::config::Config::load().and_then(|config| GuardOptions::new(&config));
    options.inspect_err(|error| log::error(&format_args!("the guard is off: {error:#}"))).ok()
}
