//! `--format github`: workflow commands, which GitHub Actions shows on the changed lines.

use std::io::{self, Write};

use crate::audit::assessment::Audit;
use crate::audit::comparison::Weights;
use crate::audit::finding::Severity;
use crate::ui::term::printable;

/// Writes each new finding as an annotation for GitHub Actions.
pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    for finding in audit.new_findings() {
        writeln!(
            out,
            "::{} file={},line={},title={}::{}%0A{}",
            if finding.severity == Severity::Info { "notice" } else { finding.severity.name() },
            property(&audit.project.path_from_root(&finding.path)),
            finding.line,
            finding.rule,
            data(&finding.message),
            data(&finding.fix),
        )?;
    }
    if let Some(base) = &audit.base {
        writeln!(out, "This change {}.", base.describe_change(Weights::of(&audit.project)))?;
    }
    let score = audit.score();
    writeln!(out, "inctx audit: {}/100, {}", score.points, score.health())
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
