//! What a context held at an earlier row, which a far rewind and a forked subagent need.

use super::store::Session;
use crate::lifecycle::{Entry, Event, HeldCopies, State};

/// Between two rows that take copies out or put them back, a context only grows. So the context
/// just before each such row is enough to tell it at any row.
pub(super) struct PastContexts {
    state: State,
    /// The offset of each such row, with the context before it. The offsets rise.
    before: Vec<(u64, HeldCopies)>,
}

impl PastContexts {
    /// Goes through the whole ledger once. After that [`Self::apply`] keeps it current.
    pub fn of(session: &Session) -> Self {
        let mut past =
            Self { state: State::new(session.state().agent.clone()), before: Vec::new() };
        session.for_each_entry(|entry| past.apply(entry));
        past
    }

    /// Takes the next entry, and first keeps the present context if the entry would rearrange it.
    pub fn apply(&mut self, entry: &Entry) {
        if entry.agent != self.state.agent || !entry.is_from_transcript() {
            return;
        }
        let offset = entry.offset.unwrap_or(0);
        if entry.event == Event::Resynced {
            // The offsets so far were another file's.
            self.before.clear();
        } else if rearranges(&entry.event) && self.before.last().is_none_or(|(at, _)| *at < offset)
        {
            self.before.push((offset, self.state.context()));
        }
        self.state.apply(entry);
    }

    /// The context once the row at this offset had been read.
    pub fn at(&self, offset: u64) -> HeldCopies {
        let next = self.before.partition_point(|(at, _)| *at <= offset);
        let mut context = match self.before.get(next) {
            Some((_, context)) => context.clone(),
            None => self.state.context(),
        };
        context.retain(|sent| sent <= offset);
        context
    }
}

fn rearranges(event: &Event) -> bool {
    matches!(
        event,
        Event::Compacted { .. }
            | Event::Rewound
            | Event::Dropped(_)
            | Event::Kept(_)
            | Event::Removed { .. }
            | Event::Withdrawn { copy: Some(_), .. }
    )
}

impl Session {
    /// The context once the row at this offset had been read. Offset 0 is before the first row.
    pub(super) fn context_at(&mut self, offset: u64) -> HeldCopies {
        if offset == 0 {
            return HeldCopies::default();
        }
        if offset >= self.state().position.rearranged_at {
            let mut context = self.state().context();
            context.retain(|sent| sent <= offset);
            return context;
        }
        let past = self.past.take().unwrap_or_else(|| PastContexts::of(self));
        self.past.insert(past).at(offset)
    }
}
