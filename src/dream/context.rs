//! What notes are judged against: the day, the instruction files and the repository.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::memory::Note;
use super::signal::claims::{Checker, Contradiction};
use super::signal::staleness::{self, Staleness};

/// A CLAUDE.md, a rule or an import.
pub struct Source {
    pub path: PathBuf,
    /// Named by its path from the project.
    pub note: Note,
    pub loads_at_launch: bool,
}

/// Results for each version of a note; planning meets most of them several times.
type Memo<T> = RefCell<HashMap<(String, u64), Rc<T>>>;

pub struct Context {
    pub now: Timestamp,
    pub today: Date,
    pub last_dream: Option<Timestamp>,
    pub sources: Vec<Source>,
    zone: TimeZone,
    pub checker: Checker,
    contradictions: Memo<Vec<Contradiction>>,
    staleness: Memo<Staleness>,
}

impl Context {
    pub fn new(now: Timestamp, zone: TimeZone, sources: Vec<Source>, checker: Checker) -> Self {
        let today = zone.to_datetime(now).date();
        let (contradictions, staleness) = Default::default();
        Self { now, today, last_dream: None, sources, zone, checker, contradictions, staleness }
    }

    /// The modification time of a file that is written anew.
    pub fn file_time(&self) -> SystemTime {
        self.now.try_into().unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// The instruction file with this name.
    pub fn source(&self, name: &str) -> Option<&Note> {
        self.sources.iter().map(|source| &source.note).find(|note| note.name == name)
    }

    pub fn day_of(&self, time: SystemTime) -> Date {
        self.zone.to_datetime(time.try_into().unwrap_or(Timestamp::UNIX_EPOCH)).date()
    }

    pub fn contradictions(&self, note: &Note) -> Rc<Vec<Contradiction>> {
        remember(&self.contradictions, note, || self.checker.check(note))
    }

    pub fn staleness(&self, note: &Note) -> Rc<Staleness> {
        remember(&self.staleness, note, || staleness::judge(note, self))
    }
}

fn remember<T>(memo: &Memo<T>, note: &Note, work: impl FnOnce() -> T) -> Rc<T> {
    let key = (note.name.clone(), note.hash);
    Rc::clone(memo.borrow_mut().entry(key).or_insert_with(|| Rc::new(work())))
}
