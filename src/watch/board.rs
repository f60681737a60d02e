//! All that is shown of a session, worked out once for each change and not for each frame.

use std::collections::VecDeque;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::timeline::Timeline;
use crate::cost::prices::Prices;
use crate::lifecycle::Event;
use crate::session::find::Target;
use crate::session::narrate::{Narrator, Told};
use crate::session::{Details, Health, Subagent, View};
use crate::ui::term::{plural, printable, short_path};

/// `tail` has the earlier ones.
const EVENTS_KEPT: usize = 1000;

pub struct Board {
    pub id: String,
    pub view: View,
    /// The most recently active first.
    pub subagents: Vec<Subagent>,
    pub timeline: Timeline,
    /// Each with its time of day, the latest first.
    pub events: VecDeque<(String, Told)>,
    /// Without a transcript no request is seen, so there is no cost to show.
    pub has_bills: bool,
    /// Why the figures may fall short.
    pub caveat: Option<String>,
}

impl Board {
    pub fn new(details: Details, prices: &Prices, zone: &TimeZone) -> Self {
        let (mut narrator, mut events) = (Narrator::new(prices), VecDeque::new());
        for event in &details.events {
            if let Some(told) = narrator.tell(event) {
                events.truncate(EVENTS_KEPT - 1);
                let time = zone.to_datetime(event.time).strftime("%H:%M:%S");
                events.push_front((time.to_string(), told));
            }
        }
        let has_bills = details.state.read_through.is_some();
        let caveat = caveat(&details);
        let Details { id, view, mut subagents, events: all, .. } = details;
        subagents.sort_by_cached_key(|subagent| {
            let is_its = |event: &Event| event.agent.as_ref() == Some(&subagent.id);
            std::cmp::Reverse(all.iter().rposition(is_its))
        });
        Self { id, view, subagents, timeline: Timeline::of(&all), events, has_bills, caveat }
    }
}

fn caveat(details: &Details) -> Option<String> {
    let unpriced = details.view.unpriced_models.first();
    if let Health::NotRecording(why) = &details.health {
        Some(format!("not recording: {why}"))
    } else if details.state.read_through.is_none() && details.view.turns > 0 {
        Some("from hooks alone".to_owned())
    } else if details.unreadable_rows > 0 {
        Some(plural(details.unreadable_rows as usize, "unreadable row"))
    } else {
        unpriced.map(|model| format!("no price for {}", printable(model)))
    }
}

/// A session that the user can switch to.
pub struct Choice {
    pub target: Target,
    pub active: String,
    pub folder: String,
}

impl Choice {
    pub fn new(target: Target, zone: &TimeZone) -> Self {
        let active = zone.to_datetime(Timestamp::try_from(target.active).unwrap_or_default());
        let folder = target.project().map(|folder| short_path(&folder, Path::new("")));
        let active = active.strftime("%Y-%m-%d %H:%M").to_string();
        Self { target, active, folder: folder.unwrap_or_default() }
    }
}
