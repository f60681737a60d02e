//! One number for the health of the files.

use super::finding::Finding;

/// The lines that may be loaded at once before the score falls.
pub const BUDGET: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub points: u8,
}

/// What the lines past the budget take off the score.
pub fn overload(most_loaded: usize) -> usize {
    most_loaded.saturating_sub(BUDGET) / 5
}

impl Score {
    pub fn of(findings: &[Finding], most_loaded: usize) -> Self {
        let penalties: usize = findings.iter().map(|finding| finding.severity.penalty()).sum();
        Self { points: 100usize.saturating_sub(penalties + overload(most_loaded)) as u8 }
    }

    pub fn health(self) -> &'static str {
        match self.points {
            80.. => "HEALTHY",
            50.. => "NEEDS_ATTENTION",
            _ => "CRITICAL",
        }
    }

    pub fn bar(self) -> String {
        let full = usize::from(self.points + 10) / 20;
        "█".repeat(full) + &"░".repeat(5 - full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn health_changes_at_80_and_50() {
        let shown = |points| (Score { points }.health(), Score { points }.bar());
        assert_eq!(shown(100), ("HEALTHY", "█████".into()));
        assert_eq!(shown(80), ("HEALTHY", "████░".into()));
        assert_eq!(shown(79).0, "NEEDS_ATTENTION");
        assert_eq!(shown(50).0, "NEEDS_ATTENTION");
        assert_eq!(shown(49).0, "CRITICAL");
        assert_eq!(shown(0), ("CRITICAL", "░░░░░".into()));
    }
}
