//! The messages of one process's latest request, as far as they hold injected text.

use serde::{Deserialize, Serialize};

use crate::client::transcript::Record;
use crate::lifecycle::Hash;

/// A record's base is nearly always the record before it, and never far back.
const RECENT_RECORDS: usize = 4;

/// The messages of a recorded request, on which the next record can build.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Branch {
    /// The latest records whose messages are a start of this branch's, the newest last.
    records: Vec<u64>,
    pub shape: u64,
    /// The number of all its messages.
    length: u64,
    held: Vec<HeldMessage>,
    /// The position of the first message that may hold something which we could not read.
    doubtful_from: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct HeldMessage {
    position: u64,
    key: Hash,
    /// The digest of this message and all before it.
    digest: Hash,
}

impl Branch {
    /// A branch whose first messages are not known.
    pub fn with_unknown_start(length: u64) -> Self {
        Self { length, doubtful_from: Some(0), ..Self::default() }
    }

    /// Whether this record is the branch's latest.
    pub fn is_at(&self, record: u64) -> bool {
        self.records.last() == Some(&record)
    }

    /// Whether this record's messages are known to be a start of the branch's.
    pub fn has_passed(&self, record: u64) -> bool {
        self.records.contains(&record)
    }

    /// Keeps what a record keeps of its base. Its tail follows through [`Self::push`].
    pub fn begin(&mut self, record: &Record) {
        if record.keep < self.length {
            self.records.clear();
            self.held.truncate(self.held.partition_point(|message| message.position < record.keep));
        }
        self.doubtful_from.take_if(|position| *position >= record.keep);
        if record.keep > self.length {
            self.doubt();
        }
        if self.records.len() == RECENT_RECORDS {
            self.records.remove(0);
        }
        self.records.push(record.id);
        self.shape = record.shape;
        self.length = record.keep;
    }

    /// The place of the next message: its position, and the digest of the messages before it.
    pub fn next_place(&self) -> (u64, u64) {
        (self.length, self.digest())
    }

    /// Adds a message. It has a digest if it holds injected text.
    pub fn push(&mut self, key: u64, digest: Option<u64>) {
        if let Some(digest) = digest {
            let digest = Hash(self.digest().wrapping_add(digest));
            self.held.push(HeldMessage { position: self.length, key: Hash(key), digest });
        }
        self.length = self.length.saturating_add(1);
    }

    /// The next message may hold something that we could not read.
    pub fn doubt(&mut self) {
        self.doubtful_from.get_or_insert(self.length);
    }

    /// Whether every message of the branch could be read.
    pub fn is_whole(&self) -> bool {
        self.doubtful_from.is_none()
    }

    /// The number by which the branch's injected texts are compared with the state.
    pub fn digest(&self) -> u64 {
        self.held.last().map_or(0, |message| message.digest.0)
    }

    /// The keys of the messages that hold injected text, in order.
    pub fn messages(&self) -> impl Iterator<Item = u64> {
        self.held.iter().map(|message| message.key.0)
    }
}
