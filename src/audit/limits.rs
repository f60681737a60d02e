//! How much text is too much.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A limit in lines allows so many tokens for each line, which is about what an average one holds.
pub const TOKENS_PER_LINE: u64 = 18;

/// What a `size/` rule measures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SizeMeasure {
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

/// The most tokens that a project allows itself. There are no defaults.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budgets {
    /// This is for the files that load in every session.
    pub launch: Option<u64>,
    /// This is for the heaviest folder, the launch files included.
    pub loaded: Option<u64>,
    /// This is for what one change may add at launch.
    pub growth: Option<u64>,
}

/// The limits that the configuration sets.
pub struct Limits {
    pub lines: BTreeMap<SizeMeasure, Limit>,
    pub budgets: Budgets,
}

impl Limits {
    /// The limit of a measure, as configured or by default.
    pub fn of(&self, measure: SizeMeasure) -> Limit {
        self.lines.get(&measure).copied().unwrap_or(match measure {
            SizeMeasure::Root => Limit { warning: 150, error: 200 },
            SizeMeasure::Module => Limit { warning: 80, error: 120 },
            SizeMeasure::Rule => Limit { warning: 50, error: 80 },
            SizeMeasure::Loaded => Limit { warning: 200, error: 250 },
        })
    }
}
