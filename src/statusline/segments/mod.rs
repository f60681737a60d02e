//! What the line can say. Each segment is a pure function of the context: no data, no segment.

mod configured;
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
}

pub const SESSION_ROW: &[Name] =
    &[Name::Model, Name::Project, Name::Context, Name::Session, Name::Limit];

pub const INSTRUCTIONS_ROW: &[Name] = &[Name::Mcps, Name::Hooks];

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
            _ => return Err(format!("`{name}` is not a segment")),
        })
    }
}

impl Name {
    pub fn needs_counts(self) -> bool {
        matches!(self, Self::Hud | Self::Mcps | Self::Hooks)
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
        }?;
        let part = segment.part.unwrap_or(Part::Segment(self));
        Some(segment.colored_as(part))
    }
}
