//! Compares the times of files with those of a command.

use std::fs::Metadata;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::ShellRun;
use crate::sys::stamp::Stamp;

/// A file's time comes from a coarser clock than a row's.
pub const CLOCK_SLACK: SignedDuration = SignedDuration::from_millis(20);

/// When a file's content was last written, and when anything about it last changed.
#[derive(Clone, Copy)]
pub struct FileTimes {
    pub modified: Timestamp,
    /// No program can set this one back. On Windows it is the same as `modified`.
    pub changed: Timestamp,
}

impl FileTimes {
    /// The times in a file's metadata, if the platform has them.
    pub fn from_metadata(metadata: &Metadata) -> Option<Self> {
        Some(Self {
            modified: Timestamp::try_from(metadata.modified().ok()?).ok()?,
            changed: Timestamp::from_nanosecond(Stamp::from(metadata).changed.into()).ok()?,
        })
    }

    /// The times of the file at this path, if it can be looked at.
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(&path.metadata().ok()?)
    }
}

/// The time in which a command ran.
#[derive(Clone, Copy)]
pub struct RunPeriod {
    pub started: Timestamp,
    ended: Timestamp,
}

impl RunPeriod {
    /// The time from a command's call to its result.
    pub fn of(run: &ShellRun) -> Self {
        Self { started: run.started, ended: run.ended }
    }

    /// Whether a file with this time may have changed in the window.
    pub fn holds(self, time: Timestamp) -> bool {
        self.had_started_by(time) && time.duration_since(self.ended) <= CLOCK_SLACK
    }

    /// Whether a file with this time may have changed in the window or after it.
    pub fn had_started_by(self, time: Timestamp) -> bool {
        // Some file systems keep whole seconds only.
        let rounding = SignedDuration::from_secs(i64::from(time.subsec_nanosecond() == 0));
        self.started.duration_since(time) <= CLOCK_SLACK + rounding
    }

    /// How far a time lies outside the window.
    pub fn distance(self, time: Timestamp) -> SignedDuration {
        let outside = self.started.duration_since(time).max(time.duration_since(self.ended));
        outside.max(SignedDuration::ZERO)
    }
}
