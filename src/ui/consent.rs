//! What `--yes` and `--dry-run` mean for a change that has been shown.

use anyhow::{Result, anyhow};

use super::{output, term};
use crate::sys::error::Hint;

/// Whether a change may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Ask,
    Given,
    DryRun,
}

/// How a command that asks for consent has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    Declined,
}

impl Consent {
    /// The consent that a command's flags give. `--dry-run` wins over `--yes`.
    pub fn from_flags(yes: bool, dry_run: bool) -> Self {
        match (dry_run, yes) {
            (true, _) => Self::DryRun,
            (false, true) => Self::Given,
            (false, false) => Self::Ask,
        }
    }

    /// Asks if need be. It gives `None` if the change is to be made, and otherwise how the command
    /// ends.
    pub fn withheld(self, question: &str) -> Result<Option<Ending>> {
        let (ending, said) = match self {
            Self::Given => return Ok(None),
            Self::DryRun => (Ending::Done, "A dry run: nothing was changed."),
            Self::Ask if !term::is_interactive() => {
                return Err(anyhow!("there is no terminal to ask on, so nothing was changed"))
                    .hint("Add --yes to go ahead.");
            }
            Self::Ask if term::confirm(question)? => return Ok(None),
            Self::Ask => (Ending::Declined, "Nothing was changed."),
        };
        output::say(said);
        Ok(Some(ending))
    }
}
