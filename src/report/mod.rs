//! Many sessions added up: what each instruction file, item and owner cost, and what to change.
//!
//! 1. `account` turns one session's ledger into figures, without what a fork inherited.
//! 2. `totals` adds the accounts up into a [`Report`], whose parts are in `rows`.
//! 3. `advice` reads the report, and says what to change.
//! 4. `text`, `csv` and `html` show it, with the wording that `labels` holds.

mod account;
mod advice;
mod csv;
mod figures;
mod html;
mod labels;
mod rows;
mod spend;
mod text;
mod timeline;
mod totals;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use crate::cost::prices::Prices;
use crate::session::{Surveys, find, many};
use crate::sys::clock;
pub use figures::{Breakdown, Report};
use totals::Totals;

impl Report {
    /// Reads the sessions of the project that holds `folder`, or of every project.
    pub fn gather(
        folder: Option<&Path>,
        since: Option<Timestamp>,
        prices: &Prices,
    ) -> Result<Self> {
        let mut report = Self { since, until: clock::now(), ..Self::default() };
        let targets = match folder {
            Some(folder) => {
                let project = find::project(folder)?;
                report.project = Some(project.root.to_string_lossy().into_owned());
                [project.sessions, project.unplaced].concat()
            }
            None => find::all()?,
        };
        let surveys = Surveys::default();
        let mut totals = Totals::new(report, prices);
        let left_out = many::oldest_first(targets, since, &surveys, |session| totals.add(&session));
        let mut report = totals.finish(&surveys);
        report.left_out = left_out;
        advice::add_to(&mut report);
        Ok(report)
    }
}
