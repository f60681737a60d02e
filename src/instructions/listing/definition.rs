//! A skill, a command or an agent, and what the client lists of it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::client::plugins::Component;
use crate::instructions::loads::Governs;
use crate::instructions::skipped::describe_globs;
use crate::ui::term::nearby_path;

/// Whom to ask for a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    Managed,
    User,
    Project,
    Plugin(String),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Managed => write!(f, "managed"),
            Self::User => write!(f, "user"),
            Self::Project => write!(f, "project"),
            Self::Plugin(name) => write!(f, "plugin:{name}"),
        }
    }
}

/// A file that was meant to define something, whether or not the client lists it.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The client lists a command as a skill.
    pub kind: Component,
    /// The name that the client lists, such as `deploy` or `tools:lint`.
    pub name: String,
    pub owner: Owner,
    /// Its file, with symlinks resolved.
    pub path: PathBuf,
    /// The path by which the client finds it, which differs for a symlink.
    pub found_as: PathBuf,
    /// The files whose touch adds it to the listing.
    pub governs: Governs,
    /// Its line in the listing, or `None` if it is not listed.
    pub entry: Option<String>,
    /// Why it is not listed. Beside an `entry`, why that is not what its writer meant.
    pub obstacle: Option<Obstacle>,
}

impl Definition {
    /// Takes it out of the listing. One that is out already keeps its first obstacle.
    pub(super) fn unlist(&mut self, obstacle: Obstacle) {
        if self.entry.take().is_some() {
            self.obstacle = Some(obstacle);
        }
    }

    /// The entry of a skill that is listed without its description.
    pub(super) fn bare_entry(&self) -> String {
        format!("- {}", self.name)
    }

    /// Whether the client lists it by its name alone.
    pub fn is_name_only(&self) -> bool {
        matches!(self.obstacle, Some(Obstacle::OverBudget { .. } | Obstacle::NameOnly))
    }
}

/// What keeps a definition, or its description, out of the listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A `SKILL.md` lies deeper than `skills/NAME/`.
    TooDeep,
    /// A Markdown file lies directly in `skills/`.
    FlatFile,
    /// The client looks for this name or ending.
    WrongName(&'static str),
    /// A command lies in a folder that has a `SKILL.md`, which stands for the whole folder.
    BesideSkill,
    /// A command or an agent lies below the working directory, where only skills are looked for.
    Nested,
    Unreadable(String),
    /// The client cannot read the frontmatter, for this reason.
    BrokenFrontmatter(String),
    /// The client needs this field of the frontmatter.
    MissingField(&'static str),
    /// An agent's name has a colon, or begins with a dash.
    InvalidName,
    /// This field, setting or variable hides it.
    SwitchedOff(String),
    /// This file has the same name, and comes first.
    Shadowed(PathBuf),
    /// Git ignores the folder of a nested skill.
    IgnoredFolder,
    /// No touched path matches the skill's `paths`, which are these.
    NoGlobMatches(Vec<String>),
    /// It is listed by name alone, since the listing is full at this many characters.
    OverBudget {
        budget: usize,
    },
    /// It is listed by name alone, since `skillOverrides` says so.
    NameOnly,
    /// It is listed with only this many characters of its description.
    CutShort {
        kept: usize,
        of: usize,
    },
}

impl Obstacle {
    /// A stable name for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooDeep => "too_deep",
            Self::FlatFile => "flat_file",
            Self::WrongName(_) => "wrong_name",
            Self::BesideSkill | Self::Shadowed(_) => "shadowed",
            Self::Nested => "nested",
            Self::Unreadable(_) => "unreadable",
            Self::BrokenFrontmatter(_) | Self::MissingField(_) | Self::InvalidName => {
                "broken_frontmatter"
            }
            Self::SwitchedOff(_) | Self::NameOnly => "switched_off",
            Self::IgnoredFolder => "ignored",
            Self::NoGlobMatches(_) => "no_glob_matches",
            Self::OverBudget { .. } => "over_budget",
            Self::CutShort { .. } => "cut_short",
        }
    }

    /// The obstacle in words, with paths given from `cwd`.
    pub fn describe(&self, cwd: &Path) -> String {
        match self {
            Self::TooDeep => "too deep: the client looks only at skills/NAME/SKILL.md".into(),
            Self::FlatFile => "a flat file; move it to skills/NAME/SKILL.md".into(),
            Self::WrongName(wanted) => format!("the client reads only `{wanted}` here"),
            Self::BesideSkill => "shadowed by the SKILL.md in its folder".into(),
            Self::Nested => "the client finds only skills below the working directory".into(),
            Self::Unreadable(error) => format!("cannot be read: {error}"),
            Self::BrokenFrontmatter(why) => format!("broken frontmatter: {why}"),
            Self::MissingField(field) => format!("its frontmatter needs a `{field}`"),
            Self::InvalidName => "the `name` in its frontmatter has a `:` or a leading `-`".into(),
            Self::SwitchedOff(by) => format!("switched off by {by}"),
            Self::Shadowed(by) => format!("shadowed by {}; rename one", nearby_path(by, cwd)),
            Self::IgnoredFolder => "git ignores its folder, so the client does too".into(),
            Self::NoGlobMatches(globs) => describe_globs(cwd, globs, cwd),
            Self::OverBudget { budget } => format!(
                "over the listing's budget of {budget} characters, so only its name is listed; \
                 shorten the descriptions or raise skillListingBudgetFraction"
            ),
            Self::NameOnly => "its description is switched off by skillOverrides".into(),
            Self::CutShort { kept, of } => {
                format!("cut short: {kept} of its description's {of} characters are listed")
            }
        }
    }
}
