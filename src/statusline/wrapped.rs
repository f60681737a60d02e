//! Runs the statusline that the user had before, beside our own work.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::family::Family;
use crate::client::shell;
use crate::sys::cache::Entry;
use crate::sys::read::MIB;

/// Set for the wrapped command, so that an inctx which it starts does not wrap it again.
const MARKER: &str = "INCTX_WRAPPED";

/// How long after the command's exit a background job of its own may hold the pipe open.
const LINGER: Duration = Duration::from_millis(100);

const OUTPUT_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Whether this process was started by a wrapped command.
pub fn is_inside() -> bool {
    std::env::var_os(MARKER).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Failed,
    TimedOut,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Failed => "the wrapped statusline failed",
            Self::TimedOut => "the wrapped statusline took longer than wrap_timeout_ms",
        })
    }
}

enum Event {
    Output(Vec<u8>),
    Closed,
    Exited { success: bool },
}

pub struct Wrapped {
    started: Instant,
    running: io::Result<(Family, Receiver<Event>)>,
    last_output: Entry,
}

impl Wrapped {
    pub fn start(command: &OsStr, stdin: &[u8], session_id: &str) -> Self {
        Self {
            started: Instant::now(),
            running: spawn(command, stdin),
            last_output: Entry::new(
                "wrapped",
                &[command.as_encoded_bytes(), session_id.as_bytes()],
            ),
        }
    }

    /// The command's output, or its last good one in this session.
    pub fn finish(self, timeout: Duration) -> Result<Vec<u8>, Failure> {
        let last: Option<Vec<u8>> = self.last_output.load();
        let outcome = self.running.map_err(|_| Failure::Failed).and_then(|(family, events)| {
            let outcome = collect(&events, self.started + timeout);
            // After a good run its background jobs stay: scripts refresh their caches that way.
            if outcome.is_ok() {
                family.release()
            } else {
                family.end()
            }
            outcome
        });
        if let Ok(output) = &outcome
            && last.as_ref() != Some(output)
        {
            if last.is_none() {
                self.last_output.prune_folder(OUTPUT_KEPT);
            }
            self.last_output.store(output);
        }
        outcome.or_else(|failure| last.ok_or(failure))
    }
}

fn spawn(line: &OsStr, stdin: &[u8]) -> io::Result<(Family, Receiver<Event>)> {
    let mut command = shell::command(line);
    command.env(MARKER, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (family, mut child) = Family::spawn(&mut command)?;
    let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (sender, events) = mpsc::channel();
    // The client ends its object with a newline, which a script's `read` needs.
    let stdin = if stdin.is_empty() { Vec::new() } else { [stdin, b"\n"].concat() };
    let exits = sender.clone();
    thread::Builder::new().spawn(move || input.write_all(&stdin))?;
    thread::Builder::new().spawn(move || forward(output, &sender))?;
    thread::Builder::new().spawn(move || {
        exits.send(Event::Exited { success: child.wait().is_ok_and(|status| status.success()) })
    })?;
    Ok((family, events))
}

fn forward(output: impl Read, events: &Sender<Event>) {
    // A command that writes past the limit finds the pipe closed, and fails.
    let (mut output, mut chunk) = (output.take(MIB), [0; 4096]);
    while let Ok(read @ 1..) = output.read(&mut chunk) {
        let _ = events.send(Event::Output(chunk[..read].to_vec()));
    }
    let _ = events.send(Event::Closed);
}

fn collect(events: &Receiver<Event>, mut deadline: Instant) -> Result<Vec<u8>, Failure> {
    let (mut output, mut closed, mut exited) = (Vec::new(), false, false);
    while !(closed && exited) {
        match events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Event::Output(chunk)) => output.extend(chunk),
            Ok(Event::Closed) => closed = true,
            Ok(Event::Exited { success: false }) => return Err(Failure::Failed),
            Ok(Event::Exited { success: true }) => {
                (exited, deadline) = (true, Instant::now() + LINGER);
            }
            Err(_) if exited => break,
            Err(_) => return Err(Failure::TimedOut),
        }
    }
    Ok(output)
}
