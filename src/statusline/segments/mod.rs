//! What the line can say. Each segment is a pure function of the context: no data, no segment.

mod configured;
mod instructions;
mod session;

use serde::Deserialize;

use super::context::Context;
use super::layout::Segment;
use super::options::Part;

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
    Dropped,
    Blind,
    Changed,
    Twice,
    Cut,
    Rebilled,
    Health,
}

pub const SESSION_ROW: &[Name] =
    &[Name::Model, Name::Project, Name::Context, Name::Session, Name::Limit];

pub const INSTRUCTIONS_ROW: &[Name] = &[
    Name::ClaudeMd,
    Name::Rules,
    Name::Mcps,
    Name::Hooks,
    Name::Tokens,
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
    pub fn needs_counts(self) -> bool {
        matches!(self, Self::Hud | Self::Mcps | Self::Hooks)
    }

    pub fn needs_ledger(self) -> bool {
        INSTRUCTIONS_ROW.contains(&self) && !self.needs_counts()
    }

    pub fn render(self, context: &Context) -> Option<Segment> {
        let segment = match self {
            Self::Model => session::model(context),
            Self::Project => session::project(context),
            Self::Context => session::fullness(context),
            Self::Session => session::cost(context),
            Self::Limit => session::limit("5h", context.input.five_hour_percent?),
            Self::WeekLimit => session::limit("7d", context.input.seven_day_percent?),
            Self::Hud => configured::hud(context.counts?),
            Self::Mcps => configured::count(context.counts?.mcps, "MCPs"),
            Self::Hooks => configured::count(context.counts?.hooks, "hooks"),
            Self::ClaudeMd => instructions::claude_md(context),
            Self::Rules => instructions::rules(context),
            Self::Tokens => instructions::tokens(context),
            Self::Dropped => instructions::dropped(context),
            Self::Blind => instructions::blind(context),
            Self::Changed => instructions::changed(context),
            Self::Twice => instructions::twice(context),
            Self::Cut => instructions::cut(context),
            Self::Rebilled => instructions::rebilled(context),
            Self::Health => instructions::health(context),
        }?;
        let part = segment.part.unwrap_or(Part::Segment(self));
        Some(segment.colored_as(part))
    }
}
