//! The thresholds and the arithmetic that all advice shares.

use crate::report::labels::{counted, percent};
use crate::report::spend::Spend;
use crate::ui::format::{format_count, format_tokens, format_usd};

/// A smaller text is not worth anybody's time.
pub const MIN_TOKENS: u64 = 100;
/// No more than this many pieces of advice are of one kind.
pub const MAX_OF_A_KIND: usize = 3;

/// What ending a part of some spend would have saved.
pub struct Saving {
    /// The sum in words, such as "25% × $4.00 = $1.00".
    pub sum: String,
    /// The saving as a change in dollars, which is negative.
    pub change_usd: Option<f64>,
}

impl Saving {
    /// The saving from ending this `part` of a spend, given as a number from 0 to 1.
    pub fn of(spend: Spend, part: f64) -> Self {
        let sum = match spend.usd {
            Some(usd) => format!("{} × {} = {}", percent(part), dollars(usd), dollars(usd * part)),
            None => {
                let saved = format_tokens((spend.tokens as f64 * part) as u64);
                format!("{} × {} = {saved} tokens", percent(part), format_tokens(spend.tokens))
            }
        };
        Self { sum, change_usd: spend.usd.map(|usd| -usd * part) }
    }
}

/// A spend as a sum in words: "40 requests × 1,800 tokens = 72.0k tokens, or $0.02". The size is
/// the mean over the requests.
pub fn bill(spend: Spend) -> String {
    let size = (spend.tokens as f64 / spend.requests.max(1) as f64).round() as u64;
    let requests = counted(spend.requests, "request");
    let mut sum = format!(
        "{requests} × {} tokens = {} tokens",
        format_count(size),
        format_tokens(spend.tokens)
    );
    if let Some(usd) = spend.usd {
        sum += &format!(", or {}", dollars(usd));
    }
    sum
}

/// Formats dollars for a sum. Small amounts get more places than elsewhere, or it would not add up.
pub fn dollars(usd: f64) -> String {
    if (0.0001..1.0).contains(&usd) { format!("${usd:.4}") } else { format_usd(usd) }
}
