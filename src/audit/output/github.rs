//! `--format github`: workflow commands, which GitHub Actions shows on the changed lines.

use std::io::{self, Write};

use crate::audit::{Audit, Severity};
use crate::ui::term::printable;

pub fn write(audit: &Audit, out: &mut impl Write) -> io::Result<()> {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for finding in &audit.findings {
        let level =
            if finding.severity == Severity::Info { "notice" } else { finding.severity.name() };
        let (file, line) = (property(&audit.project.path_from_root(&finding.path)), finding.line);
        let (title, message, fix) = (finding.rule, data(&finding.message), data(&finding.fix));
        writeln!(out, "::{level} file={file},line={line},title={title}::{message}%0A{fix}")?;
    }
    let score = audit.score();
    writeln!(out, "inctx audit: {}/100, {}", score.points, score.health())
}
