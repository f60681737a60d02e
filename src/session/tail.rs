//! What `tail` prints: a session's events so far, and then as they come.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::find::{self, Target};
use super::follow::{self, Changes, Follower};
use super::inspect;
use super::narrate::{Narrator, Told};
use crate::cost::prices::Prices;
use crate::ledger::{self, Ledger, ReadError};
use crate::lifecycle::Event;
use crate::sys::lines::Mark;
use crate::ui::term::printable_json;

pub struct Tail<'a, W> {
    out: W,
    as_json: bool,
    prices: &'a Prices,
    narrator: Narrator<'a>,
    zone: TimeZone,
}

impl<'a, W: Write> Tail<'a, W> {
    pub fn new(out: W, as_json: bool, prices: &'a Prices) -> Self {
        Self { out, as_json, prices, narrator: Narrator::new(prices), zone: TimeZone::system() }
    }

    pub fn print(&mut self, target: &Target) -> Result<()> {
        inspect(target, self.prices)?.events.iter().try_for_each(|event| self.write(event))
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
            inspect(&target, self.prices)?;
            self.narrator = Narrator::new(self.prices);
            let mut mark = Mark::default();
            target = loop {
                // Asked first, so that the old session's last events are still printed.
                let next = follower.next(Some(&target))?;
                changes.watch_transcript(follow::refresh(&target.id).as_deref());
                // Again, for what was written before the transcript was watched.
                follow::refresh(&target.id);
                mark = self.write_from(&target, mark)?;
                match next {
                    Some(next) => break next,
                    None => wait()?,
                }
            };
        }
    }

    fn write_from(&mut self, target: &Target, mark: Mark) -> Result<Mark> {
        let path = ledger::path_of(&target.id)?;
        let mut events = Vec::new();
        let read =
            Ledger::open_to_read(&path).map_err(ReadError::Io).and_then(|ledger| {
                match ledger.read(mark, |event| events.push(event)) {
                    Err(ReadError::Replaced) => {
                        ledger.read(Mark::default(), |event| events.push(event))
                    }
                    read => read,
                }
            });
        let mark = read.map_err(|error| error.explain(&path))?;
        events.iter().try_for_each(|event| self.write(event))?;
        self.out.flush()?;
        Ok(mark)
    }

    fn write(&mut self, event: &Event) -> Result<()> {
        if self.as_json {
            writeln!(self.out, "{}", printable_json(&serde_json::to_string(event)?))?;
        } else if let Some(Told { word, style, detail }) = self.narrator.tell(event) {
            let time = self.zone.to_datetime(event.time).strftime("%H:%M:%S");
            writeln!(
                self.out,
                "{}",
                format!("{time}  {style}{word:<10}{style:#}  {detail}").trim_end()
            )?;
        }
        Ok(())
    }
}
