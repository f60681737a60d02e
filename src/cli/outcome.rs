//! The exit code of a command that ran.

use crate::ui::consent::Ending;

/// How a command that ran ends. One that could not run returns an error, and exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fine = 0,
    /// Findings, or a failed check.
    Failed = 1,
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        if ending == Ending::Declined { Self::Failed } else { Self::Fine }
    }
}
