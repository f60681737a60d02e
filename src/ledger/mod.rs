//! A session's ledger: one JSON line for each event, only ever appended to.

pub mod checkpoint;
mod names;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::lifecycle::{Event, FORMAT};
use crate::sys::lines::{Lines, Mark};
use crate::sys::scan::Scanner;
use crate::sys::{read, write};
pub use names::{Entry, list, path_of};

const LINE_START: &[u8] = br#"{"v":"#;

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// A later release wrote it, so it must be left alone.
    LaterFormat,
    /// The mark is not of this file.
    Replaced,
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl ReadError {
    /// The error to show for the ledger at `path`.
    pub fn explain(self, path: &Path) -> anyhow::Error {
        let path = path.display();
        match self {
            Self::Io(error) => anyhow::Error::new(error).context(format!("cannot read {path}")),
            Self::Replaced => anyhow::anyhow!("{path} was replaced while it was being read"),
            Self::LaterFormat => anyhow::anyhow!(
                "{path} has a later format than version {FORMAT}, and was left alone; \
                 update inctx to read it"
            ),
        }
    }
}

pub struct Ledger {
    pub path: PathBuf,
    file: File,
    /// Windows locks are mandatory and would stop hooks from appending, so there it is another file.
    #[cfg(not(unix))]
    lock: Option<File>,
}

impl Ledger {
    /// Opens a ledger to add to it.
    pub fn open(path: &Path, create: bool) -> io::Result<Self> {
        let file =
            write::open_private(path, OpenOptions::new().append(true).create(create), create)?;
        Ok(Self {
            path: path.to_owned(),
            file,
            #[cfg(not(unix))]
            lock: File::create(path.with_extension("lock")).ok(),
        })
    }

    pub fn open_to_read(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: read::open_regular(path)?.0,
            #[cfg(not(unix))]
            lock: None,
        })
    }

    /// Takes the right to record the transcript and to save the checkpoint, until this is dropped.
    /// It polls, since a holder that has been stopped must not hang anybody.
    pub fn lock(&self, patience: Duration) -> bool {
        #[cfg(unix)]
        let lock = &self.file;
        #[cfg(not(unix))]
        let Some(lock) = &self.lock else { return false };
        let started = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => return true,
                // Some network file systems have no locks. The fold ignores what is recorded twice.
                Err(std::fs::TryLockError::Error(_)) => return true,
                Err(_) if started.elapsed() >= patience => return false,
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }

    pub fn length(&self) -> io::Result<u64> {
        let metadata = self.file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("the ledger is not a regular file"));
        }
        Ok(metadata.len())
    }

    /// Calls `each` with the events after `mark`, and gives the mark after the last whole line.
    /// A damaged line costs only itself.
    pub fn read(&self, mark: Mark, mut each: impl FnMut(Event)) -> Result<Mark, ReadError> {
        let mut lines =
            Lines::resume(&self.file, mark, self.length()?)?.ok_or(ReadError::Replaced)?;
        while let Some(line) = lines.next_line()? {
            if let Some(event) = parse_line(line.bytes.unwrap_or_default())? {
                each(event);
            }
        }
        Ok(lines.mark())
    }

    /// Appends in one write, which the system keeps apart from other processes' appends.
    /// Gives the new end if nothing else has been added since `mark`.
    pub fn append(&self, events: &[Event], mark: Mark) -> io::Result<Option<Mark>> {
        let length = self.length()?;
        let mut bytes = Vec::with_capacity(events.len() * 512);
        if length > mark.offset {
            bytes.extend_from_slice(self.end_for_torn_line(length)?);
        }
        for event in events {
            serde_json::to_writer(&mut bytes, event)?;
            bytes.push(b'\n');
        }
        (&self.file).write_all(&bytes)?;
        let end = mark.offset + bytes.len() as u64;
        if length != mark.offset || self.length()? != end {
            return Ok(None);
        }
        Ok(Some(Lines::new(&self.file, end, end)?.mark()))
    }

    fn end_for_torn_line(&self, length: u64) -> io::Result<&'static [u8]> {
        let mut last = [0];
        crate::sys::lines::read_at(&self.file, &mut last, length - 1)?;
        Ok(match &last {
            b"\n" => b"",
            // A line that lacks only its end was never read, and must not count beside its repeat.
            b"}" => b" (torn)\n",
            _ => b"\n",
        })
    }

    /// Whether the next append would fail for want of space.
    pub fn is_on_full_disk(&self) -> bool {
        write::is_disk_full(&self.file)
    }
}

/// The event on a line, if it holds one.
pub fn parse_line(line: &[u8]) -> Result<Option<Event>, ReadError> {
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
    // A writer that is killed can leave half a line just as another appends a whole one.
    let after_torn = || {
        let start = memchr::memmem::rfind(line, LINE_START).filter(|&start| start > 0)?;
        serde_json::from_slice(&line[start..]).ok()
    };
    let event = serde_json::from_slice::<Event>(line).ok().or_else(after_torn);
    let version = match &event {
        Some(event) => Some(event.v.into()),
        None => Scanner::new(line).pick(["v"]).and_then(|[version]| version.number()),
    };
    if version > Some(FORMAT.into()) { Err(ReadError::LaterFormat) } else { Ok(event) }
}
