//! The few lines that a report starts with, in the text and in Markdown alike.

use crate::audit::assessment::Audit;
use crate::audit::comparison::Weights;
use crate::audit::finding::Severity;
use crate::audit::peers;
use crate::ui::format::format_count;
use crate::ui::term::plural;

/// The label and the text of each line.
pub fn lines(audit: &Audit) -> Vec<(&'static str, String)> {
    let weights = Weights::of(&audit.project);
    let mut lines = Vec::new();
    match &audit.base {
        None => lines.push(("Faults", faults(audit))),
        Some(base) => {
            let old = audit.findings.len() - audit.new_findings().count();
            lines.push(("New faults", faults(audit)));
            lines.push(("This change", base.describe_change(weights)));
            lines.push((
                "Left out",
                format!("{} that `{}` has too", plural(old, "finding"), base.name),
            ));
        }
    }
    let launch = format_count(weights.launch);
    lines.push(("At launch", format!("{launch} tokens, {}", peers::describe(weights.launch))));
    if weights.listing > 0 {
        let listing = format_count(weights.listing);
        lines.push(("Listed", format!("{listing} more tokens for the list of skills and agents")));
    }
    let heaviest = audit.project.load_map.heaviest();
    let length = plural(heaviest.lines, "line");
    lines.push((
        "Heaviest",
        format!("{} tokens ({length}) {}", format_count(heaviest.tokens), heaviest.place()),
    ));
    lines
}

/// What the score lost, and to what.
pub fn losses(audit: &Audit) -> String {
    let score = audit.score();
    format!("lost {} to faults and {} to size", score.lost_to_faults, score.lost_to_size)
}

/// The new findings by severity. Sizes are no faults, and are counted apart.
fn faults(audit: &Audit) -> String {
    let counts = Severity::GRAVEST_FIRST.map(|severity| {
        let found =
            audit.new_findings().filter(|found| !found.is_size() && found.severity == severity);
        format!("{} {}", severity.symbol(), plural(found.count(), severity.name()))
    });
    match audit.new_findings().filter(|found| found.is_size()).count() {
        0 => counts.join("  "),
        sizes => format!("{}, and {} exceeded", counts.join("  "), plural(sizes, "size limit")),
    }
}
