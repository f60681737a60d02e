//! What to change, each time with the sum that supports it.

mod files;
mod items;
mod remedy;
mod sums;

use super::figures::Report;

/// Gives each item its remedy, and the report its advice.
pub fn add_to(report: &mut Report) {
    let remedies: Vec<_> = report.items.iter().map(|item| remedy::of(report, item)).collect();
    for (item, remedy) in report.items.iter_mut().zip(remedies) {
        item.remedy = remedy;
    }
    let mut advice = files::advice(report);
    advice.extend(items::advice(report));
    report.advice = advice;
}
