//! The names of the segments, as the configuration and `--segments` spell them.

use serde::Deserialize;

/// One part of the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Name {
    Model,
    Project,
    Context,
    Session,
    Limit,
    WeekLimit,
    Hud,
    Mcps,
    Hooks,
    ClaudeMd,
    Rules,
    Tokens,
    Skills,
    Injected,
    Dropped,
    Blind,
    Changed,
    Twice,
    Cut,
    Rebilled,
    Health,
}

/// How each segment is spelled.
const SPELLINGS: &[(&str, Name)] = &[
    ("model", Name::Model),
    ("project", Name::Project),
    ("context", Name::Context),
    ("session", Name::Session),
    ("limit", Name::Limit),
    ("week_limit", Name::WeekLimit),
    ("hud", Name::Hud),
    ("mcps", Name::Mcps),
    ("hooks", Name::Hooks),
    ("claude_md", Name::ClaudeMd),
    ("rules", Name::Rules),
    ("tokens", Name::Tokens),
    ("skills", Name::Skills),
    ("injected", Name::Injected),
    ("dropped", Name::Dropped),
    ("blind", Name::Blind),
    ("changed", Name::Changed),
    ("twice", Name::Twice),
    ("cut", Name::Cut),
    ("rebilled", Name::Rebilled),
    ("health", Name::Health),
];

/// The first row of the default line. A wrapped statusline takes its place.
pub const SESSION_ROW: &[Name] =
    &[Name::Model, Name::Project, Name::Context, Name::Session, Name::Limit];

/// The second row of the default line.
pub const INSTRUCTIONS_ROW: &[Name] = &[
    Name::ClaudeMd,
    Name::Rules,
    Name::Mcps,
    Name::Hooks,
    Name::Tokens,
    Name::Skills,
    Name::Dropped,
    Name::Blind,
    Name::Cut,
    Name::Changed,
    Name::Twice,
    Name::Rebilled,
    Name::Health,
];

/// The names of all segments, for the help.
pub fn segment_names() -> Vec<&'static str> {
    SPELLINGS.iter().map(|(spelling, _)| *spelling).collect()
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let known = SPELLINGS.iter().find(|(spelling, _)| *spelling == name);
        known.map(|(_, known)| *known).ok_or_else(|| format!("`{name}` is not a segment"))
    }
}

impl Name {
    /// Whether the segment shows what the settings configure.
    pub fn needs_counts(self) -> bool {
        matches!(self, Self::Hud | Self::Mcps | Self::Hooks)
    }

    /// Whether the segment shows what the session's ledger holds.
    pub fn needs_ledger(self) -> bool {
        let is_from_the_client = SESSION_ROW.contains(&self) || self == Self::WeekLimit;
        !is_from_the_client && !self.needs_counts()
    }
}
