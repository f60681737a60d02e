//! One number for the health of the files.

use super::finding::Finding;

/// The lines that may be loaded at once before the score falls.
pub const BUDGET: usize = 250;

/// The points, and what was taken off 100 to arrive at them. The points stop at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub points: u8,
    pub lost_to_faults: usize,
    pub lost_to_size: usize,
}

/// What the lines past the budget take off the score.
pub fn overload(most_loaded: usize) -> usize {
    most_loaded.saturating_sub(BUDGET) / 5
}

impl Score {
    /// Scores the findings. `most_loaded` is the number of lines in the heaviest folder.
    pub fn of(findings: &[Finding], most_loaded: usize) -> Self {
        let mut score = Self { lost_to_size: overload(most_loaded), ..Self::default() };
        for finding in findings {
            if finding.is_size() {
                score.lost_to_size += finding.severity.penalty();
            } else {
                score.lost_to_faults += finding.severity.penalty();
            }
        }
        score.points = 100usize.saturating_sub(score.lost_to_faults + score.lost_to_size) as u8;
        score
    }

    /// The word for the points.
    pub fn health(self) -> &'static str {
        match self.points {
            80.. => "HEALTHY",
            50.. => "NEEDS_ATTENTION",
            _ => "CRITICAL",
        }
    }

    /// The points as a bar of five cells.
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
        let shown = |points| {
            (
                Score { points, ..Score::default() }.health(),
                Score { points, ..Score::default() }.bar(),
            )
        };
        assert_eq!(shown(100), ("HEALTHY", "█████".into()));
        assert_eq!(shown(80), ("HEALTHY", "████░".into()));
        assert_eq!(shown(79).0, "NEEDS_ATTENTION");
        assert_eq!(shown(50).0, "NEEDS_ATTENTION");
        assert_eq!(shown(49).0, "CRITICAL");
        assert_eq!(shown(0), ("CRITICAL", "░░░░░".into()));
    }
}
