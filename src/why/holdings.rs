//! The copies that one context has held, each from one position in its transcript to another.
//!
//! An edit is recorded after the reply that asked for it, and a script's edit can be recorded many
//! rows later. What counts is what the context held at that reply.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::lifecycle::{CopyKey, Hash};

/// A place in a context's transcript. A later place is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// How often the transcript had been replaced, after which offsets start anew.
    pub replacements: u32,
    pub offset: u64,
}

/// What a copy is a copy of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    /// The instruction file at this path.
    File(String),
    /// The body of the skill with this name.
    Skill(String),
    /// The entry in the listing of the skill with this name.
    SkillEntry(String),
}

/// How the ledger names a copy when it leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CopyName {
    Row(String),
    Key(CopyKey),
}

/// The text of one copy.
#[derive(Clone, Copy, Debug)]
pub struct Sending {
    pub hash: Hash,
    pub cut: bool,
    /// Nothing recorded this launch file, so the hash is only that of the file on disk.
    pub is_assumed: bool,
}

/// When and why a copy left the context.
#[derive(Clone, Debug)]
pub struct Departure {
    pub time: Timestamp,
    pub reason: String,
    pub position: Position,
}

/// One copy's time in the context.
struct CopyStay {
    name: CopyName,
    sending: Sending,
    from: Position,
    departure: Option<Departure>,
}

/// All the stays of one context, the oldest first for each thing that it has held.
#[derive(Default)]
pub struct Holdings {
    stays: BTreeMap<Held, Vec<CopyStay>>,
}

/// What a context had of one thing at one moment.
#[derive(Default)]
pub struct Presence {
    /// The copies in context, the newest first.
    pub copies: Vec<Sending>,
    /// The departure of the copy that left last.
    pub last_gone: Option<Departure>,
}

impl Holdings {
    /// Notes that a copy arrived at this position, unless it is there already.
    pub fn arrive(&mut self, held: Held, name: CopyName, sending: Sending, from: Position) {
        let stays = self.stays.entry(held).or_default();
        if !stays.iter().any(|stay| stay.name == name && stay.departure.is_none()) {
            stays.push(CopyStay { name, sending, from, departure: None });
        }
    }

    /// Notes the departure of the copies of `held` whose names are not among those that `remain`.
    pub fn keep_only(&mut self, held: &Held, remain: &[CopyName], departure: &Departure) {
        for stay in self.stays.get_mut(held).into_iter().flatten() {
            if stay.departure.is_none() && !remain.contains(&stay.name) {
                stay.departure = Some(departure.clone());
            }
        }
    }

    /// Notes the departure of these copies of bundles.
    pub fn remove_bundles(&mut self, keys: &[CopyKey], departure: &Departure) {
        for stay in self.stays.values_mut().flatten() {
            let is_named = matches!(&stay.name, CopyName::Key(key) if keys.contains(key));
            if is_named && stay.departure.is_none() {
                stay.departure = Some(departure.clone());
            }
        }
    }

    /// Everything that the context has ever held.
    pub fn all(&self) -> impl Iterator<Item = &Held> {
        self.stays.keys()
    }

    /// Every text that the context has ever held of this thing.
    pub fn sendings(&self, held: &Held) -> impl Iterator<Item = Sending> {
        self.stays.get(held).into_iter().flatten().map(|stay| stay.sending)
    }

    /// What the context had of this thing when the reply at this position was asked for.
    pub fn at(&self, held: &Held, position: Position) -> Presence {
        let mut presence = Presence::default();
        let stays = self.stays.get(held).into_iter().flatten();
        for stay in stays.rev().filter(|stay| stay.from <= position) {
            match &stay.departure {
                Some(departure) if departure.position <= position => {
                    let latest = presence.last_gone.as_ref().map(|latest| latest.position);
                    if latest < Some(departure.position) {
                        presence.last_gone = Some(departure.clone());
                    }
                }
                _ => presence.copies.push(stay.sending),
            }
        }
        presence
    }
}
