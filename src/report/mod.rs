//! Many sessions added up: what each instruction file cost, and what to do about it.
//!
//! [`read`] brings each session's ledger up to date, [`account`] turns one ledger into figures,
//! less what [`inherited`] has seen in another, and [`totals`] adds those up into a [`Report`].

mod account;
mod advice;
mod csv;
mod figures;
mod html;
mod inherited;
mod items;
mod text;
mod timeline;
mod totals;
mod words;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use crate::cost::prices::Prices;
use crate::session::{Surveys, find, many};
use crate::sys::clock;
pub use figures::Report;
use totals::Totals;

impl Report {
    /// Reads the sessions of the project that holds `folder`, or of every project.
    pub fn gather(
        folder: Option<&Path>,
        since: Option<Timestamp>,
        prices: &Prices,
    ) -> Result<Self> {
        let (root, targets) = match folder.map(find::project).transpose()? {
            Some(own) => (Some(own.root), [own.sessions, own.unplaced].concat()),
            None => (None, find::all()?),
        };
        let surveys = Surveys::default();
        let mut totals = Totals::new(Self::empty(root, since, clock::now()), prices);
        let left_out = many::oldest_first(targets, since, &surveys, |session| totals.add(&session));
        let mut report = totals.finish(&surveys);
        report.left_out = left_out;
        report.advice = advice::on(&report);
        Ok(report)
    }
}
