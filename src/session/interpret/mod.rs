//! Turns a transcript's facts into observations: real paths, tokens, owners, reasons and triggers.

mod hidden;
mod measure;
mod owner;
mod results;

use std::fs::File;

use jiff::Timestamp;

use super::budget::{Budget, Stop};
use super::edits::BlindEditDetector;
use super::paths::real;
use super::records::Measured;
use super::store::Session;
use crate::client::transcript::{Arrival, Fact, FactPosition, Injected, Request, Span};
use crate::lifecycle::{Event, Observation, Origin, Verification, Witness, reason};
use crate::sys::clock;
use measure::Scales;
pub use measure::hash_of_part;

/// Lives for one read, and remembers what is slow to find out.
pub(super) struct Interpreter<'f> {
    transcript: &'f File,
    budget: Budget,
    now: Timestamp,
    scales: Scales,
    detector: BlindEditDetector,
}

impl<'f> Interpreter<'f> {
    /// Prepares to interpret the rows of this transcript within a budget.
    pub fn new(transcript: &'f File, budget: Budget) -> Self {
        let scales = Scales::new(budget.tokenizer);
        Self {
            transcript,
            budget,
            now: clock::now(),
            scales,
            detector: BlindEditDetector::default(),
        }
    }

    /// Takes the facts of one row.
    pub fn take(
        &mut self,
        session: &mut Session,
        place: FactPosition,
        facts: impl Iterator<Item = Fact>,
    ) -> Result<(), Stop> {
        let FactPosition { row, span, time } = place;
        let time = time.unwrap_or(self.now);
        let origin =
            Origin { source: Witness::Transcript, time, row: Some(row), offset: Some(span.offset) };
        for fact in facts {
            if let Some(observation) = self.interpret(session, fact, span, &origin)? {
                session.observe(observation, &origin);
            }
        }
        Ok(())
    }

    /// Notes a fact in the cursor, and gives what the lifecycle is to make of it.
    fn interpret(
        &mut self,
        session: &mut Session,
        fact: Fact,
        span: Span,
        origin: &Origin,
    ) -> Result<Option<Observation>, Stop> {
        let is_read_again = session.now.lifecycle.has_read_past(span.offset);
        let cursor = &mut session.now.cursor;
        Ok(Some(match fact {
            Fact::Client(version) => Observation::Client(version),
            Fact::Relocated(folder) => {
                Observation::Location { project: Some(real(&folder)), transcript: None }
            }
            Fact::Prompt => {
                cursor.carry_over.begin_request();
                Observation::Prompt
            }
            Fact::Request { request, record } => {
                cursor.carry_over.begin_request();
                let verification = self.check_record(session, &request, record, origin)?;
                Observation::Request { request, verification }
            }
            Fact::LateUsage(request) => Observation::LateUsage(request),
            Fact::TurnEnd => Observation::TurnEnd,
            Fact::Called(name) => Observation::Call(name),
            Fact::Cleared(calls) => Observation::Cleared(cursor.carry_over.rows_of_results(&calls)),
            Fact::Compaction { trigger, kept } => {
                cursor.carry_over.start_afresh();
                cursor.catalog.compact(span.offset);
                Observation::Compaction { trigger, kept }
            }
            Fact::Rewind { to, from } => {
                cursor.carry_over.start_afresh();
                if is_read_again {
                    return Ok(None);
                }
                let mut context = session.context_at(to);
                let mut new_branch = session.state().context();
                new_branch.retain(|sent| sent >= from);
                context.files.append(&mut new_branch.files);
                context.items.append(&mut new_branch.items);
                Observation::Rewind(context)
            }
            Fact::Forked(_) if is_read_again => return Ok(None),
            Fact::Forked(row) => {
                let mut context = session.context_of_parent(&row, self.budget)?;
                // The parent's request has just put all of it in the cache.
                for (_, copy) in &mut context.files {
                    copy.cached_within.get_or_insert(1);
                }
                Observation::Fork(context)
            }
            Fact::Recorded(row) => {
                cursor.catalog.note(row, span);
                return Ok(None);
            }
            Fact::Unreadable => {
                cursor.catalog.note_gap();
                return Ok(None);
            }
            Fact::Call(call) => {
                if let Some(path) = call.path() {
                    cursor.carry_over.note_touch(path);
                }
                return Ok(None);
            }
            Fact::Injected(injected) => {
                self.inject(session, *injected, origin)?;
                return Ok(None);
            }
            Fact::Ran(ran) => {
                self.take_result(session, &ran, span, origin)?;
                return Ok(None);
            }
        }))
    }

    /// Makes the state equal to the record of a request. `None` if it has no usable one.
    fn check_record(
        &mut self,
        session: &mut Session,
        request: &Request,
        record: Option<u64>,
        origin: &Origin,
    ) -> Result<Option<Verification>, Stop> {
        let offset = origin.offset.unwrap_or(0);
        session.now.cursor.catalog.begin_reply(offset);
        let Some(id) = record else { return Ok(None) };
        // Measuring a text borrows the whole session, so the catalog is taken out of it meanwhile.
        let mut catalog = std::mem::take(&mut session.now.cursor.catalog);
        let is_read_again = session.now.lifecycle.has_read_past(offset);
        let expected = if is_read_again { None } else { Some(session.state().digest()) };
        let cache_end = request.meter.map_or(0, |meter| meter.cache_end);
        let mut measure = |injected| self.scales.measure(session, injected);
        let verdict = catalog.check(id, expected, cache_end, self.transcript, &mut measure)?;
        session.now.cursor.catalog = catalog;
        let Some(verdict) = verdict else { return Ok(None) };
        if let Some(carried) = verdict.difference {
            session.observe(Observation::Record(carried), origin);
        }
        Ok(Some(Verification { sent_before: verdict.sent_before }))
    }

    /// Whether the text is a file that came before, under another name that a link gives its folder.
    fn is_second_name(&mut self, session: &mut Session, injected: &Injected) -> bool {
        let (Arrival::OnDemand | Arrival::Restored, [file]) =
            (injected.arrival, &injected.files[..])
        else {
            return false;
        };
        let Some((folder, name)) = file.path.rsplit_once(['/', '\\']) else { return false };
        let in_real_folder = format!("{}/{name}", self.scales.real(session, folder));
        session.now.cursor.carry_over.note_load(&file.path, &in_real_folder)
    }

    fn inject(
        &mut self,
        session: &mut Session,
        mut injected: Injected,
        origin: &Origin,
    ) -> Result<(), Stop> {
        if let Some(folder) = injected.skill_folder.take() {
            session.now.cursor.carry_over.note_skill_folder(folder);
        }
        let (arrival, is_message) = (injected.arrival, injected.is_message);
        let is_second_name = self.is_second_name(session, &injected);
        let wire = injected.wire.clone();
        let known = wire.first().and_then(|text| session.now.cursor.catalog.bundles_of(text.key));
        let measured = match known {
            Some(known) if known.is_listed_in(session.state()) => known,
            _ => self.scales.measure(session, injected)?,
        };
        session.now.cursor.catalog.announce(
            &wire,
            &measured,
            is_message,
            origin.offset.unwrap_or(0),
        );
        let Measured { mut loads, bundles, .. } = measured;
        // The clients that write no records send the whole file under each name.
        if is_second_name && session.now.cursor.catalog.has_records() {
            // The row has the whole file, but the request will have a line that points to the first.
            let state = session.state();
            loads.retain(|load| {
                let copies = state.file(&load.path).map_or(&[][..], |file| &file.copies);
                copies.iter().all(|copy| copy.is_leaving || copy.hash != load.hash)
            });
        }
        if arrival == Arrival::OnDemand {
            for load in &mut loads {
                let carry_over = &session.now.cursor.carry_over;
                load.trigger = carry_over.trigger_of(&load.path);
                if let Some(edit) = carry_over.edit_shown_blind(load, session.state()) {
                    session.observe(Observation::Plain(Event::BlindEdit(edit)), origin);
                }
            }
        }
        if arrival == Arrival::Launch {
            session.observe(Observation::Launch(loads), origin);
        } else {
            loads.into_iter().for_each(|load| session.observe(Observation::Load(load), origin));
        }
        let reason = (arrival == Arrival::Restored).then_some(reason::RESTORE);
        session.observe(Observation::Bundles { bundles, reason }, origin);
        Ok(())
    }
}
