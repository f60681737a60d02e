//! The client's releases, and what each cannot report.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

/// Each holds for the releases before the one beside it.
const LIMITS: [(Version, &str); 3] = [
    (
        // Seen on 2.1.240, and gone by 2.1.358.
        Version([2, 1, 241]),
        "its transcript omits the launch files, so hooks and the files on disk stand in for them",
    ),
    (Version([2, 1, 277]), "it does not load AGENTS.md"),
    (
        Version([2, 1, 288]),
        "its hooks do not mark a subagent's loads, which count as yours until the next reply",
    ),
];

impl Version {
    pub const OLDEST_TESTED: Self = Self([2, 1, 140]);

    /// Reads `2.1.358`, with anything after it.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split(['.', ' ', '-', '+']).map(|part| part.parse().ok());
        Some(Self([parts.next()??, parts.next()??, parts.next()??]))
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
