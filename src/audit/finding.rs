//! What a rule reports.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::file::AuditedFile;
use crate::edit::Splice;

/// How grave a finding is, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    /// The order in which a report counts the severities.
    pub const GRAVEST_FIRST: [Self; 3] = [Self::Error, Self::Warning, Self::Info];

    /// The severity as the configuration and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    /// The mark that tells the severities apart without colour.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Info => "◇",
            Self::Warning => "◆",
            Self::Error => "◆◆",
        }
    }

    /// What one finding takes off the score.
    pub fn penalty(self) -> usize {
        match self {
            Self::Info => 1,
            Self::Warning => 5,
            Self::Error => 15,
        }
    }

    /// A warning for a grave finding, and otherwise an info.
    pub fn warning_if(grave: bool) -> Self {
        if grave { Self::Warning } else { Self::Info }
    }
}

/// One fault, with where it is and what to do about it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The id of the rule, which is filled in once the rule has returned it.
    pub rule: &'static str,
    pub severity: Severity,
    /// The path from the audited folder.
    pub path: String,
    pub line: usize,
    /// The bytes of the file's text to show, if any are at fault.
    pub span: Option<Range<usize>>,
    pub message: String,
    pub fix: String,
    /// The change that `--fix` makes, which cannot alter what an instruction means.
    pub edit: Option<Splice>,
    /// Whether the revision that the audit compares with lacks it. Without one, all are new.
    pub is_new: bool,
}

impl Finding {
    /// A finding about a whole file or folder.
    pub fn about(path: &str, severity: Severity, message: String, fix: impl Into<String>) -> Self {
        let path = path.to_owned();
        let fix = fix.into();
        Self {
            rule: "",
            severity,
            path,
            line: 1,
            span: None,
            message,
            fix,
            edit: None,
            is_new: true,
        }
    }

    /// A finding about some bytes of a file.
    pub fn at(
        file: &AuditedFile,
        span: Range<usize>,
        severity: Severity,
        message: String,
        fix: impl Into<String>,
    ) -> Self {
        let line = file.document.line_of(span.start);
        Self { line, span: Some(span), ..Self::about(&file.path, severity, message, fix) }
    }

    /// Adds the edit with which `--fix` mends the fault, if there is a safe one.
    pub fn with_edit(self, edit: Option<Splice>) -> Self {
        Self { edit, ..self }
    }

    /// Whether it comes from a `size/` rule. The score counts those apart.
    pub fn is_size(&self) -> bool {
        self.rule.starts_with("size/")
    }

    /// The key by which a report sorts its findings.
    pub fn order(&self) -> impl Ord {
        let column = self.span.as_ref().map(|span| span.start);
        (self.is_size(), Reverse(self.severity), &self.path, self.line, column, self.rule)
    }
}

/// Some words of a file, on one line and short enough for a message.
pub fn quote(text: &str) -> String {
    const MOST_CHARS: usize = 70;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST_CHARS) {
        Some((cut, _)) => format!("\"{}…\"", line[..cut].trim_end()),
        None => format!("\"{line}\""),
    }
}
