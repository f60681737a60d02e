//! What the line can say. Each segment is a pure function of the context: no data, no segment.

mod configured;
mod instructions;
mod session;
mod warnings;

use super::context::LineInputs;
use super::layout::Segment;
use super::names::Name;
use super::options::ColouredPart;

impl Name {
    /// This segment as it is now, or `None` if it has nothing to say.
    pub fn render(self, context: &LineInputs) -> Option<Segment> {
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
            Self::Skills => instructions::skills(context),
            Self::Injected => instructions::injected(context),
            Self::Dropped => warnings::dropped(context),
            Self::Blind => warnings::blind(context),
            Self::Changed => warnings::changed(context),
            Self::Twice => warnings::twice(context),
            Self::Cut => warnings::cut(context),
            Self::Rebilled => warnings::rebilled(context),
            Self::Health => warnings::health(context),
        }?;
        let part = segment.part.unwrap_or(ColouredPart::Segment(self));
        Some(segment.colored_as(part))
    }
}
