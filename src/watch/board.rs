//! All that is shown of a session, worked out once for each change and not for each frame.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::timeline::Timeline;
use crate::cost::prices::Prices;
use crate::session::find::Target;
use crate::session::{Health, Recording};
use crate::ui::term::{plural, printable, short_path};
use crate::view::narrate::{EventLine, Narrator};
use crate::view::{Overview, Snapshot, Subagent};

/// `tail` has the earlier ones.
const EVENTS_KEPT: usize = 1000;

pub struct Board {
    pub id: String,
    pub transcript: Option<PathBuf>,
    pub view: Snapshot,
    /// The most recently active first.
    pub subagents: Vec<Subagent>,
    pub timeline: Timeline,
    /// Each with its time of day, the latest first.
    pub events: VecDeque<(String, EventLine)>,
    /// Without a transcript no request is seen, so there is no cost to show.
    pub has_bills: bool,
    /// Why the figures may fall short.
    pub caveat: Option<String>,
}

impl Board {
    pub fn new(recording: Recording, prices: &Prices, zone: &TimeZone) -> anyhow::Result<Self> {
        let narrator = Narrator::new(prices);
        let mut events = VecDeque::new();
        let mut timeline = Timeline::default();
        let mut last_active = HashMap::new();
        let open_bill = recording.open_bill.clone();
        let overview = Overview::of(recording, prices, |entry, moment, history| {
            timeline.advance(entry, moment, &history.main.state);
            if let Some(agent) = &entry.agent {
                last_active.insert(agent.clone(), entry.time);
            }
            if open_bill.as_ref() != Some(entry)
                && let Some(line) = narrator.tell(entry, moment, history)
            {
                events.truncate(EVENTS_KEPT - 1);
                events.push_front((
                    zone.to_datetime(entry.time).strftime("%H:%M:%S").to_string(),
                    line,
                ));
            }
        })?;
        let has_bills = overview.source() != "hooks";
        let caveat = caveat(&overview);
        let transcript = overview.state().location.transcript.as_ref().map(PathBuf::from);
        let Overview { recording, view, mut subagents, .. } = overview;
        subagents.sort_by_key(|subagent| std::cmp::Reverse(last_active.get(&subagent.id).copied()));
        Ok(Self {
            id: recording.id,
            transcript,
            view,
            subagents,
            timeline,
            events,
            has_bills,
            caveat,
        })
    }
}

fn caveat(overview: &Overview) -> Option<String> {
    let Overview { recording, view, .. } = overview;
    if let Health::NotRecording(why) = &recording.health {
        Some(format!("not recording: {why}"))
    } else if overview.source() == "hooks" && view.turns > 0 {
        Some("from hooks alone".to_owned())
    } else if recording.unreadable_rows > 0 {
        Some(plural(recording.unreadable_rows as usize, "unreadable row"))
    } else {
        view.unpriced_models.first().map(|model| format!("no price for {}", printable(model)))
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
