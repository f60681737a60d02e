//! The items of each bundle that a session's ledger has listed.

use std::collections::HashMap;
use std::sync::Arc;

use crate::client::item_kind::ItemKind;
use crate::lifecycle::{Hash, Injection, Item};

/// An item's number in its session.
pub type ItemId = usize;
/// The items of a bundle, each with its tokens there.
pub type Members = Arc<[(ItemId, u64)]>;

/// Two texts with the same identity are copies of one item, whatever they say.
type TextIdentity = (ItemKind, String, Option<Hash>);

/// Every item of a session under its number, and the items that each bundle is made of.
#[derive(Default)]
pub struct Definitions {
    items: Vec<Item>,
    ids: HashMap<TextIdentity, ItemId>,
    bundles: HashMap<Hash, Members>,
}

impl Definitions {
    /// Learns the items that a line lists. A bundle whose list has been lost becomes one item.
    pub(in crate::view) fn learn(&mut self, injection: &Injection) {
        if injection.items.is_empty() && self.bundles.contains_key(&injection.hash) {
            return;
        }
        let mut members: Vec<_> =
            injection.items.iter().map(|item| (self.id_of(item), item.tokens)).collect();
        if members.is_empty() {
            let (kind, name) = match &injection.skill {
                Some(name) => (ItemKind::Skill, name.clone()),
                None => (ItemKind::Other, "unknown".to_owned()),
            };
            let (owner, tokens) = ("unknown".to_owned(), injection.tokens);
            let item = Item { kind, name, owner, path: None, program: None, tokens };
            members.push((self.id_of(&item), tokens));
        }
        self.bundles.insert(injection.hash, members.into());
    }

    fn id_of(&mut self, item: &Item) -> ItemId {
        let identity = (item.kind.clone(), item.name.clone(), item.program);
        let id = *self.ids.entry(identity).or_insert(self.items.len());
        if id == self.items.len() {
            self.items.push(item.clone());
        } else if item.path.is_some() || self.items[id].owner == "unknown" {
            self.items[id] = item.clone();
        }
        id
    }

    /// The item with this number.
    pub fn item(&self, id: ItemId) -> &Item {
        &self.items[id]
    }

    /// The number of the item with this kind and name. It does not find a hook's output.
    pub(super) fn find(&self, kind: ItemKind, name: &str) -> Option<ItemId> {
        self.ids.get(&(kind, name.to_owned(), None)).copied()
    }

    /// The numbers of a bundle's items, each with its tokens there.
    pub(in crate::view) fn members(&self, bundle: Hash) -> Members {
        self.bundles.get(&bundle).cloned().unwrap_or_default()
    }

    /// The items of a bundle, each with its tokens there.
    pub fn items_of(&self, bundle: Hash) -> Vec<(&Item, u64)> {
        self.members(bundle).iter().map(|&(id, tokens)| (self.item(id), tokens)).collect()
    }
}
