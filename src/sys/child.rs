//! The one way to run another program: with a deadline, a limit on its output, and nothing left
//! running afterwards. Git, a wrapped statusline, version checks and documented commands all use it.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::process_group::ProcessGroup;

/// How long after a program's exit a background job of its own may hold the pipe open.
const LINGER: Duration = Duration::from_millis(100);
const CHUNK_BYTES: usize = 64 << 10;
/// A program that prints faster than we read is held up after this many chunks.
const CHUNKS_IN_FLIGHT: usize = 256;

/// What to keep of a program's output, and at most how many bytes. A program that prints more finds
/// the pipe closed.
#[derive(Clone, Copy)]
pub enum Capture {
    Nothing,
    Stdout(u64),
    StdoutAndStderr(u64),
}

/// A program that has ended by itself.
pub struct FinishedChild {
    pub status: ExitStatus,
    pub output: Vec<u8>,
}

/// A program that has been started. Dropping it kills the program and all that it has started.
///
/// Reading it gives the output as it comes, and fails with `TimedOut` at the deadline.
pub struct Running {
    group: ProcessGroup,
    pid: u32,
    events: Receiver<ChildSignal>,
    started: Instant,
    timeout: Duration,
    stall_timeout: Option<Duration>,
    unread: io::Cursor<Vec<u8>>,
    is_output_closed: bool,
    status: Option<ExitStatus>,
}

enum ChildSignal {
    Output(Vec<u8>),
    OutputClosed,
    Exited(io::Result<ExitStatus>),
}

/// Runs a program with no input, and waits for it. After `timeout` the error is `TimedOut`.
pub fn run(command: Command, capture: Capture, timeout: Duration) -> io::Result<FinishedChild> {
    start(command, Vec::new(), capture, timeout)?.finish()
}

/// Starts a program with `input` on its stdin. It has `timeout` from now.
pub fn start(
    mut command: Command,
    input: Vec<u8>,
    capture: Capture,
    timeout: Duration,
) -> io::Result<Running> {
    let started = Instant::now();
    let (reader, writer) = io::pipe()?;
    let (stdout, stderr, max_bytes) = match capture {
        Capture::Nothing => (Stdio::null(), Stdio::null(), 0),
        Capture::Stdout(max_bytes) => (writer.into(), Stdio::null(), max_bytes),
        Capture::StdoutAndStderr(max_bytes) => {
            (writer.try_clone()?.into(), writer.into(), max_bytes)
        }
    };
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let (group, mut child) =
        ProcessGroup::spawn(command.stdin(stdin).stdout(stdout).stderr(stderr))?;
    // The command holds our copies of the pipe's writing end, which would keep the pipe open.
    drop(command);

    let pid = child.id();
    let (sender, events) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
    if let Some(mut stdin) = child.stdin.take() {
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let output_sender = sender.clone();
    thread::Builder::new().spawn(move || forward(reader.take(max_bytes), &output_sender))?;
    thread::Builder::new().spawn(move || sender.send(ChildSignal::Exited(child.wait())))?;
    Ok(Running {
        group,
        pid,
        events,
        started,
        timeout,
        stall_timeout: None,
        unread: io::Cursor::default(),
        is_output_closed: false,
        status: None,
    })
}

fn forward(mut output: impl Read, events: &SyncSender<ChildSignal>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    while let Ok(length @ 1..) = output.read(&mut chunk) {
        if events.send(ChildSignal::Output(chunk[..length].to_vec())).is_err() {
            return;
        }
    }
    let _ = events.send(ChildSignal::OutputClosed);
}

impl Running {
    /// Changes the time that the program has, counted from its start.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Also times out once the program has slept this long without a pause, as it does on a FIFO
    /// that nobody writes to. Only Linux tells us so; elsewhere the deadline alone counts.
    pub fn give_up_on_stall(&mut self, stall_timeout: Duration) {
        self.stall_timeout = Some(stall_timeout);
    }

    /// Waits for the program to end, then kills whatever it has left running.
    pub fn finish(mut self) -> io::Result<FinishedChild> {
        let finished = self.wait()?;
        // Windows cannot find the children of a process that has ended, and the attempt is slow.
        if cfg!(windows) {
            self.group.release();
        }
        Ok(finished)
    }

    /// Like [`Self::finish`], but after a success the program's background jobs go on.
    pub fn finish_and_release(mut self) -> io::Result<FinishedChild> {
        let finished = self.wait()?;
        if finished.status.success() {
            self.group.release();
        }
        Ok(finished)
    }

    fn wait(&mut self) -> io::Result<FinishedChild> {
        let mut output = Vec::new();
        self.read_to_end(&mut output)?;
        let status = self.status.ok_or_else(|| io::Error::other("its exit was not seen"))?;
        Ok(FinishedChild { status, output })
    }

    /// The next piece of output, or `None` once the program has ended and all of it has come.
    fn next_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        while !self.is_output_closed || self.status.is_none() {
            match self.next_event() {
                Some(ChildSignal::Output(chunk)) => return Ok(Some(chunk)),
                Some(ChildSignal::OutputClosed) => self.is_output_closed = true,
                Some(ChildSignal::Exited(status)) => self.note_exit(status?),
                None if self.status.is_some() => self.is_output_closed = true,
                None => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
        Ok(None)
    }

    fn note_exit(&mut self, status: ExitStatus) {
        self.status = Some(status);
        // A program that is watched for stalls starts no background job, so its pipe will close.
        if self.stall_timeout.is_none() {
            self.timeout = self.started.elapsed() + LINGER;
        }
    }

    /// `None` when the wait has been long enough.
    fn next_event(&self) -> Option<ChildSignal> {
        let mut ticks_before = None;
        loop {
            let time_left = self.timeout.saturating_sub(self.started.elapsed());
            let pause = self.stall_timeout.map_or(time_left, |stall| time_left.min(stall / 2));
            match self.events.recv_timeout(pause) {
                Err(RecvTimeoutError::Timeout) if pause < time_left => {}
                received => return received.ok(),
            }
            let ticks = ticks_if_asleep(self.pid);
            if ticks.is_some() && ticks == ticks_before {
                return None;
            }
            ticks_before = ticks;
        }
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = io::Cursor::new(self.next_chunk()?.unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}

/// The processor time that a process has used, if it is asleep. One that waits for a disk is not.
fn ticks_if_asleep(pid: u32) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // After the name come the state and, 11 and 12 fields later, the user and the system time.
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    if *fields.first()? != "S" {
        return None;
    }
    fields.get(11..=12)?.iter().map(|ticks| ticks.parse::<u64>().ok()).sum()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn input_goes_in_and_both_streams_come_out() {
        let script = shell("cat; echo two >&2; exit 3");
        let running = start(script, b"one\n".into(), Capture::StdoutAndStderr(100), LONG);
        let finished = running.unwrap().finish().unwrap();
        assert_eq!((finished.status.code(), &*finished.output), (Some(3), &b"one\ntwo\n"[..]));
    }

    #[test]
    fn endless_output_and_an_endless_wait_both_end() {
        let endless = run(shell("yes"), Capture::Stdout(10), LONG).unwrap();
        assert_eq!((endless.status.success(), endless.output.len()), (false, 10));
        let waited = run(shell("sleep 600"), Capture::Nothing, Duration::from_millis(10));
        assert_eq!(waited.err().map(|error| error.kind()), Some(io::ErrorKind::TimedOut));
    }
}
