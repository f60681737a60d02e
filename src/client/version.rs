//! The client's releases, and what each cannot report.

use std::fmt;

use super::command;
use crate::sys::probe;

/// A release of the client: major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientVersion([u32; 3]);

/// Each of these is the first release in which the behaviour was seen.
const LISTS_LAUNCH_FILES: ClientVersion = ClientVersion([2, 1, 358]);
const SKIPS_UNKNOWN_EVENTS: ClientVersion = ClientVersion([2, 1, 101]);
const PASSES_HOOK_ARGS: ClientVersion = ClientVersion([2, 1, 139]);
const LOADS_AGENTS_MD: ClientVersion = ClientVersion([2, 1, 277]);
const RUNS_MODS: ClientVersion = ClientVersion([2, 1, 287]);
const MARKS_SUBAGENT_LOADS: ClientVersion = ClientVersion([2, 1, 288]);

/// What `doctor` says of a release that is older than the one beside the text.
const LIMITS: [(ClientVersion, &str); 4] = [
    (PASSES_HOOK_ARGS, "it drops a hook's `args`, so the guard cannot act"),
    (LISTS_LAUNCH_FILES, "its transcript may omit launch files: hooks and the disk stand in"),
    (LOADS_AGENTS_MD, "it does not load AGENTS.md"),
    (MARKS_SUBAGENT_LOADS, "a subagent's loads are unmarked, and count until the next reply"),
];

impl ClientVersion {
    /// The oldest release on which the scenarios have been played.
    pub const OLDEST_TESTED: Self = Self([2, 1, 140]);

    /// Reads `2.1.358`, with anything after it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split(['.', ' ', '-', '+']).map(|part| part.parse().ok());
        Some(Self([parts.next()??, parts.next()??, parts.next()??]))
    }

    /// The version of the `claude` on the PATH.
    pub fn on_path() -> Option<Self> {
        Self::parse(&probe::version_of(&command::find_on_path("claude")?).ok()?)
    }

    /// Whether it passes over a hook event that it does not know. Earlier releases ignore the whole
    /// file.
    pub fn skips_unknown_events(self) -> bool {
        self >= SKIPS_UNKNOWN_EVENTS
    }

    /// Whether it honours a hook's `args`. Earlier releases give `command` alone to a shell.
    pub fn passes_hook_args(self) -> bool {
        self >= PASSES_HOOK_ARGS
    }

    /// Whether it is known to write its launch files to the transcript.
    pub fn lists_launch_files(self) -> bool {
        self >= LISTS_LAUNCH_FILES
    }

    /// Whether a plugin can draw on its screen.
    pub fn runs_mods(self) -> bool {
        self >= RUNS_MODS
    }

    /// Whether a load in a subagent names that subagent.
    pub fn marks_subagent_loads(self) -> bool {
        self >= MARKS_SUBAGENT_LOADS
    }

    /// What inctx cannot know or do on this release.
    pub fn limits(self) -> impl Iterator<Item = &'static str> {
        LIMITS.into_iter().filter(move |(until, _)| self < *until).map(|(_, limit)| limit)
    }
}

impl fmt::Display for ClientVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}
