//! The client's releases, and what each cannot report.

use std::fmt;

use super::command;
use crate::sys::probe;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

/// The first release in which this was seen. It was not so in 2.1.240.
const LISTS_LAUNCH_FILES: Version = Version([2, 1, 358]);
const SKIPS_UNKNOWN_EVENTS: Version = Version([2, 1, 101]);
const PASSES_HOOK_ARGS: Version = Version([2, 1, 139]);
const LOADS_AGENTS_MD: Version = Version([2, 1, 277]);
const MARKS_SUBAGENT_LOADS: Version = Version([2, 1, 288]);

/// Each holds for the releases before the one beside it.
const LIMITS: [(Version, &str); 4] = [
    (PASSES_HOOK_ARGS, "it drops a hook's `args`, so the guard cannot act"),
    (LISTS_LAUNCH_FILES, "its transcript may omit launch files: hooks and the disk stand in"),
    (LOADS_AGENTS_MD, "it does not load AGENTS.md"),
    (MARKS_SUBAGENT_LOADS, "a subagent's loads are unmarked, and count until the next reply"),
];

impl Version {
    pub const OLDEST_TESTED: Self = Self([2, 1, 140]);

    /// Reads `2.1.358`, with anything after it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split(['.', ' ', '-', '+']).map(|part| part.parse().ok());
        Some(Self([parts.next()??, parts.next()??, parts.next()??]))
    }

    /// That of the `claude` on the PATH.
    pub fn on_path() -> Option<Self> {
        Self::parse(&probe::version_of(&command::find_on_path("claude")?).ok()?)
    }

    /// Earlier releases ignore a whole settings file that names a hook event unknown to them.
    pub fn skips_unknown_events(self) -> bool {
        self >= SKIPS_UNKNOWN_EVENTS
    }

    /// Earlier releases give `command` alone to a shell.
    pub fn passes_hook_args(self) -> bool {
        self >= PASSES_HOOK_ARGS
    }

    /// Whether it is known to write its launch files to the transcript.
    pub fn lists_launch_files(self) -> bool {
        self >= LISTS_LAUNCH_FILES
    }

    pub fn marks_subagent_loads(self) -> bool {
        self >= MARKS_SUBAGENT_LOADS
    }

    pub fn limits(self) -> impl Iterator<Item = &'static str> {
        LIMITS.into_iter().filter(move |(until, _)| self < *until).map(|(_, limit)| limit)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}
