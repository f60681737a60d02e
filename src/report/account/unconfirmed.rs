//! What the transcript does not show: all of a session that has none, and on older clients the
//! launch files.

use jiff::civil::Date;

use super::{Account, Rules};
use crate::cost::prices::Prices;
use crate::lifecycle::{Event, Source, Stage, State, What};
use crate::report::figures::Spend;
use crate::session::Details;

impl<'d> Account<'d> {
    /// The loads that the state counts beyond the transcript's.
    pub(super) fn add_unconfirmed_loads(&mut self, details: &'d Details, rules: &Rules) {
        let began_earlier = details
            .events
            .iter()
            .any(|event| event.event == What::Prompted && !rules.covers(event.time));
        for known in details.state.files.iter().filter(|known| known.loads() > 0) {
            let file = self.file(&known.path);
            let all = u64::from(known.loads()).saturating_sub(file.loads);
            let is_announced = |event: &&Event| {
                matches!(event.event, What::Loaded | What::Reloaded | What::Returned)
                    && event.source != Source::Transcript
                    && event.path.as_ref() == Some(&known.path)
                    && rules.covers(event.time)
            };
            let loads = if began_earlier && all > 0 {
                all.min(details.events.iter().filter(is_announced).count() as u64)
            } else {
                all
            };
            let has_the_first = file.loads == 0 && loads == all;
            file.counts.loads += loads;
            file.counts.rebills += loads.saturating_sub(has_the_first.into());
            file.counts.reloads +=
                u64::from(known.reloads()).saturating_sub(file.reloads).min(loads);
        }
    }

    /// The hook that reports a launch file can come after the first bills, which then lack the file.
    pub(super) fn add_late_bills(&mut self, state: &'d State, date: Date, prices: &Prices) {
        let requests = self.requests;
        for known in state.files.iter().filter(|known| known.usage.requests > 0) {
            let file = self.file(&known.path);
            let late = known.usage.requests.saturating_sub(file.billed.requests);
            let carried = file.main.values().fold(0, |sum, own| own.requests.saturating_add(sum));
            let own = late.min(requests.saturating_sub(carried));
            if own > 0 {
                let (all, billed) =
                    (Spend::of(&known.usage, prices), Spend::of(&file.billed, prices));
                let tokens = all.tokens.saturating_sub(billed.tokens) / late * own;
                let part = |usd: f64| (usd - billed.usd.unwrap_or(0.0)) * own as f64 / late as f64;
                file.late = Some((date, Spend { requests: own, tokens, usd: all.usd.map(part) }));
            }
        }
    }

    /// With no transcript there are no requests, and a turn is spent dropped if it begins so.
    pub(super) fn follow_hooks(&mut self, events: &'d [Event], rules: &Rules) {
        let mut state = State::new(None);
        for event in events {
            let is_covered = rules.covers(event.time);
            state.apply(event);
            if let Some(path) = event.path.as_deref().filter(|_| event.event != What::BlindEdit) {
                self.file(path);
            }
            if !is_covered || event.agent.is_some() {
                continue;
            }
            match event.event {
                What::Prompted => {
                    self.turns += 1;
                    for (path, file) in &mut self.files {
                        let stage = state.file(path).map(|known| known.stage());
                        file.counts.turns_dropped += u64::from(stage == Some(Stage::Dropped));
                    }
                }
                What::Compacted => self.compactions += 1,
                What::Loaded | What::Reloaded => {}
                _ => continue,
            }
            self.begin(event.time);
        }
    }
}
