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
use super::signal::calendar::Today;
use super::signal::claims::{ClaimChecker, ContradictedLine};
use super::signal::staleness::{self, Staleness};

/// A CLAUDE.md, a rule or an import. Dream reads these and never changes them.
pub struct InstructionFile {
    pub path: PathBuf,
    /// The file, parsed as a note whose name is its path from the project.
    pub note: Note,
    pub loads_at_launch: bool,
}

/// Results by a note's name and hash. Planning meets most versions of a note several times.
type Memo<T> = RefCell<HashMap<(String, u64), Rc<T>>>;

/// Everything outside the memory folder that dream's judgement depends on.
pub struct Evidence {
    pub now: Timestamp,
    pub today: Today,
    pub last_dream: Option<Timestamp>,
    pub instruction_files: Vec<InstructionFile>,
    pub checker: ClaimChecker,
    contradictions: Memo<Vec<ContradictedLine>>,
    staleness: Memo<Staleness>,
}

impl Evidence {
    /// The evidence for a folder that has had no dream yet.
    pub fn new(
        now: Timestamp,
        zone: TimeZone,
        instruction_files: Vec<InstructionFile>,
        checker: ClaimChecker,
    ) -> Self {
        Self {
            now,
            today: Today::new(now, zone),
            last_dream: None,
            instruction_files,
            checker,
            contradictions: Memo::default(),
            staleness: Memo::default(),
        }
    }

    /// The modification time of a file that is written anew.
    pub fn file_time(&self) -> SystemTime {
        self.now.try_into().unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// The local day on which a note was last modified.
    pub fn modified_on(&self, note: &Note) -> Date {
        self.today.day_of(note.modified)
    }

    /// The instruction file with this name.
    pub fn instruction_file(&self, name: &str) -> Option<&Note> {
        self.instruction_files.iter().map(|file| &file.note).find(|note| note.name == name)
    }

    /// The lines of a note that the repository contradicts.
    pub fn contradictions(&self, note: &Note) -> Rc<Vec<ContradictedLine>> {
        remember(&self.contradictions, note, || self.checker.check(note))
    }

    /// How stale a note and each of its sections are.
    pub fn staleness(&self, note: &Note) -> Rc<Staleness> {
        remember(&self.staleness, note, || {
            staleness::assess(note, &self.contradictions(note), &self.today)
        })
    }
}

fn remember<T>(memo: &Memo<T>, note: &Note, work: impl FnOnce() -> T) -> Rc<T> {
    let key = (note.name.clone(), note.hash);
    Rc::clone(memo.borrow_mut().entry(key).or_insert_with(|| Rc::new(work())))
}
