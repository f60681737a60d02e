//! Runs the statusline that the user had before, beside our own work.
//!
//! If the wrapped command calls `inctx statusline`, that call prints nothing unless it has
//! `--segments`. When the client kills a redraw, the command is ended with its children, except on
//! Windows.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::time::Duration;

use crate::client::shell;
use crate::sys::cache::CacheSlot;
use crate::sys::child::{self, Capture, Running};
use crate::sys::read::MIB;

/// This variable is set for the wrapped command, so that an inctx which it starts does not wrap it
/// again.
const MARKER: &str = "INCTX_WRAPPED";

/// How long a session's last good output stays in the cache.
const OUTPUT_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Whether this process was started by a wrapped command.
pub fn is_inside() -> bool {
    std::env::var_os(MARKER).is_some()
}

/// Why a wrapped command has nothing to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrapFailure {
    Failed,
    TimedOut,
}

impl std::fmt::Display for WrapFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Failed => "the wrapped statusline failed",
            Self::TimedOut => "the wrapped statusline took longer than wrap_timeout_ms",
        })
    }
}

/// A wrapped command that has been started.
pub struct Wrapped {
    running: io::Result<Running>,
    last_output: CacheSlot,
}

impl Wrapped {
    /// Starts the command with the client's JSON on its stdin.
    pub fn start(line: &OsStr, stdin: &[u8], session_id: &str) -> Self {
        let mut command = shell::command(line);
        command.env(MARKER, "1");
        // The client ends its object with a newline, which a script's `read` needs.
        let stdin = if stdin.is_empty() { Vec::new() } else { [stdin, b"\n"].concat() };
        Self {
            // The command starts before the configuration is read, so `finish` sets its timeout.
            running: child::start(command, stdin, Capture::Stdout(MIB), Duration::ZERO),
            last_output: CacheSlot::new(
                "wrapped",
                &[line.as_encoded_bytes(), session_id.as_bytes()],
            ),
        }
    }

    /// The command's output, or its last good one in this session.
    pub fn finish(self, timeout: Duration) -> Result<Vec<u8>, WrapFailure> {
        let last: Option<Vec<u8>> = self.last_output.load();
        let output = match wait(self.running, timeout) {
            Ok(output) => output,
            Err(failure) => return last.ok_or(failure),
        };
        if last.is_none() {
            self.last_output.prune_folder(OUTPUT_KEPT);
        }
        if last.as_ref() != Some(&output) {
            self.last_output.store(&output);
        }
        Ok(output)
    }
}

fn wait(running: io::Result<Running>, timeout: Duration) -> Result<Vec<u8>, WrapFailure> {
    let mut running = running.map_err(|_| WrapFailure::Failed)?;
    running.set_timeout(timeout);
    // After a good run its background jobs stay: scripts refresh their caches that way.
    match running.finish_and_release() {
        Ok(finished) if finished.status.success() => Ok(finished.output),
        Err(error) if error.kind() == ErrorKind::TimedOut => Err(WrapFailure::TimedOut),
        _ => Err(WrapFailure::Failed),
    }
}
