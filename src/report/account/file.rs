//! One instruction file's figures in one session.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::lifecycle::{LoadKind, Usage};
use crate::report::rows::EventCounts;
use crate::report::timeline::Lane;

/// What one session adds to a file's row.
#[derive(Default)]
pub struct FileAccount {
    pub counts: EventCounts,
    pub lane: Lane,
    /// What the main conversation was billed for it, by day.
    pub main: BTreeMap<Date, Usage>,
    pub subagents: BTreeMap<Date, Usage>,
    /// The time of the earliest load that counts and that the transcript shows.
    pub(super) first_load: Option<Timestamp>,
    /// A load is counted once the next comes or the session ends. Until then a later witness can
    /// withdraw it, or confirm it with a row that a fork shares with its parent.
    pub(super) open_load: Option<OpenLoad>,
    /// The turns that began with the file dropped, which stand in if there is no transcript.
    pub(super) turns_begun_dropped: u64,
    last_turn_dropped: Option<u64>,
}

/// A load that has not been counted yet.
pub(super) struct OpenLoad {
    pub kind: LoadKind,
    pub time: Timestamp,
    /// It is in the period, and was not inherited.
    pub counts: bool,
    /// Its place on the timeline, if the transcript has shown it.
    pub place: Option<u64>,
}

impl FileAccount {
    /// Counts the open load, which nothing can change any more.
    pub(super) fn close_load(&mut self) {
        let Some(load) = self.open_load.take() else { return };
        self.lane.loads.extend(load.place);
        if !load.counts {
            return;
        }
        self.counts.loads += 1;
        self.counts.rebills += u64::from(load.kind != LoadKind::First);
        self.counts.reloads += u64::from(load.kind == LoadKind::Reload);
        if load.place.is_some() {
            self.first_load.get_or_insert(load.time);
        }
    }

    /// Counts this turn as dropped, once, if the file was carried before but not up to `place`.
    pub(super) fn count_if_dropped(&mut self, turn: u64, place: u64) {
        let is_dropped = self.lane.carried.last().is_some_and(|run| run.end < place);
        if is_dropped && self.last_turn_dropped != Some(turn) {
            self.last_turn_dropped = Some(turn);
            self.counts.turns_dropped += 1;
        }
    }
}
