//! A JSON object read field by field, so that a field of an unexpected type costs only itself.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The fields of an object, each still unparsed.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Object<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    /// Fails unless the text is a JSON object.
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// The value under `key`, if it is there and has the type `T`.
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    /// The object under `key`, or an empty one.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    /// The string under `key`, unless it is empty.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get::<String>(key).filter(|text| !text.is_empty())
    }

    /// The items of type `T` in the list under `key`. A lone value is a list of one.
    pub fn list<T: Deserialize<'a>>(&self, key: &str) -> Vec<T> {
        let items: Option<Vec<&RawValue>> = self.get(key);
        let items = items.unwrap_or_else(|| self.0.get(key).copied().into_iter().collect());
        items.into_iter().filter_map(|item| serde_json::from_str(item.get()).ok()).collect()
    }

    /// The names of the fields, in alphabetical order.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}
