//! What `tail` prints: a session's events so far, and then as they come.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;

use anyhow::Result;
use jiff::tz::TimeZone;

use crate::cost::prices::Prices;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::Entry;
use crate::session::find::{self, Target};
use crate::session::follow::{self, Changes, Follower};
use crate::sys::lines::Mark;
use crate::ui::term::printable_json;
use crate::view::narrate::{EventLine, Narrator};
use crate::view::{History, Overview};

pub struct Tail<'a, W> {
    out: W,
    as_json: bool,
    prices: &'a Prices,
    history: History,
    narrator: Narrator<'a>,
    zone: TimeZone,
}

impl<'a, W: Write> Tail<'a, W> {
    pub fn new(out: W, as_json: bool, prices: &'a Prices) -> Self {
        let narrator = Narrator::new(prices);
        Self {
            out,
            as_json,
            prices,
            history: History::default(),
            narrator,
            zone: TimeZone::system(),
        }
    }

    pub fn print(&mut self, target: &Target) -> Result<()> {
        let recording = self.begin(target)?.recording;
        if let Some(ledger) = &recording.ledger {
            self.write_from(ledger, Mark::default())?;
        }
        for entry in &recording.unrecorded {
            self.write(&serde_json::to_vec(entry)?)?;
        }
        Ok(())
    }

    /// Prints until the process is ended. With no `id` it takes the project's latest session, waits
    /// for one if need be, and moves on to each new one.
    pub fn follow(&mut self, id: Option<&str>, folder: &Path) -> Result<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let mut changes = Changes::new(move || {
            let _ = wake.try_send(());
        })?;
        let wait = || woken.recv().map(|()| std::thread::sleep(follow::SETTLE));
        let mut follower = Follower::new(folder, id.is_some())?;
        let mut target = match id {
            Some(_) => find::one(id, folder)?,
            None => loop {
                match follower.next(None)? {
                    Some(first) => break first,
                    None => wait()?,
                }
            },
        };
        loop {
            self.begin(&target)?;
            let mut mark = Mark::default();
            target = loop {
                // This is asked first, so that the old session's last events are still printed.
                let next = follower.next(Some(&target))?;
                changes.watch_transcript(follow::refresh(&target.id).as_deref());
                // The second look finds what was written before the transcript was watched.
                follow::refresh(&target.id);
                mark = self.write_from(&ledger::path_of(&target.id)?, mark)?;
                match next {
                    Some(next) => break next,
                    None => wait()?,
                }
            };
        }
    }

    /// Brings a session's ledger up to date, and starts the telling afresh.
    fn begin(&mut self, target: &Target) -> Result<Overview> {
        let overview = Overview::read(target, self.prices)?;
        self.history = History::default();
        self.narrator = Narrator::new(self.prices);
        self.narrator.foresee(&overview.history);
        Ok(overview)
    }

    fn write_from(&mut self, path: &Path, mark: Mark) -> Result<Mark> {
        let ledger =
            Ledger::open_to_read(path).map_err(|error| ReadError::Io(error).explain(path))?;
        let mut written = Ok(());
        let mut each = |tail: &mut Self, line: &[u8]| {
            if let (Ok(()), Some(json)) = (&written, ledger::json_of(line)) {
                written = tail.write(json);
            }
            ledger::parse_line(line).map(drop)
        };
        let mut read = ledger.read_lines(mark, |line| each(self, line));
        if matches!(read, Err(ReadError::Replaced)) {
            self.history = History::default();
            read = ledger.read_lines(Mark::default(), |line| each(self, line));
        }
        written?;
        self.out.flush()?;
        read.map_err(|error| error.explain(path))
    }

    /// As JSON a line is passed on as it is, since it may be of a later release.
    fn write(&mut self, json: &[u8]) -> Result<()> {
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
