//! The configuration counts.

use crate::statusline::counts::SetupCounts;
use crate::statusline::layout::{Rank, Segment};

/// All four counts. Scripts read this form, so it keeps its zeros, its plurals and its separator.
pub fn hud(SetupCounts { claude_md, rules, mcps, hooks }: SetupCounts) -> Option<Segment> {
    let counts = [
        format!("{claude_md} CLAUDE.md"),
        format!("{rules} rules"),
        format!("{mcps} MCPs"),
        format!("{hooks} hooks"),
    ];
    let whole = Segment::new(Rank::Spacing, counts.join(" | "));
    let shorter = (1..=counts.len()).rev().map(|kept| counts[..kept].join("|"));
    Some(shorter.fold(whole, |segment, form| segment.or(Rank::Key, form)))
}

/// One count, which is left out when it is zero.
pub fn count(count: usize, noun: &str) -> Option<Segment> {
    (count > 0).then(|| Segment::new(Rank::Background, format!("{count} {noun}")))
}
