//! Files that somebody could expect to load, and why they do not, or not as meant.

use std::path::{Path, PathBuf};

use super::frontmatter::Unscoped;
use super::globs;
use super::imports::{MAX_HOPS, Site};
use super::near_miss::Miss;
use crate::ui::term::nearby_path;

/// A near miss: a file that does not load, or not as its writer meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Skipped {
    pub path: PathBuf,
    pub cause: SkipCause,
    /// The `@` line that names it.
    pub importer: Option<Site>,
}

/// Why a file is a near miss.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SkipCause {
    /// This pattern of `claudeMdExcludes` matches it.
    Excluded(String),
    /// A `Read` rule of `permissions.deny` covers it, or the touched path.
    Denied,
    /// An import names a folder.
    Folder,
    /// It is a scoped rule, and no touched path matches its `globs` from `base`.
    NoGlobMatches {
        base: PathBuf,
        globs: Vec<String>,
    },
    Missing,
    DanglingLink,
    Unreadable(String),
    /// Nothing is left once frontmatter and comments are gone.
    Empty,
    /// More imports lead to it than the client follows.
    TooDeep,
    /// It is imported, and the client does not take its extension for text.
    FileType,
    /// The `@` word is not an import, though the file exists.
    NotAnImport(Miss),
    /// It is outside the working directory, and the user has not approved such imports.
    NeedsApproval,
    /// It is outside the working directory and reached on demand, where approval does not count.
    ExternalOnDemand,
    /// It is in a folder beside the working directory, or elsewhere outside it.
    OutsideWorkingDir,
    /// It is in the main checkout, and the client runs in a worktree, which has its own copy.
    MainWorktree,
    /// It is at the top of a worktree in `.claude/worktrees`, and is touched from outside that.
    WorktreeTop,
    /// A nested `AGENTS.md` comes only with a Read that succeeds.
    NothingToRead,
    /// It is an `AGENTS.md` that yields to this `CLAUDE.md`.
    Shadowed(PathBuf),
    /// It is an `AGENTS.md` with the text of this file, which loads.
    SameText(PathBuf),
    /// This setting or variable turns it off.
    SwitchedOff(&'static str),
    /// It is in an added folder, and this variable is not set.
    NotSwitchedOn(&'static str),
    /// The client looks for this name or ending.
    WrongName(&'static str),
    /// It does load, and always, though it is a rule that looks scoped.
    LoadsAlways(Unscoped),
    /// It does load, but only this many of its lines.
    CutShort {
        kept: usize,
        of: usize,
    },
    /// It does load, but as noise: the client reads every file as UTF-8.
    Utf16,
}

impl SkipCause {
    /// Whether the file is in context all the same.
    pub fn still_loads(&self) -> bool {
        matches!(self, Self::LoadsAlways(_) | Self::CutShort { .. } | Self::Utf16)
    }

    /// A stable name for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Excluded(_) => "excluded",
            Self::Denied => "denied",
            Self::Folder => "folder",
            Self::NoGlobMatches { .. } => "no_glob_matches",
            Self::Missing => "missing",
            Self::DanglingLink => "dangling_link",
            Self::Unreadable(_) => "unreadable",
            Self::Empty => "empty",
            Self::TooDeep => "too_deep",
            Self::FileType => "file_type",
            Self::NotAnImport(_) => "not_an_import",
            Self::NeedsApproval => "needs_approval",
            Self::ExternalOnDemand => "external_on_demand",
            Self::OutsideWorkingDir => "outside_working_directory",
            Self::MainWorktree | Self::WorktreeTop => "worktree",
            Self::NothingToRead => "nothing_to_read",
            Self::Shadowed(_) => "shadowed",
            Self::SameText(_) => "same_text",
            Self::SwitchedOff(_) | Self::NotSwitchedOn(_) => "switched_off",
            Self::WrongName(_) => "wrong_name",
            Self::LoadsAlways(_) => "loads_always",
            Self::CutShort { .. } => "cut_short",
            Self::Utf16 => "utf16",
        }
    }

    /// The cause in words, with paths given from `cwd`.
    pub fn describe(&self, cwd: &Path) -> String {
        const OUTSIDE: &str = "outside the working directory";
        match self {
            Self::Excluded(pattern) => format!("excluded by `{pattern}` in claudeMdExcludes"),
            Self::NoGlobMatches { base, globs } => describe_globs(base, globs, cwd),
            Self::Denied => "a Read rule in permissions.deny covers it".into(),
            Self::Folder => "a folder, and only files load".into(),
            Self::Missing => "the imported file is missing".into(),
            Self::DanglingLink => "a link whose target is missing".into(),
            Self::Unreadable(error) => format!("cannot be read: {error}"),
            Self::Empty => "empty, once frontmatter and comments are removed".into(),
            Self::TooDeep => format!("import too deep: the client follows {MAX_HOPS} hops"),
            Self::FileType => "the client does not import files with this extension".into(),
            Self::NotAnImport(miss) => format!("not read as an import: {miss}"),
            Self::NeedsApproval => format!("{OUTSIDE}, so it waits for your approval"),
            Self::ExternalOnDemand => {
                format!("{OUTSIDE}, which loading on demand never leaves, even with approval")
            }
            Self::OutsideWorkingDir => {
                format!("the touched path is in a sibling or elsewhere {OUTSIDE}")
            }
            Self::MainWorktree => "in the main checkout, and this is a worktree of it".into(),
            Self::WorktreeTop => "at the top of a worktree, where the project's own apply".into(),
            Self::NothingToRead => "an AGENTS.md loads only when a file that exists is read".into(),
            Self::Shadowed(by) => {
                format!(
                    "shadowed by {}; import it from a CLAUDE.md to load it",
                    nearby_path(by, cwd)
                )
            }
            Self::SameText(other) => format!("has the same text as {}", nearby_path(other, cwd)),
            Self::SwitchedOff(by) => format!("switched off by {by}"),
            Self::NotSwitchedOn(variable) => format!("an added folder needs {variable}=1"),
            Self::WrongName(wanted) => format!("the client reads only `{wanted}` here"),
            Self::LoadsAlways(why) => format!("always loads, whatever its frontmatter: {why}"),
            Self::CutShort { kept, of } => format!("cut short: {kept} of its {of} lines load"),
            Self::Utf16 => "saved as UTF-16, so it arrives garbled; save it as UTF-8".into(),
        }
    }
}

/// Says that a file waits for these globs, and points out a likely mistake in them.
pub(super) fn describe_globs(base: &Path, globs: &[String], cwd: &Path) -> String {
    const SHOWN: usize = 3;
    let shown = globs[..globs.len().min(SHOWN)].join("`, `");
    let mut words = format!("waits for a path that matches its glob `{shown}`");
    if globs.len() > SHOWN {
        words += &format!(" or {} more", globs.len() - SHOWN);
    }
    if base != cwd {
        words += &format!(" from {}/", nearby_path(base, cwd));
    }
    if let Some(pitfall) = globs.iter().find_map(|glob| globs::pitfall(glob)) {
        words += &format!("; {pitfall}");
    }
    words
}
