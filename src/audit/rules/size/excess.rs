//! Compares sizes with their limits.

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::limits::{Limit, TOKENS_PER_LINE};
use crate::ui::format::format_count;

/// A size that is over a limit.
pub struct Excess {
    pub severity: Severity,
    /// The size in the unit that is over: "310 lines".
    pub amount: String,
    /// The limit in the same unit, without its name.
    pub limit: String,
}

impl Excess {
    /// `size` is the length for the limits, which `lines` and `tokens` come to.
    pub fn of(size: usize, lines: usize, tokens: u64, limit: Limit) -> Option<Self> {
        let steps = [(Severity::Error, limit.error), (Severity::Warning, limit.warning)];
        let (severity, most) = steps.into_iter().find(|(_, most)| size > *most)?;
        let most_tokens = most as u64 * TOKENS_PER_LINE;
        let (amount, limit) = if lines > most {
            (format!("{lines} lines"), most.to_string())
        } else if tokens > most_tokens {
            (format!("{} tokens", format_count(tokens)), format_count(most_tokens))
        } else {
            // Of several files, some are long in lines and others in tokens.
            (format!("the equivalent of {size} lines"), most.to_string())
        };
        Some(Self { severity, amount, limit })
    }
}

/// A finding for each file that is over the limit.
pub fn too_long<'a>(
    files: impl Iterator<Item = &'a AuditedFile>,
    limit: Limit,
    fix: &str,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in files {
        if let Some(excess) = Excess::of(file.size(), file.lines(), file.tokens(), limit) {
            let message = format!(
                "`{}` has {}, over the limit of {}",
                file.path, excess.amount, excess.limit
            );
            findings.push(Finding::about(&file.path, excess.severity, message, fix));
        }
    }
    findings
}
