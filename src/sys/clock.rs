//! The one place that reads the time of day.

use jiff::Timestamp;

/// The current time, or the RFC 3339 time in `INCTX_NOW`, which makes output reproducible.
pub fn now() -> Timestamp {
    let fixed = std::env::var("INCTX_NOW").ok().and_then(|text| text.parse().ok());
    fixed.unwrap_or_else(Timestamp::now)
}
