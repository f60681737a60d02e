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
    /// Whether claims like this one are often right although the repository lacks what they name.
    pub doubtful: bool,
}

/// What the text should say instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub text: String,
    /// Whether git or a manifest says so. Otherwise it is a likeness, for a person to confirm.
    pub certain: bool,
}
