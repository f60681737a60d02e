//! The role that a file plays, whatever its name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A `CLAUDE.md` or `CLAUDE.local.md`, its link target, or an `AGENTS.md` that stands in.
    ClaudeMd,
    Rule,
    Import,
    /// The index of auto memory.
    Memory,
}
