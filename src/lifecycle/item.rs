//! Items: injected text that is not an instruction file, such as a skill, a tool or a hook's output.
//!
//! Items that arrive in one text, such as the 300 entries of a listing, also leave together. The
//! state therefore knows only such *bundles*, and stays small. The ledger lists a bundle's items
//! when it first arrives, and `view::ItemBook` works out each item's figures from that.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::hash::Hash;
use crate::client::item_kind::ItemKind;

/// One item of a bundle, as the ledger lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    /// Whom to ask for a change: `client`, `project`, `plugin:NAME` and so on.
    pub owner: String,
    /// The file that defines it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Tells two hooks of one event apart. Their command lines can hold secrets, so it is a hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Hash>,
    pub tokens: u64,
}

/// The items of one injected text, as far as the state needs to know them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    pub hash: Hash,
    pub tokens: u64,
    /// The tools and the system prompt stand before the messages, and outlast a compaction.
    pub is_header: bool,
    /// The name of the skill whose body this is. The statusline shows those.
    pub skill: Option<String>,
    pub cut: bool,
}

/// Names one copy of a bundle by its row and its number in that row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CopyKey(Hash);

impl CopyKey {
    const NUMBER_BITS: u32 = 16;

    /// The key of the bundle that has this number among those of one row.
    pub fn new(row: &str, number: u16) -> Self {
        Self(Hash(xxh3_64(row.as_bytes()) << Self::NUMBER_BITS | u64::from(number)))
    }

    /// The key of the first copy in the same row.
    pub(super) fn first_in_row(self) -> Self {
        Self(Hash(self.0.0 >> Self::NUMBER_BITS << Self::NUMBER_BITS))
    }
}

/// One copy of a bundle in a context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemCopy {
    pub key: CopyKey,
    /// The offset of the row that brought it.
    pub offset: u64,
    pub bundle: Bundle,
}

/// The fields of an `injected` line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Injection {
    pub key: CopyKey,
    pub hash: Hash,
    pub tokens: u64,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub header: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub cut: bool,
    /// Without a reason, the client sent it in the ordinary course.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// This many requests of the next bill came before it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub after: u64,
    /// The offset of the row that first brought a copy which is now back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_offset: Option<u64>,
    /// See [`super::file::SentCopy::cached_within`]. Only a copy that was sent before has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_within: Option<u64>,
    /// The list is left out if an earlier line with this `hash` has it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

impl Injection {
    /// The arrival of a copy of this bundle, with nothing yet said of its items or its cause.
    pub(super) fn new(key: CopyKey, bundle: Bundle) -> Self {
        let Bundle { hash, tokens, is_header, skill, cut } = bundle;
        Self {
            key,
            hash,
            tokens,
            header: is_header,
            skill,
            cut,
            reason: None,
            after: 0,
            first_offset: None,
            cached_within: None,
            items: Vec::new(),
        }
    }

    /// The bundle of which this is a copy.
    pub(super) fn bundle(&self) -> Bundle {
        let Self { hash, tokens, header, cut, .. } = *self;
        Bundle { hash, tokens, is_header: header, skill: self.skill.clone(), cut }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
