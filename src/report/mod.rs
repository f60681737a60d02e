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
mod read;
mod since;
mod text;
mod timeline;
mod totals;
mod words;

use std::path::Path;

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use crate::cost::prices::Prices;
use crate::session::{Surveys, find};
use crate::sys::clock;
use crate::sys::error::Hint;
use crate::ui::term::plural;
pub use figures::Report;
pub use since::Since;
use totals::Totals;

impl Report {
    /// Reads the sessions of the project that holds `folder`, or of every project.
    pub fn gather(folder: Option<&Path>, since: Option<Since>, prices: &Prices) -> Result<Self> {
        let (root, mut targets) = match folder.map(find::project).transpose()? {
            Some(own) => (Some(own.root), [own.sessions, own.unplaced].concat()),
            None => (None, find::all()?),
        };
        let since = since.map(|since| since.0);
        targets.retain(|target| Timestamp::try_from(target.active).ok() >= since);
        let surveys = Surveys::default();
        let mut totals = Totals::new(Self::empty(root, since, clock::now()), prices);
        read::oldest_first(targets, &surveys, |target, session| match session {
            Ok(session) => totals.add(&session),
            Err(error) => totals.leave_out(target, &error),
        });
        let mut report = totals.finish(&surveys);
        report.advice = advice::on(&report);
        Ok(report)
    }

    /// An error that names the sessions that are missing from the figures, if any are.
    pub fn check_whole(&self) -> Result<()> {
        if self.left_out.is_empty() {
            return Ok(());
        }
        let line = |own: &figures::LeftOut| format!("\n  {}: {}", own.session_id, own.why);
        let lines: String = self.left_out.iter().map(line).collect();
        Err(anyhow!("left out {}:{lines}", plural(self.left_out.len(), "session")))
            .hint("The report covers all the others.")
    }
}
