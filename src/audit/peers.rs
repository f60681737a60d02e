//! How the tokens at launch compare with those of public repositories.

/// How many repositories were measured. `docs/audit.md` has the method.
const MEASURED: usize = 77;
/// The tokens at launch that one tenth of them stay under, two tenths, and so on up to nine.
const DECILES: [u64; 9] = [1_200, 1_600, 2_200, 2_600, 3_500, 4_500, 6_100, 9_200, 18_900];

/// How many in ten of the measured repositories load fewer tokens at launch.
fn tenths_below(launch_tokens: u64) -> usize {
    DECILES.partition_point(|decile| *decile < launch_tokens)
}

/// The comparison in words, to follow a number of tokens.
pub fn describe(launch_tokens: u64) -> String {
    let share = match tenths_below(launch_tokens) {
        below @ 5.. => format!("more than {below}"),
        // It lies somewhere within its own tenth, so that tenth counts for neither side.
        below => format!("lighter than {}", 9 - below),
    };
    format!("{share} in 10 of the {MEASURED} public repositories measured")
}
