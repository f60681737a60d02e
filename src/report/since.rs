//! The start of a report's period.

use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::sys::clock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Since(pub Timestamp);

impl FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let now = clock::now();
        match parse(text.trim(), now, TimeZone::system()) {
            Some(time) if time > now => Err("that is in the future"),
            // No transcript is older, and not every system's clock goes further back.
            Some(time) => Ok(Self(time.max(Timestamp::UNIX_EPOCH))),
            None => Err(
                "give a length of time such as 12h, 30d, 8w or 3mo, or a date such as 2026-06-01",
            ),
        }
    }
}

fn parse(text: &str, now: Timestamp, zone: TimeZone) -> Option<Timestamp> {
    if let Ok(span) = text.to_ascii_lowercase().parse::<Span>() {
        return Some(now.to_zoned_datetime(zone).checked_sub(span.abs()).ok()?.timestamp());
    }
    text.parse().ok().or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_counts_back_from_now_and_a_date_starts_at_local_midnight() {
        let now = "2026-06-15T12:00:00Z".parse().unwrap();
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let start = |text| parse(text, now, zone.clone()).map(|time| time.to_string());
        for (text, time) in [
            ("30d", "2026-05-16T12:00:00Z"),
            ("12H", "2026-06-15T00:00:00Z"),
            ("2 weeks ago", "2026-06-01T12:00:00Z"),
            ("3mo", "2026-03-15T12:00:00Z"),
            ("2026-06-01", "2026-05-31T22:00:00Z"),
            ("2026-06-01T08:00:00Z", "2026-06-01T08:00:00Z"),
        ] {
            assert_eq!(start(text).as_deref(), Some(time), "{text}");
        }
        for text in ["", "30", "soon", "01/02/2026", "99999999999d"] {
            assert_eq!(start(text), None, "{text}");
        }
    }
}
