//! What an action on the index says of itself in the plan.

use crate::dream::signal::vocabulary::clip;

/// Why the index is changed, and what no longer loads at launch because of it.
#[derive(Default)]
pub struct IndexChange {
    pub reasons: Vec<String>,
    pub moved: Vec<String>,
}

impl IndexChange {
    /// Adds a reason with the number of its cases, unless there are none.
    pub fn count(&mut self, reason: &str, count: usize) {
        if count > 0 {
            self.reasons.push(format!("{reason} ({count})"));
        }
    }

    /// Adds a reason with the files that it is about, unless there are none.
    pub fn name_files<'a>(&mut self, reason: &str, names: impl Iterator<Item = &'a str>) {
        let names: Vec<_> = names.collect();
        if !names.is_empty() {
            self.reasons.push(format!(
                "{reason} ({}): {}",
                names.len(),
                clip(&names.join(", "), 200)
            ));
        }
    }
}
