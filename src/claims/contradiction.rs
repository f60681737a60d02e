//! What the checks report.

use std::ops::Range;

/// The kinds of thing that a text can be wrong about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// A file or folder, in the text or in a drawn tree.
    Path,
    /// A function or type.
    Symbol,
    /// A script or target of a runner such as npm or make.
    Command,
    Version,
}

/// A claim that the repository contradicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    pub claim: Claim,
    /// The number of its line, from 1.
    pub line: usize,
    /// The bytes of the text that are wrong, and that a replacement takes the place of.
    pub span: Range<usize>,
    /// The claim as a message quotes it: `src/gone.ts`, `npm run lint`, `React 17`.
    pub subject: String,
    /// What the repository says. It continues the subject: "does not exist".
    pub evidence: String,
    pub replacement: Option<Replacement>,
    pub certainty: Certainty,
}

/// How sure it is that the text is wrong, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Claims like this one are often right although the repository lacks what they name.
    Doubtful,
    /// The repository lacks it, and the text seems to speak of this repository.
    Likely,
    /// The text links to it or runs it, which it would not do with an example, or the repository
    /// has nearly the same path.
    Direct,
    /// The repository had it and has lost it.
    Proven,
}

impl Certainty {
    /// The certainty of a claim about something that git may have seen removed.
    pub(super) fn of(was_there: bool, may_be_right: bool) -> Self {
        match (was_there, may_be_right) {
            (true, _) => Self::Proven,
            (false, true) => Self::Doubtful,
            (false, false) => Self::Likely,
        }
    }
}

/// What the text should say instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub text: String,
    /// Whether git or a manifest says so. Otherwise it is a likeness, for a person to confirm.
    pub certain: bool,
}
