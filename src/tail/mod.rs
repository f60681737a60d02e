//! What `tail` prints: a session's events so far, and then as they come.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;

use anyhow::Result;
use jiff::tz::TimeZone;

use crate::cost::prices::Prices;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::Entry;
use crate::session::find::{self, FoundSession};
use crate::session::follow::{self, Follower, WriteWatcher};
use crate::sys::lines::Mark;
use crate::ui::term::printable_json;
use crate::view::narrate::{EventLine, Narrator};
use crate::view::{Overview, SessionHistory};

/// Prints the events of one session after another, in words or as JSON.
pub struct Tail<'a, W> {
    out: W,
    as_json: bool,
    prices: &'a Prices,
    history: SessionHistory,
    narrator: Narrator<'a>,
    zone: TimeZone,
}

impl<'a, W: Write> Tail<'a, W> {
    /// A printer that writes to `out`.
    pub fn new(out: W, as_json: bool, prices: &'a Prices) -> Self {
        Self {
            out,
            as_json,
            prices,
            history: SessionHistory::default(),
            narrator: Narrator::new(prices),
            zone: TimeZone::system(),
        }
    }

    /// Prints the events that a session has had so far.
    pub fn print(&mut self, target: &FoundSession) -> Result<()> {
        let recording = self.begin(target)?.recording;
        if let Some(ledger) = &recording.ledger {
            self.write_from(ledger, Mark::default())?;
        }
        for entry in &recording.unrecorded {
            self.write_entry(&serde_json::to_vec(entry)?)?;
        }
        Ok(())
    }

    /// Prints until the process is ended. With no `id` it takes the project's latest session, waits
    /// for one if need be, and moves on to each new one.
    pub fn follow(&mut self, id: Option<&str>, folder: &Path) -> Result<()> {
        let mut waiter = Waiter::new()?;
        let mut follower = Follower::new(folder, id.is_some())?;
        let mut target = match id {
            Some(_) => find::one(id, folder)?,
            None => wait_for_first_session(&mut follower, &waiter)?,
        };
        loop {
            target = self.follow_session(&target, &mut follower, &mut waiter)?;
        }
    }

    /// Prints one session's events as they come, and returns the session that succeeds it.
    fn follow_session(
        &mut self,
        target: &FoundSession,
        follower: &mut Follower,
        waiter: &mut Waiter,
    ) -> Result<FoundSession> {
        self.begin(target)?;
        let mut printed_to = Mark::default();
        loop {
            // The successor is looked for first, so that this session's last events are printed.
            let successor = follower.next(Some(target))?;
            let transcript = follow::refresh(&target.id);
            waiter.changes.watch_transcript(transcript.as_deref());
            // The second refresh finds what was written before the transcript was watched.
            follow::refresh(&target.id);
            printed_to = self.write_from(&ledger::path_of(&target.id)?, printed_to)?;
            if let Some(successor) = successor {
                return Ok(successor);
            }
            waiter.wait()?;
        }
    }

    /// Brings a session's ledger up to date, and prepares to tell it from its first entry.
    fn begin(&mut self, target: &FoundSession) -> Result<Overview> {
        let overview = Overview::read(target, self.prices)?;
        self.history = SessionHistory::default();
        self.narrator = Narrator::new(self.prices);
        self.narrator.foresee(&overview.history);
        Ok(overview)
    }

    /// Prints a ledger's lines from `mark` on, and returns the mark of its end. A ledger that has
    /// been replaced is printed again from its start.
    fn write_from(&mut self, path: &Path, mark: Mark) -> Result<Mark> {
        let ledger =
            Ledger::open_to_read(path).map_err(|error| ReadError::Io(error).explain(path))?;
        let mut written = Ok(());
        let mut read = ledger.read_lines(mark, |line| self.write_line(line, &mut written));
        if matches!(read, Err(ReadError::Replaced)) {
            self.history = SessionHistory::default();
            read = ledger.read_lines(Mark::default(), |line| self.write_line(line, &mut written));
        }
        written?;
        self.out.flush()?;
        read.map_err(|error| error.explain(path))
    }

    /// The ledger's reader takes only errors of reading, so an error of writing is left in
    /// `written`, and nothing is printed after it.
    fn write_line(&mut self, line: &[u8], written: &mut Result<()>) -> Result<(), ReadError> {
        if written.is_ok()
            && let Some(json) = ledger::json_of(line)
        {
            *written = self.write_entry(json);
        }
        ledger::parse_line(line).map(drop)
    }

    /// Prints one line of a ledger. As JSON it is passed on as it is, since it may have fields of a
    /// later release.
    fn write_entry(&mut self, json: &[u8]) -> Result<()> {
        if self.as_json {
            return Ok(writeln!(self.out, "{}", printable_json(&String::from_utf8_lossy(json)))?);
        }
        let Some(entry) = Entry::parse(json) else { return Ok(()) };
        let moment = self.history.advance(&entry);
        if let Some(EventLine { word, style, detail }) =
            self.narrator.tell(&entry, &moment, &self.history)
        {
            let time = self.zone.to_datetime(entry.time).strftime("%H:%M:%S");
            let line = format!("{time}  {style}{word:<10}{style:#}  {detail}");
            writeln!(self.out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// Lets `tail -f` sleep until a ledger or the watched transcript is written.
struct Waiter {
    changes: WriteWatcher,
    woken: mpsc::Receiver<()>,
}

impl Waiter {
    fn new() -> Result<Self> {
        let (wake, woken) = mpsc::sync_channel(1);
        let changes = WriteWatcher::new(move || {
            // If the channel is full, a waking is already due.
            let _ = wake.try_send(());
        })?;
        Ok(Self { changes, woken })
    }

    /// Writes come in bursts, so the wait lasts a little beyond the first.
    fn wait(&self) -> Result<()> {
        self.woken.recv()?;
        std::thread::sleep(follow::SETTLE);
        Ok(())
    }
}

fn wait_for_first_session(follower: &mut Follower, waiter: &Waiter) -> Result<FoundSession> {
    loop {
        if let Some(first) = follower.next(None)? {
            return Ok(first);
        }
        waiter.wait()?;
    }
}
