//! A session's ledger: one JSON line for each event, only ever appended to.
//! `session::rederive` can replace the whole file.

pub mod checkpoint;
mod names;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::lifecycle::{Entry, FORMAT};
use crate::sys::lines::{Lines, Mark};
use crate::sys::scan::Scanner;
use crate::sys::{paths, read, write};
pub use names::{SessionFile, list, path_of};

const LINE_START: &[u8] = br#"{"v":"#;

/// Why a ledger could not be read.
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
        let path = paths::spell(path);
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

/// The open ledger of one session.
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

    /// Opens an existing ledger for a caller that will neither lock it nor append to it.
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
    pub fn lock(&self, timeout: Duration) -> bool {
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
                Err(_) if started.elapsed() >= timeout => return false,
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }

    /// The ledger's present length in bytes.
    pub fn length(&self) -> io::Result<u64> {
        let metadata = self.file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("the ledger is not a regular file"));
        }
        Ok(metadata.len())
    }

    /// Calls `each` with the entries after `mark`, and gives the mark after the last whole line.
    /// A damaged line costs only itself.
    pub fn read(&self, mark: Mark, each: impl FnMut(Entry)) -> Result<Mark, ReadError> {
        self.read_through(mark, u64::MAX, each)
    }

    /// Like [`Self::read`], for the lines that end within `limit` bytes.
    pub fn read_through(
        &self,
        mark: Mark,
        limit: u64,
        mut each: impl FnMut(Entry),
    ) -> Result<Mark, ReadError> {
        self.lines_through(mark, limit, |line| {
            parse_line(line)?.into_iter().for_each(&mut each);
            Ok(())
        })
    }

    /// Calls `each` with the lines after `mark` as they are written, damaged ones too.
    pub fn read_lines(
        &self,
        mark: Mark,
        each: impl FnMut(&[u8]) -> Result<(), ReadError>,
    ) -> Result<Mark, ReadError> {
        self.lines_through(mark, u64::MAX, each)
    }

    fn lines_through(
        &self,
        mark: Mark,
        limit: u64,
        mut each: impl FnMut(&[u8]) -> Result<(), ReadError>,
    ) -> Result<Mark, ReadError> {
        let end = self.length()?.min(limit);
        let mut lines = Lines::resume(&self.file, mark, end)?.ok_or(ReadError::Replaced)?;
        while let Some(line) = lines.next_line()? {
            each(line.bytes.unwrap_or_default())?;
        }
        Ok(lines.mark())
    }

    /// Appends in one write, which the system keeps apart from other processes' appends.
    /// Gives the new end if nothing else has been added since `mark`.
    pub fn append(&self, entries: &[Entry], mark: Mark) -> io::Result<Option<Mark>> {
        let length = self.length()?;
        let mut bytes = Vec::with_capacity(entries.len() * 512);
        if length > mark.offset || mark.is_mid_line() {
            bytes.extend_from_slice(self.end_for_torn_line(length)?);
        }
        for entry in entries {
            serde_json::to_writer(&mut bytes, entry)?;
            bytes.push(b'\n');
        }
        (&self.file).write_all(&bytes)?;
        let end = mark.offset + bytes.len() as u64;
        let metadata = self.file.metadata()?;
        if is_unlinked(&metadata) {
            self.repeat_in_successor(entries);
        }
        if length != mark.offset || metadata.len() != end {
            return Ok(None);
        }
        Ok(Some(Lines::new(&self.file, end, end)?.mark()))
    }

    /// The file was replaced after we had opened it. What only we saw must reach the new one.
    fn repeat_in_successor(&self, entries: &[Entry]) {
        let Ok(successor) = Self::open(&self.path, false) else { return };
        for entry in entries.iter().filter(|entry| !entry.is_from_transcript()) {
            let _ = serde_json::to_vec(entry).map(|line| successor.append_line(&line));
        }
    }

    /// Appends a line of another ledger as it is.
    pub fn append_line(&self, line: &[u8]) -> io::Result<()> {
        (&self.file).write_all(&[line, b"\n"].concat())
    }

    /// Makes this file the session's ledger in one step. It keeps the old one's age.
    pub fn take_the_place_of(&self, old: &Self) -> io::Result<()> {
        let _ = old.file.metadata().and_then(|old| self.file.set_modified(old.modified()?));
        self.file.sync_all()?;
        std::fs::rename(&self.path, &old.path)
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

#[cfg(unix)]
fn is_unlinked(metadata: &std::fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) == 0
}

#[cfg(not(unix))]
fn is_unlinked(_: &std::fs::Metadata) -> bool {
    false
}

/// The entry on a line, if it holds one.
pub fn parse_line(line: &[u8]) -> Result<Option<Entry>, ReadError> {
    let entry = Entry::parse(line).or_else(|| Entry::parse(json_of(line)?));
    let version = match &entry {
        Some(entry) => Some(entry.v.into()),
        None => Scanner::new(line).pick(["v"]).and_then(|[version]| version.number()),
    };
    if version > Some(FORMAT.into()) { Err(ReadError::LaterFormat) } else { Ok(entry) }
}

/// The JSON object on a line, whether we know its fields or not.
pub fn json_of(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii();
    // A writer that is killed can leave half a line just as another appends a whole one.
    let after_torn = &line[memchr::memmem::rfind(line, LINE_START).unwrap_or(0)..];
    [line, after_torn].into_iter().find(|json| {
        json.starts_with(b"{") && serde_json::from_slice::<serde::de::IgnoredAny>(json).is_ok()
    })
}
