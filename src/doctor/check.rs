//! The result of one check, and how results are shown.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::sys::error;
use crate::ui::term;

/// How a check came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// There is something to know, and nothing to mend.
    Info,
    /// inctx works, and may be missing something.
    Warn,
    Fail,
}

/// One line of the report.
#[derive(Debug, Serialize)]
pub struct Check {
    pub check: &'static str,
    pub status: Status,
    pub message: String,
    pub remedy: Option<String>,
}

/// Makes the results of the check with this name.
#[derive(Clone, Copy)]
pub struct CheckMaker(pub &'static str);

impl CheckMaker {
    /// A result that says all is as it should be.
    pub fn ok(self, message: impl Into<String>) -> Check {
        Check { check: self.0, status: Status::Ok, message: message.into(), remedy: None }
    }

    /// A result that only informs.
    pub fn info(self, message: impl Into<String>) -> Check {
        Check { status: Status::Info, ..self.ok(message) }
    }

    /// A result that names a fault and leaves the exit code at 0.
    pub fn warn(self, message: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { status: Status::Warn, remedy: Some(remedy.into()), ..self.ok(message) }
    }

    /// A result that names a fault and makes the exit code 1.
    pub fn fail(self, message: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { status: Status::Fail, ..self.warn(message, remedy) }
    }

    /// A failure whose remedy is the error's own hint, if it has one.
    pub fn error(self, error: &anyhow::Error, remedy: &str) -> Check {
        self.fail(format!("{error:#}"), error::hint_of(error).unwrap_or(remedy))
    }
}

/// Writes one line for each check, its remedy under it, and a total.
pub fn write(out: &mut impl Write, checks: &[Check]) -> io::Result<()> {
    let width = checks.iter().map(|check| check.check.len()).max().unwrap_or(0);
    let bold = Style::new().bold();
    for Check { check, status, message, remedy } in checks {
        let (label, style) = match status {
            Status::Ok => ("ok", AnsiColor::Green.on_default()),
            Status::Info => ("info", AnsiColor::Cyan.on_default()),
            Status::Warn => ("warn", AnsiColor::Yellow.on_default().bold()),
            Status::Fail => ("FAIL", AnsiColor::Red.on_default().bold()),
        };
        writeln!(out, "{style}{label:4}{style:#}  {check:width$}  {}", term::printable(message))?;
        if let Some(remedy) = remedy {
            writeln!(out, "      {:width$}  {bold}{}{bold:#}", "", term::printable(remedy))?;
        }
    }
    let count = |status| checks.iter().filter(|check| check.status == status).count();
    match (count(Status::Fail), count(Status::Warn)) {
        (0, 0) => writeln!(out, "\nAll is well."),
        (failed, warned) => {
            writeln!(
                out,
                "\n{}, {}.",
                term::plural(failed, "failure"),
                term::plural(warned, "warning")
            )
        }
    }
}
