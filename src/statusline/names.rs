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

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Ok(match name.as_str() {
            "model" => Self::Model,
            "project" => Self::Project,
            "context" => Self::Context,
            "session" => Self::Session,
            "limit" => Self::Limit,
            "week_limit" => Self::WeekLimit,
            "hud" => Self::Hud,
            "mcps" => Self::Mcps,
            "hooks" => Self::Hooks,
            "claude_md" => Self::ClaudeMd,
            "rules" => Self::Rules,
            "tokens" => Self::Tokens,
            "skills" => Self::Skills,
            "injected" => Self::Injected,
            "dropped" => Self::Dropped,
            "blind" => Self::Blind,
            "changed" => Self::Changed,
            "twice" => Self::Twice,
            "cut" => Self::Cut,
            "rebilled" => Self::Rebilled,
            "health" => Self::Health,
            _ => return Err(format!("`{name}` is not a segment")),
        })
    }
}

impl Name {
    /// Whether the segment shows what the settings configure.
    pub fn needs_counts(self) -> bool {
        matches!(self, Self::Hud | Self::Mcps | Self::Hooks)
    }

    /// Whether the segment shows what the session's ledger holds.
    pub fn needs_ledger(self) -> bool {
        self == Self::Injected || (INSTRUCTIONS_ROW.contains(&self) && !self.needs_counts())
    }
}
