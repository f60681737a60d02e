//! How much text is too much.

use std::collections::BTreeMap;

use serde::Deserialize;

/// What a `size/` rule measures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Root,
    Module,
    Rule,
    Loaded,
}

/// The most lines that pass without a warning, and without an error.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    pub warning: usize,
    pub error: usize,
}

/// The limits that the configuration sets.
pub struct Limits(pub BTreeMap<Measure, Limit>);

impl Limits {
    /// The configured limit of a measure, or else `default`.
    pub fn of(&self, measure: Measure, default: Limit) -> Limit {
        self.0.get(&measure).copied().unwrap_or(default)
    }
}
